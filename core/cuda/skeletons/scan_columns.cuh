// Scans across the fast axis, or along short lines: one thread runs down each piece of a line.
// Lines cut into pieces take two launches, one that only totals each piece and, once the host has
// scanned those totals, one that starts each piece from them.
#pragma once

#include "skeletons/scan.cuh"

namespace ga {

inline constexpr u32 flag_totals_only = 1;

template <class Expr, class Reducer, class Width, int U>
struct ScanColumns : Scan<Expr, Reducer, Width> {
  using Base = Scan<Expr, Reducer, Width>;
  using Index = typename Base::Index;
  using Params = typename Base::Params;
  using State = typename Base::State;
  using Shared = NoSharedMemory;
  static constexpr int N = Base::N;
  static constexpr bool cooperative = false;

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Reducer reducer{p.context.operation};
    const u32 piece = p.divisor.divide(thread.block());
    const Index line =
        (Index)(thread.block() - piece * p.divisor.value) * fold_threads + thread.index();
    if (line >= (Index)p.lines) return;
    i64 base[N] = {};
    p.walk.advance(line, base);

    const bool totals_only = p.context.flags & flag_totals_only;
    State* carries = (State*)p.carries;
    State total = reducer.identity();
    if (piece > 0 && !totals_only) total = carries[(piece - 1) * p.lines + line];
    const Index begin = piece * (Index)p.chunk;
    const Index end = smaller<Index>((Index)p.length, begin + (Index)p.chunk);
    GA_NO_UNROLL
    for (Index i = begin; i < end; i += U) {
      Frame<Expr, U> frame;
      i64 offsets[N];
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        if (i + u < end) {
          Base::locate(p, base, i + u, offsets);
          frame.load(p.operands, u, offsets);
        }
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        if (i + u < end) {
          total = reducer.merge(total, Base::term(p, reducer, frame, u));
          Base::locate(p, base, i + u, offsets);
          if (!totals_only) {
            Base::Output::store(p.operands[N - 1], offsets[N - 1], reducer.lower(total));
          }
        }
      }
    }
    if (totals_only) carries[piece * p.lines + line] = total;
  }
};

}  // namespace ga
