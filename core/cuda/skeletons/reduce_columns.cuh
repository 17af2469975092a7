// Reduces across the fast axis. A block is a grid of threads: each takes V neighbouring columns,
// and the threads of one column take its rows in turn, U at a time.
#pragma once

#include "skeletons/reduce.cuh"

namespace ga {

template <class Expr, class Reducer, class Width, int V, int U>
struct ReduceColumns : Reduce<Expr, Reducer, Width> {
  using Base = Reduce<Expr, Reducer, Width>;
  using Index = typename Base::Index;
  using Params = typename Base::Params;
  static constexpr int N = Base::N;
  static constexpr bool cooperative = true;

  struct Shared {
    typename Base::State rows[V][fold_threads / 2];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Reducer reducer{p.context.operation};
    const u32 lanes = 1u << p.lane_bits, row = thread.index() >> p.lane_bits;
    const u32 split = p.blocks_per_split.divide(thread.block());
    const u32 block = thread.block() - split * p.blocks_per_split.value;

    // Packs stop at the end of the fast axis, so the last of each line may be short.
    const auto& fast = p.kept.axes[0];
    const Index pack = (Index)block * lanes + (thread.index() & (lanes - 1));
    const Index packs_per_line = (fast.extent.value + V - 1) / V;
    const Index line = pack / packs_per_line, column = (pack - line * packs_per_line) * V;
    const Index output = line * fast.extent.value + column;
    const bool active = output < (Index)p.outputs;
    const Index width = smaller<Index>(V, fast.extent.value - column);
    i64 base[N] = {};
    p.kept.advance(active ? output : 0, base);

    const Index begin = split * (Index)p.chunk, step = fold_threads >> p.lane_bits;
    const Index end = active ? smaller<Index>((Index)p.length, begin + (Index)p.chunk) : 0;
    typename Base::Accumulator totals[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) totals[v] = reducer.start();
    GA_NO_UNROLL
    for (Index i = begin + row; i < end; i += U * step) {
      Index indices[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u) indices[u] = smaller<Index>(i + u * step, end - 1);
      i64 offsets[U][N];
      Base::start_at(base, offsets);
      p.reduced.advance(indices, offsets);
      Frame<Expr, U * V> frame;
      if (V == 1 || width == V) {
        GA_UNROLL
        for (int u = 0; u < U; ++u) {
          frame.template load_pack<V, true>(p.operands, u * V, offsets[u], fast.strides);
        }
      } else {
        GA_UNROLL
        for (int v = 0; v < V; ++v) {
          GA_UNROLL
          for (int u = 0; u < U; ++u) {
            frame.load(p.operands, u * V + v, offsets[u]);
            if ((Index)v + 1 < width) p.kept.step(fast, 1, offsets[u]);
          }
        }
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        if (i + u * step < end) {
          GA_UNROLL
          for (int v = 0; v < V; ++v) {
            Base::template fold_pack<1>(p, reducer, totals[v], frame, u * V + v, indices[u], 1);
          }
        }
      }
    }

    typename Base::State states[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) states[v] = reducer.close(totals[v]);
    merge_rows(reducer, thread, states, lanes, shared.rows);
    if (!active || row != 0) return;
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if ((Index)v < width) {
        const i64 offset = base[N - 1] + v * (i64)fast.strides[N - 1];
        Base::deliver(p, reducer, states[v], split, output + v, offset);
      }
    }
  }
};

}  // namespace ga
