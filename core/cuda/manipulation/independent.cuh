// The base of a kernel whose threads never talk to each other.
#pragma once

#include "operands/word.cuh"
#include "skeletons/frame.cuh"

namespace ga {

template <int Threads>
struct Independent {
  static constexpr int threads = Threads;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  // The first of the K places of a thread, which lie `Threads` apart.
  template <int K, class Index = u64>
  static GA_INLINE Index first_place(const Thread& thread) {
    return (Index)thread.block() * (Threads * K) + thread.index();
  }
};

}  // namespace ga
