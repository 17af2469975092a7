// Reduces along the fast axis. A run of threads shares each output and strides through its row in
// packs of V, U packs at a time. A whole array is one row.
#pragma once

#include "skeletons/reduce.cuh"

namespace ga {

template <class Expr, class Reducer, class Width, int V, int U>
struct ReduceRows : Reduce<Expr, Reducer, Width> {
  using Base = Reduce<Expr, Reducer, Width>;
  using Index = typename Base::Index;
  using Params = typename Base::Params;
  static constexpr int N = Base::N;
  static constexpr bool cooperative = true;

  struct Shared {
    typename Base::State teams[fold_threads / team_size];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Reducer reducer{p.context.operation};
    const u32 lanes = 1u << p.lane_bits, lane = thread.index() & (lanes - 1);
    const u32 split = p.blocks_per_split.divide(thread.block());
    const u32 block = thread.block() - split * p.blocks_per_split.value;
    const Index output =
        (Index)block * (fold_threads >> p.lane_bits) + (thread.index() >> p.lane_bits);
    const bool active = output < (Index)p.outputs;
    i64 base[N] = {};
    p.kept.advance(active ? output : 0, base);

    const Index begin = split * (Index)p.chunk, step = lanes * V;
    const Index end = active ? smaller<Index>((Index)p.length, begin + (Index)p.chunk) : 0;
    auto total = reducer.start();
    Index i = begin + lane * V;
    if ((U > 1 || Expr::fused) && p.whole_packs) {
      GA_NO_UNROLL
      while (i + V <= end) {
        Index indices[U];
        GA_UNROLL
        for (int u = 0; u < U; ++u) indices[u] = i + u * step + V <= end ? i + u * step : i;
        i64 offsets[U][N];
        Base::start_at(base, offsets);
        p.reduced.advance(indices, offsets);
        Frame<Expr, U * V> frame;
        GA_UNROLL
        for (int u = 0; u < U; ++u) {
          frame.template load_pack<V, true>(p.operands, u * V, offsets[u],
                                            p.reduced.axes[0].strides);
        }
        GA_UNROLL
        for (int u = 0; u < U; ++u) {
          if (i + V > end) break;
          Base::template fold_pack<V>(p, reducer, total, frame, u * V, i, V);
          i += step;
        }
      }
    }
    GA_NO_UNROLL
    for (; i < end; i += step) {
      i64 offsets[V][N];
      Base::start_at(base, offsets);
      Base::locate(p, i, end, offsets);
      Frame<Expr, V> frame;
      GA_UNROLL
      for (int v = 0; v < V; ++v) frame.load(p.operands, v, offsets[v]);
      Base::template fold_pack<V>(p, reducer, total, frame, 0, i, end - i);
    }
    const auto state = merge_lanes(reducer, thread, reducer.close(total), lanes, shared.teams);
    if (active && lane == 0) Base::deliver(p, reducer, state, split, output, base[N - 1]);
  }
};

}  // namespace ga
