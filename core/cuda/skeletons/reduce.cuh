// What the reduction kernels share.
//
// Note on order. Which elements a thread folds, and how threads merge, follows from `lanes` and
// `chunk` alone, and the host derives those from the shape and the layout. Unrolling, alignment
// and the kind of port change only how elements are fetched. So every tier gives the same bits.
#pragma once

#include "reducers/reducer.cuh"
#include "skeletons/frame.cuh"
#include "skeletons/group.cuh"

namespace ga {

template <class Expr, class Width>
struct ReduceParams {
  Context context;
  typename Expr::Operands operands;  // the output is last
  Finish finish;
  void* partials;  // [split][output] states for a second kernel to combine, or null
  u64 outputs, length;
  u64 chunk;  // how much of the reduced length one block takes
  Divisor<u32> blocks_per_split;
  u32 lane_bits;
  u64 whole_packs;  // no pack of the fast axis runs over into the next row
  Walk<typename Width::Kept, Expr::operands> kept;
  Walk<Width, Expr::operands> reduced;
};

template <class Expr, class Reducer, class Width>
struct Reduce {
  static constexpr int threads = fold_threads, N = Expr::operands;
  using Index = typename Width::Index;
  using Params = ReduceParams<Expr, Width>;
  using Value = typename Reducer::Value;
  using Accumulator = typename Reducer::Accumulator;
  using State = typename Reducer::State;

  // Folds V loaded neighbours, of which the first `present` exist.
  template <int V, class Loaded>
  static GA_INLINE void fold_pack(const Params& p, const Reducer& reducer, Accumulator& total,
                                  Loaded& frame, int k, Index position, Index present) {
    Value values[V];
    bool valid[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      values[v] = frame.template evaluate<Value>(p.context, p.operands, k + v);
      valid[v] = (Index)v < present && frame.selected(p.operands, k + v) &&
                 !reducer.skips(values[v]);
    }
    reducer.push(total, values, valid, position);
  }

  // The offsets of V neighbours along the reduced axes; those past `end` repeat the last.
  template <int V>
  static GA_INLINE void locate(const Params& p, Index first, Index end, i64 (&offsets)[V][N]) {
    Index indices[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) indices[v] = smaller<Index>(first + v, end - 1);
    p.reduced.advance(indices, offsets);
  }

  template <int K>
  static GA_INLINE void start_at(const i64 (&base)[N], i64 (&offsets)[K][N]) {
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      GA_UNROLL
      for (int n = 0; n < N; ++n) offsets[k][n] = base[n];
    }
  }

  static GA_INLINE void deliver(const Params& p, const Reducer& reducer, const State& state,
                                u32 split, Index output, i64 offset) {
    if (p.partials) {
      ((State*)p.partials)[split * p.outputs + output] = state;
    } else {
      using Output = typename FirstOf<typename Expr::Outputs>::type;
      const auto result = reducer.finish(state, p.finish, p.context);
      if constexpr (Expr::fused) {
        Output::store(p.operands.output, offset, result);
      } else {
        Output::store(p.operands[N - 1], offset, result);
      }
    }
  }
};

}  // namespace ga
