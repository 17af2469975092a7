// Takes values from sorted order back to where their keys came from. No two go to one place, so
// this needs none of the care of an indexed assignment.
#pragma once

#include "skeletons/frame.cuh"

namespace ga {

struct Unsort {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const i64* positions;
    const i64* values;
    i64* result;
    u64 count;
    i64 addend;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 i = (u64)thread.block() * threads + thread.index();
    if (i < p.count) p.result[p.positions[i]] = p.values[i] + p.addend;
  }
};

}  // namespace ga
