// The elementwise kernel for operands that disagree on the fast axis. A block takes a square tile.
// Transposed inputs are read along their own fast axis and turned in shared memory, so that every
// access to global memory is coalesced.
#pragma once

#include "skeletons/frame.cuh"

namespace ga {

template <class... Port>
GA_INLINE constexpr u64 widest_raw(Ports<Port...>) {
  u64 size = 1;
  ((size = sizeof(typename Port::Raw) > size ? sizeof(typename Port::Raw) : size), ...);
  return size;
}

template <class Expr, class Width, int Threads, int Side>
struct MapTiled {
  static constexpr int threads = Threads, N = Expr::operands;
  static constexpr int rows_at_once = Threads / Side, K = Side / rows_at_once;
  static constexpr bool cooperative = true;
  static_assert(Expr::Masks::count == 0, "masked calls use the strided kernel");

  struct alignas(16) Shared {
    // Each row has one element more, so that a column lies in different banks.
    char bytes[Side * (Side + 1) * widest_raw(typename Expr::Inputs{})];
  };

  struct Params {
    Context context;
    Operand operands[N];
    i64 width, height;  // the extents of the output's fast axis and of the transposed inputs'
    i64 across[N], down[N];
    Walk<Width, N + 2> tiles;  // the two extra offsets are the column and row of a tile's corner
  };

  struct Place {
    i64 corner[N + 2];
    int x, y, width, height;
  };

  template <class Port>
  static GA_INLINE void load(const Params& p, const Place& at, typename Port::Raw* raw) {
    constexpr int n = Port::slot;
    const bool turned = p.operands[n].access == Access::transposed;
    const i64 along = turned ? p.down[n] : p.across[n], between = turned ? p.across[n] : p.down[n];
    const int columns = turned ? at.height : at.width, rows = turned ? at.width : at.height;
    const i64 first = at.corner[n] + smaller(at.x, columns - 1) * along;
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const int row = smaller(at.y + k * rows_at_once, rows - 1);
      raw[k] = Port::load(p.operands[n], first + row * between);
    }
  }

  template <class Port>
  static GA_INLINE void turn(const Params& p, const Place& at, const Thread& thread, Shared& shared,
                             typename Port::Raw* raw) {
    if (p.operands[Port::slot].access != Access::transposed) return;
    auto* tile = (typename Port::Raw*)shared.bytes;
    GA_UNROLL
    for (int k = 0; k < K; ++k) tile[(at.y + k * rows_at_once) * (Side + 1) + at.x] = raw[k];
    thread.barrier();
    GA_UNROLL
    for (int k = 0; k < K; ++k) raw[k] = tile[at.x * (Side + 1) + at.y + k * rows_at_once];
    if (Port::slot + 1 < Expr::Inputs::count) thread.barrier();
  }

  template <class... In>
  static GA_INLINE void gather(const Params& p, const Place& at, const Thread& thread,
                               Shared& shared, Frame<Expr, K>& frame, Ports<In...>) {
    (load<In>(p, at, frame.template raw_of<In>()), ...);
    (turn<In>(p, at, thread, shared, frame.template raw_of<In>()), ...);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    Place at = {};
    p.tiles.advance(thread.block(), at.corner);
    at.x = thread.index() % Side;
    at.y = thread.index() / Side;
    at.width = (int)smaller<i64>(Side, p.width - at.corner[N]);
    at.height = (int)smaller<i64>(Side, p.height - at.corner[N + 1]);
    Frame<Expr, K> frame;
    gather(p, at, thread, shared, frame, typename Expr::Inputs{});
    if (at.x >= at.width) return;
    i64 offsets[N];
    GA_UNROLL
    for (int n = 0; n < N; ++n) offsets[n] = at.corner[n] + at.x * p.across[n] + at.y * p.down[n];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (at.y + k * rows_at_once < at.height) {
        frame.compute(p.context, p.operands, k);
        frame.store(p.operands, k, offsets);
      }
      GA_UNROLL
      for (int n = 0; n < N; ++n) offsets[n] += rows_at_once * p.down[n];
    }
  }
};

}  // namespace ga
