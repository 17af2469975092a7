// How much one pool may hold on one device. See the note "The reserve" in pool.pyx.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "free_lists.h"

namespace ga {

class Reserve {
 public:
  size_t peak() const { return peak_; }

  void note_taken(const Chunk& chunk, size_t used) {
    peak_ = std::max(peak_, used);
    spare_ += chunk.spare;
    if (chunk.size >= kLargeBlock) in_large_blocks_ += chunk.size;
  }

  void note_freed(const Chunk& chunk) {
    spare_ -= chunk.spare;
    if (chunk.size >= kLargeBlock) in_large_blocks_ -= chunk.size;
  }

  Fit fit() const {
    if (!wary_) return {};
    const size_t budget = peak_ / 6;  // the rest of the margin is for gaps in small segments
    return {std::max(kLargeBlock / 8, peak_ / 512), budget - std::min(budget, spare_)};
  }

  // What the pool may hold once `used` bytes are in use.
  size_t most(size_t used) const {
    const size_t highest = std::max(peak_, used);
    return std::max(kFloor, highest + highest / 5);
  }

  // Notes a request that would take the pool over `most`. True if it should grow all the same,
  // since the same request keeps doing so with the same bytes in use. Small blocks do not count for
  // a large request: a loop may well keep a small result from each turn.
  bool note_shortage(size_t size, size_t used) {
    if (shortages_.size() >= kMostShortages) shortages_.clear();
    const uint64_t state = size >= kLargeBlock ? in_large_blocks_ : used;
    const unsigned times = ++shortages_[state * 0x9e3779b97f4a7c15u + size];
    if (times >= kTurnsOfALoop) patience_ = kPatience;
    if (times == 1 && patience_ > 0) --patience_;
    wary_ = patience_ == 0;
    return !wary_;
  }

  void start_again(size_t used) {
    peak_ = used;
    wary_ = false;
    patience_ = 0;
    shortages_.clear();
  }

 private:
  static constexpr size_t kFloor = size_t{64} << 20;  // less is not worth a wait for the device
  static constexpr size_t kLargeBlock = size_t{1} << 20;
  static constexpr size_t kMostShortages = 4096;
  static constexpr unsigned kTurnsOfALoop = 3;  // one routine may well make a request twice
  static constexpr unsigned kPatience = 16;     // new shortages, before a loop counts as over

  size_t peak_ = 0, spare_ = 0, in_large_blocks_ = 0;
  bool wary_ = false;
  unsigned patience_ = 0;
  std::unordered_map<uint64_t, unsigned> shortages_;
};

}  // namespace ga
