// The neighbouring lanes that share one matrix.
#pragma once

#include "math/integers.cuh"
#include "skeletons/group.cuh"

namespace ga {

// A power of two of lanes, 32 at most. Every lane of the warp must make each call.
struct Team {
  const Thread& thread;
  u32 size, lane, first;
  u64 number;

  GA_INLINE Team(const Thread& thread, u32 threads, u32 log_size)
      : thread(thread),
        size(1u << log_size),
        lane(thread.index() & (size - 1)),
        first(thread.index() - lane),
        number(((u64)thread.block() * threads + thread.index()) >> log_size) {}

  template <class T>
  GA_INLINE T from(u32 source, const T& value) const {
    return shuffle_in_team(thread, value, first + source);
  }

  // Bit `i` is the flag of lane `i`.
  GA_INLINE u32 vote(bool flag) const {
    return thread.ballot(flag) >> first % team_size & ~0u >> (team_size - size);
  }

  // The first lane whose flag is set, or 32.
  GA_INLINE u32 first_with(bool flag) const { return lowest_bit(vote(flag)); }

  template <class T>
  GA_INLINE T sum(T value) const {
    GA_NO_UNROLL
    for (u32 distance = 1; distance < size; distance *= 2) {
      value = value + from(lane ^ distance, value);
    }
    return value;
  }

  template <class T>
  GA_INLINE T largest(T value) const {
    GA_NO_UNROLL
    for (u32 distance = 1; distance < size; distance *= 2) {
      const T other = from(lane ^ distance, value);
      value = other > value ? other : value;
    }
    return value;
  }
};

}  // namespace ga
