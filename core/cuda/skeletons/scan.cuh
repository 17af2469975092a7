// What the scan kernels share. A scan runs along one axis; the other axes number its lines.
#pragma once

#include "reducers/reducer.cuh"
#include "skeletons/frame.cuh"
#include "skeletons/group.cuh"

namespace ga {

template <class Width, int N>
struct ScanParams {
  Context context;
  Operand operands[N];  // the output is last
  void* carries;        // how the pieces of a line pass on their totals, or null for whole lines
  u64 lines, length;
  u64 chunk;  // the length of a piece
  Divisor<u32> divisor;  // rows: the pieces of a line; columns: the blocks of a piece
  u32 lane_bits;
  i64 along[N];
  Walk<Width, N> walk;
};

template <class Expr, class Reducer, class Width>
struct Scan {
  static constexpr int threads = fold_threads, N = Expr::operands;
  using Index = typename Width::Index;
  using Params = ScanParams<Width, N>;
  using Value = typename Reducer::Value;
  using State = typename Reducer::State;
  using Output = typename FirstOf<typename Expr::Outputs>::type;

  // NumPy scans a skipped NaN as 0 or 1.
  template <class Loaded>
  static GA_INLINE State term(const Params& p, const Reducer& reducer, Loaded& frame, int k) {
    const Value value = frame.template evaluate<Value>(p.context, p.operands, k);
    const Value neutral = cast<Value>(reducer.kind() == mode_multiply);
    return reducer.lift(reducer.skips(value) ? neutral : value);
  }

  static GA_INLINE void locate(const Params& p, const i64 (&base)[N], Index position,
                               i64 (&offsets)[N]) {
    using Stride = typename Width::Stride;
    GA_UNROLL
    for (int n = 0; n < N; ++n) offsets[n] = base[n] + (i64)(Stride)position * (Stride)p.along[n];
  }
};

}  // namespace ga
