// Reduces rows so short that one thread takes U of them. The order is that of ReduceRows with one
// lane, which stands in for this kernel on tier 0.
#pragma once

#include "skeletons/reduce.cuh"

namespace ga {

template <class Expr, class Reducer, class Width, int V, int U>
struct ReduceShort : Reduce<Expr, Reducer, Width> {
  using Base = Reduce<Expr, Reducer, Width>;
  using Index = typename Base::Index;
  using Params = typename Base::Params;
  using Shared = NoSharedMemory;
  static constexpr int N = Base::N;
  static constexpr bool cooperative = false;

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Reducer reducer{p.context.operation};
    const Index outputs = (Index)p.outputs, length = (Index)p.length;
    const Index first = (Index)thread.block() * (fold_threads * U) + thread.index();
    if (first >= outputs) return;
    Index rows[U];
    typename Base::Accumulator totals[U];
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      rows[u] = smaller<Index>(first + u * fold_threads, outputs - 1);
      totals[u] = reducer.start();
    }
    i64 bases[U][N] = {};
    p.kept.advance(rows, bases);

    GA_NO_UNROLL
    for (Index i = 0; i < length; i += V) {
      i64 along[V][N] = {};
      Base::locate(p, i, length, along);
      Frame<Expr, U * V> frame;
      const bool whole = p.whole_packs && i + V <= length;
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        i64 offsets[V][N];
        GA_UNROLL
        for (int v = 0; v < V; ++v) {
          GA_UNROLL
          for (int n = 0; n < N; ++n) offsets[v][n] = bases[u][n] + along[v][n];
        }
        if (whole) {
          frame.template load_pack<V, true>(p.operands, u * V, offsets[0],
                                            p.reduced.axes[0].strides);
        } else {
          GA_UNROLL
          for (int v = 0; v < V; ++v) frame.load(p.operands, u * V + v, offsets[v]);
        }
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        Base::template fold_pack<V>(p, reducer, totals[u], frame, u * V, i, length - i);
      }
    }
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      if (first + u * fold_threads < outputs) {
        Base::deliver(p, reducer, reducer.close(totals[u]), 0, rows[u], bases[u][N - 1]);
      }
    }
  }
};

}  // namespace ga
