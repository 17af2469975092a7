// The elementwise kernel for operands that are contiguous or constant along the fast axis. Each
// thread takes U packs of V elements, and the walk counts packs.
#pragma once

#include "skeletons/frame.cuh"

namespace ga {

template <class Expr, class Width, int Threads, int V, int U>
struct MapPacked {
  static constexpr int threads = Threads, N = Expr::operands;
  static constexpr bool cooperative = false;
  static_assert(Expr::Masks::count == 0, "a pack is stored whole");
  using Index = typename Width::Index;
  using Offset = typename Width::Offset;
  using Shared = NoSharedMemory;

  struct Params {
    Context context;
    typename Expr::Operands operands;
    u64 packs;
    u64 leftover;  // elements after the last pack; only a walk of one axis has any
    Walk<Width, N> walk;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Index packs = (Index)p.packs;
    const Index first = (Index)thread.block() * (Threads * U) + thread.index();
    if (first < packs) {
      Index indices[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u) indices[u] = smaller<Index>(first + u * Threads, packs - 1);
      Offset offsets[U][N] = {};
      p.walk.advance(indices, offsets);
      Frame<Expr, U * V> frame;
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        frame.template load_pack<V, false>(p.operands, u * V, offsets[u], p.walk.axes[0].strides);
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        if (first + u * Threads < packs) {
          GA_UNROLL
          for (int v = 0; v < V; ++v) frame.compute(p.context, p.operands, u * V + v);
          frame.template store_pack<V>(p.operands, u * V, offsets[u]);
        }
      }
    }
    if (V > 1 && first < (u32)p.leftover) {
      Offset offsets[N];
      GA_UNROLL
      for (int n = 0; n < N; ++n) {
        offsets[n] = (Offset)(p.packs * V + first) * (p.walk.axes[0].strides[n] / V);
      }
      Frame<Expr, 1> frame;
      frame.load(p.operands, 0, offsets);
      frame.compute(p.context, p.operands, 0);
      frame.store(p.operands, 0, offsets);
    }
  }
};

}  // namespace ga
