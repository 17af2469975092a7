// Fills a contiguous array with start + i * step, computed in T: arange and linspace.
#pragma once

#include "operands/generic_ports.cuh"
#include "ops/arithmetic.cuh"
#include "skeletons/frame.cuh"

namespace ga {

template <class T, int Threads, int K>
struct Ramp {
  static constexpr int threads = Threads;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Operand start, step, output;
    u64 count;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const T start = from_cell<T>(p.start.value), step = from_cell<T>(p.step.value);
    const u64 first = (u64)thread.block() * (Threads * K) + thread.index();
    const u64 end = smaller<u64>(p.count, first + Threads * K);
    GA_NO_UNROLL
    for (u64 i = first; i < end; i += Threads) {
      const T value = op::add(op::multiply(cast<T>((i64)i), step), start);
      CellPort<0>::store(p.output, (i64)i * p.output.size, to_cell(value));
    }
  }
};

}  // namespace ga
