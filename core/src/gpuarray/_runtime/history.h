// A pool's recent requests. See the note "The reserve" in pool.pyx.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ga {

struct Request {
  size_t size;
  const void* arena;
  size_t arena_used;  // by recorded blocks, with this one
  uint64_t lifetime;  // it was freed before the request so many later; 0 while it is in use
};

class History {
 public:
  static constexpr size_t kCapacity = 32768;

  // The number of the last request. The first has 1, and `start` does not go back to that.
  uint64_t last() const { return last_; }
  size_t size() const { return std::min<uint64_t>(last_ - before_first_, ring_.size()); }
  const Request& ago(size_t count) const { return ring_[(last_ - count) % kCapacity]; }

  void start() {
    ring_.resize(kCapacity);
    before_first_ = last_;
  }

  uint64_t note_taken(size_t size, const void* arena, size_t arena_used) {
    ring_[++last_ % kCapacity] = {size, arena, arena_used, 0};
    return last_;
  }

  void note_freed(uint64_t nth) {
    if (last_ - nth < kCapacity) ring_[nth % kCapacity].lifetime = last_ - nth + 1;
  }

  // Whether the last `count` requests end in turns of a loop with the same sizes in each. Threads
  // interleave anyhow, so the requests of one arena will do as well, after more turns.
  bool repeats(const void* arena, size_t count) const {
    std::vector<Request> steps;  // newest first
    steps.reserve(count);
    for (size_t i = 0; i < count; ++i) steps.push_back(ago(i));
    if (has_period(steps, kFewestTurns)) return true;
    const auto is_foreign = [&](const Request& step) { return step.arena != arena; };
    steps.erase(std::remove_if(steps.begin(), steps.end(), is_foreign), steps.end());
    return steps.size() < count && has_period(steps, 3 * kFewestTurns);
  }

 private:
  static constexpr size_t kFewestTurns = 4, kTurnsPerChange = 4, kSureTurns = 24;

  static bool has_period(const std::vector<Request>& steps, size_t turns) {
    for (size_t turn = 1; turn * turns <= steps.size(); ++turn)
      if (has_same_size(steps[turn], steps[0]) && repeats_every(turn, steps, turns)) return true;
    return false;
  }

  static bool has_same_size(const Request& a, const Request& b) {
    return a.size == b.size && a.arena_used == b.arena_used;
  }

  static bool has_same_lifetime(const Request& a, const Request& b) {
    return a.lifetime == b.lifetime;
  }

  // Sizes that are drawn from a few repeat by chance. So for each recent turn that took the steps
  // of the next with other sizes, the sizes must now last longer.
  static bool repeats_every(size_t turn, const std::vector<Request>& steps, size_t needed) {
    const auto first = steps.begin();
    const size_t turns =
        (std::mismatch(first + turn, steps.end(), first, has_same_size).first - first) / turn;
    for (size_t i = turns; i < std::min(kSureTurns, steps.size() / turn) && needed <= turns; ++i) {
      const auto begin = first + i * turn, end = begin + turn;
      if (std::equal(begin, end, begin - turn, has_same_lifetime) &&
          !std::equal(begin, end, begin - turn, has_same_size))
        needed += kTurnsPerChange;
    }
    return turns >= std::min(needed, kSureTurns);
  }

  std::vector<Request> ring_;
  uint64_t last_ = 0, before_first_ = 0;
};

}  // namespace ga
