// Lists where each matrix of three stacks starts, for a batch that no one stride steps through.
#pragma once

#include "skeletons/frame.cuh"
#include "skeletons/walk.cuh"

namespace ga {

struct ListMatrices {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    u64 first[3];
    u64* lists;  // (3, count)
    u64 count;
    Walk<Wide, 3> batch;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 matrix = (u64)thread.block() * threads + thread.index();
    if (matrix >= p.count) return;
    i64 offsets[3] = {};
    p.batch.advance(matrix, offsets);
    GA_UNROLL
    for (int n = 0; n < 3; ++n) p.lists[n * p.count + matrix] = p.first[n] + offsets[n];
  }
};

}  // namespace ga
