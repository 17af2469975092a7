// The elementwise kernel for any layout. Neighbouring threads take neighbouring elements, and each
// thread loads K of them before it uses the first.
#pragma once

#include "skeletons/frame.cuh"

namespace ga {

template <class Expr, class Width, int Threads, int K>
struct MapStrided {
  static constexpr int threads = Threads, N = Expr::operands;
  static constexpr bool cooperative = false;
  using Index = typename Width::Index;
  using Shared = NoSharedMemory;

  struct Params {
    Context context;
    typename Expr::Operands operands;
    u64 count;
    Walk<Width, N> walk;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Index count = (Index)p.count;
    const Index first = (Index)thread.block() * (Threads * K) + thread.index();
    if (first >= count) return;
    // Past the end, the last element is loaded again and never used.
    Index indices[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) indices[k] = smaller<Index>(first + k * Threads, count - 1);
    typename Width::Offset offsets[K][N] = {};
    p.walk.advance(indices, offsets);
    Frame<Expr, K> frame;
    GA_UNROLL
    for (int k = 0; k < K; ++k) frame.load(p.operands, k, offsets[k]);
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * Threads < count && frame.selected(p.operands, k)) {
        frame.compute(p.context, p.operands, k);
        frame.store(p.operands, k, offsets[k]);
      }
    }
  }
};

}  // namespace ga
