// How much one pool may hold on one device. See the note "The reserve" in pool.pyx.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "free_lists.h"
#include "history.h"
#include "layout.h"

namespace ga {

class Reserve {
 public:
  Reserve() { start_again(0); }

  size_t peak() const { return peak_; }
  const Fit& fit() const { return fit_; }

  // What the pool may hold once `used` bytes are in use: a little under 1.25 times the peak.
  size_t most(size_t used) const {
    const size_t highest = std::max(peak_, used);
    return std::max(kFloor, highest + highest / 4 - highest / 64);
  }

  void note_taken(FreeLists& lists, Chunk& chunk, size_t used) {
    if (used > peak_) peak_ = used;
    if (chunk.size >= least_recorded_)
      chunk.taken_nth = history_.note_taken(chunk.size, &lists, lists.recorded += chunk.size);
    if (chunk.spare) set_spare(spare_ + chunk.spare);
  }

  void note_freed(FreeLists& lists, Chunk& chunk) {
    if (chunk.taken_nth) {
      history_.note_freed(std::exchange(chunk.taken_nth, 0));
      lists.recorded -= chunk.size;
    }
    if (chunk.spare) set_spare(spare_ - lists.rejoin_spare(&chunk));
  }

  void free_spares(FreeLists& lists, uint64_t ticket) {
    if (const size_t freed = lists.free_spares(ticket)) set_spare(spare_ - freed);
  }

  // Notes a request that would take the pool over `most`. False if the pool is to grow regardless.
  bool note_shortage(const FreeLists& lists) {
    choose_what_to_record();
    size_t count = history_.size();
    if (is_wary() && history_.last() < next_look_)  // reading all of it is slow
      count = std::min(count, kGlance);
    else
      next_look_ = history_.last() + count / 64;
    if (history_.repeats(&lists, count)) {
      fit_ = {};
      return false;
    }
    be_wary();
    return true;
  }

  // Makes a plan, if it is time to try and there is one. `pinned` bytes cannot be released.
  bool try_planning(size_t pinned) {
    if (fit_.plan || least_recorded_ != kLargeBlock || history_.last() < next_try_) return false;
    next_try_ = history_.last() + std::clamp<size_t>(history_.size() / 4, 16, 1024);
    const Replay replay(history_);
    const size_t lasting = pinned - std::min(pinned, replay.in_use() + spare_);
    const size_t for_small_blocks = std::max(peak_ / 128, std::min(peak_ / 16, 8 * kLargeBlock));
    Layout layout = replay.find_layout(most(0) - std::min(most(0), lasting + for_small_blocks));
    if (layout.segments.empty()) return false;
    unmade_ = std::move(layout.segments);
    planned_arena_ = history_.ago(0).arena;
    delays_ = 0;
    fit_.plan = ++plans_;
    fit_.splits_plan = layout.is_split;
    fit_.largest_shared = std::max(fit_.largest_shared, kLargeBlock);  // slots use up the budget
    return true;
  }

  bool is_planned(const FreeLists& lists) const { return fit_.plan && planned_arena_ == &lists; }

  // Takes from the plan its smallest segment that is still to be made, if that fits `room`; or 0.
  size_t next_segment(size_t room) {
    if (unmade_.empty() || unmade_.back() > room) return 0;
    const size_t size = unmade_.back();
    unmade_.pop_back();
    return size;
  }

  // Notes a large request that the plan did not serve. It ends, unless it is still being made.
  void note_unserved() {
    if (unmade_.empty() || ++delays_ > kMostDelays) drop_plan();
  }

  void drop_plan() {
    if (std::exchange(fit_.plan, 0)) be_wary();
    unmade_.clear();
  }

  void start_again(size_t used) {
    peak_ = used;
    fit_ = {};
    fit_.is_cautious = true;
    unmade_.clear();
    least_recorded_ = SIZE_MAX;
  }

 private:
  static constexpr size_t kFloor = size_t{64} << 20;  // less is not worth a wait for the device
  static constexpr size_t kGlance = 512;
  static constexpr unsigned kMostUnrecorded = 64, kMostDelays = 256;

  bool is_wary() const { return fit_.largest_shared != SIZE_MAX; }

  void be_wary() {
    fit_.is_cautious = false;
    fit_.largest_shared = std::max(kLargeBlock / 8, peak_ / 512);
    set_spare(spare_);
  }

  void set_spare(size_t spare) {
    const size_t budget = peak_ / 5;  // the rest of the margin is for gaps in small segments
    spare_ = spare;
    fit_.most_spare = budget - std::min(budget, spare);
  }

  // Nothing before the first shortage, and then large blocks. Where small ones alone cause the
  // shortages, those too, until they have had their chance to show a loop.
  void choose_what_to_record() {
    unrecorded_ = history_.last() == last_shortage_ ? unrecorded_ + 1 : 0;
    last_shortage_ = history_.last();
    const bool has_had_chance = !least_recorded_ && history_.size() == History::kCapacity;
    if (least_recorded_ == SIZE_MAX || (has_had_chance && is_wary()))
      record_from(kLargeBlock);
    else if (unrecorded_ == kMostUnrecorded && least_recorded_)
      record_from(0);
  }

  void record_from(size_t least) {
    history_.start();
    least_recorded_ = least;
    next_look_ = next_try_ = unrecorded_ = 0;
  }

  Fit fit_;
  size_t peak_ = 0, spare_ = 0, least_recorded_ = SIZE_MAX;
  History history_;
  uint64_t last_shortage_ = 0, next_look_ = 0, next_try_ = 0;  // as numbers in the history
  unsigned unrecorded_ = 0;  // shortages in a row with no recorded request between them

  uint64_t plans_ = 0;
  const void* planned_arena_ = nullptr;
  std::vector<size_t> unmade_;  // the plan's segments, largest first
  unsigned delays_ = 0;
};

}  // namespace ga
