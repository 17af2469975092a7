// The prefix sum over one count from each of a block's first 256 threads.
#pragma once

#include "skeletons/group.cuh"

namespace ga {

// It lives in shared memory.
template <class Count>
struct BlockSum {
  Count teams[fold_threads / team_size];

  // The sum of what the threads before this one pass. The block calls it as one, and only again
  // after a barrier.
  GA_INLINE Count before(const Thread& thread, Count count) {
    const u32 t = thread.index(), lane = t % team_size;
    Count upto = count;
    if (t < fold_threads) {
      GA_UNROLL
      for (u32 distance = 1; distance < team_size; distance *= 2) {
        const Count other = shuffle_in_team(thread, upto, lane - distance);
        if (lane >= distance) upto += other;
      }
      if (lane == team_size - 1) teams[t / team_size] = upto;
    }
    thread.barrier();
    if (t < fold_threads) {
      GA_UNROLL
      for (u32 team = 0; team + 1 < fold_threads / team_size; ++team) {
        if (team < t / team_size) upto += teams[team];
      }
    }
    return upto - count;
  }
};

}  // namespace ga
