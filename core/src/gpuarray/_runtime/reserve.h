// How much one pool may hold on one device. See the note "The reserve" in pool.pyx.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "free_lists.h"

namespace ga {

enum class Remedy { release, grow, merge };

class Reserve {
 public:
  size_t peak() const { return peak_; }

  void note_taken(Chunk& chunk, size_t used) {
    chunk.taken_nth = ++requests_;
    peak_ = std::max(peak_, used);
    spare_ += chunk.spare;
    if (chunk.size >= kLargeBlock) in_large_blocks_ += chunk.size;
  }

  void note_freed(const Chunk& chunk) {
    const uint64_t lifetime = (requests_ - chunk.taken_nth + 1) * kMixer;
    rhythm_ = (rhythm_ << 1) + (lifetime ^ lifetime >> 32) * kMixer;
    requests_at_free_ = requests_;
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

  // Notes a request that would take the pool over `most`, and says what to do about it.
  Remedy note_shortage(size_t size, size_t used) {
    if (shortages_.size() >= kMostShortages) shortages_.clear();
    // Small blocks do not count for a large request: a loop may keep a small result from each turn.
    const uint64_t state = size >= kLargeBlock ? in_large_blocks_ : used;
    const uint64_t last_frees = rhythm_ & 0xff;  // the low bits forget all but the last 8
    const unsigned with_sizes = ++shortages_[state * kMixer + size + last_frees];
    const unsigned with_rhythm = ++shortages_[rhythm_ + (requests_ - requests_at_free_)];
    if (with_sizes == 1 && with_rhythm == 1 && patience_ > 0) --patience_;
    if (is_a_slow_loop(with_rhythm > 1)) sizes_vary_ = true, patience_ = kPatience;
    if (with_sizes >= kTurnsOfALoop) patience_ = kPatience;
    wary_ = patience_ == 0;
    sizes_vary_ &= !wary_;
    if (wary_) return Remedy::release;
    return sizes_vary_ && size >= kLargeBlock ? Remedy::merge : Remedy::grow;
  }

  // These enclose the calls of the driver that the remedy `release` takes.
  void start_clock() { started_ = Clock::now(); }
  void stop_clock() { spent_ += Clock::now() - started_; }

  void start_again(size_t used) {
    peak_ = used;
    wary_ = sizes_vary_ = false;
    patience_ = streak_ = 0;
    shortages_.clear();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr size_t kFloor = size_t{64} << 20;  // less is not worth a wait for the device
  static constexpr size_t kLargeBlock = size_t{1} << 20;
  static constexpr size_t kMostShortages = 8192;
  static constexpr uint64_t kMixer = 0x9e3779b97f4a7c15u;
  static constexpr unsigned kTurnsOfALoop = 3;  // one routine may well make a request twice
  static constexpr unsigned kPatience = 16;     // new shortages, before a loop counts as over
  static constexpr unsigned kStreak = 12;       // familiar shortages, less the others

  // Whether most shortages have had a familiar rhythm of late, and took over a sixth of the time.
  bool is_a_slow_loop(bool is_familiar) {
    if (streak_ == 0) streak_began_ = Clock::now(), spent_ = {};
    streak_ = is_familiar ? streak_ + 1 : streak_ - (streak_ > 0);
    if (streak_ < kStreak) return false;
    streak_ = 0;
    return 6 * spent_ > Clock::now() - streak_began_;
  }

  size_t peak_ = 0, spare_ = 0, in_large_blocks_ = 0;
  uint32_t requests_ = 0, requests_at_free_ = 0;
  uint64_t rhythm_ = 0;  // a hash of how many requests each of the last 64 freed blocks lived for
  bool wary_ = false, sizes_vary_ = false;
  unsigned patience_ = 0, streak_ = 0;
  Clock::time_point streak_began_, started_;
  Clock::duration spent_{};
  std::unordered_map<uint64_t, unsigned> shortages_;
};

}  // namespace ga
