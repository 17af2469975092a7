// Scans along the fast axis in one pass. A team of 32 threads takes U runs of 32 packs; up to eight
// teams share a line, and a longer line is cut into tiles that look back at each other.
#pragma once

#include "skeletons/look_back.cuh"
#include "skeletons/scan.cuh"

namespace ga {

template <class Expr, class Reducer, class Width, int V, int U>
struct ScanRows : Scan<Expr, Reducer, Width> {
  using Base = Scan<Expr, Reducer, Width>;
  using Index = typename Base::Index;
  using Params = typename Base::Params;
  using Value = typename Base::Value;
  using State = typename Base::State;
  static constexpr int N = Base::N;
  static constexpr u32 run_length = team_size * V;
  static constexpr bool cooperative = true;

  struct Shared {
    State teams[fold_threads / team_size];
    LookBack<State> look_back;
  };

  static GA_INLINE void load(const Params& p, const Reducer& reducer, const i64 (&base)[N],
                             Index first, Index end, State (&values)[U][V]) {
    Frame<Expr, U * V> frame;
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      const Index i = first + u * run_length;
      i64 offsets[N];
      if (i + V <= end) {
        Base::locate(p, base, i, offsets);
        frame.template load_pack<V, true>(p.operands, u * V, offsets, p.along);
      } else {
        GA_UNROLL
        for (int v = 0; v < V - 1; ++v) {
          Base::locate(p, base, i + v, offsets);
          if (i + v < end) frame.load(p.operands, u * V + v, offsets);
        }
      }
    }
    GA_UNROLL
    for (int k = 0; k < U * V; ++k) {
      const bool present = first + k / V * run_length + k % V < end;
      values[k / V][k % V] = present ? Base::term(p, reducer, frame, k) : reducer.identity();
    }
  }

  // Scans one run in place, after `before`, and returns the total so far.
  static GA_INLINE State scan_run(const Reducer& reducer, const Thread& thread, const State& before,
                                  State (&pack)[V]) {
    const u32 lane = thread.index() % team_size;
    GA_UNROLL
    for (int v = 1; v < V; ++v) pack[v] = reducer.merge(pack[v - 1], pack[v]);
    State upto = pack[V - 1];
    GA_UNROLL
    for (u32 distance = 1; distance < team_size; distance *= 2) {
      const State other = shuffle_in_team(thread, upto, lane - distance);
      if (lane >= distance) upto = reducer.merge(other, upto);
    }
    upto = reducer.merge(before, upto);
    const State previous = shuffle_in_team(thread, upto, lane - 1);
    GA_UNROLL
    for (int v = 0; v < V; ++v) pack[v] = reducer.merge(lane == 0 ? before : previous, pack[v]);
    return shuffle_in_team(thread, upto, team_size - 1);
  }

  static GA_INLINE void store(const Params& p, const i64 (&base)[N], Index i, Index end,
                              const Value (&pack)[V]) {
    i64 offsets[N];
    Base::locate(p, base, i, offsets);
    const Operand& output = p.operands[N - 1];
    if (i + V <= end) {
      Base::Output::template store_pack<V, true>(output, offsets[N - 1], p.along[N - 1], pack);
    } else {
      GA_UNROLL
      for (int v = 0; v < V - 1; ++v) {
        if (i + v < end) Base::Output::store(output, offsets[N - 1] + v * p.along[N - 1], pack[v]);
      }
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Reducer reducer{p.context.operation};
    const u32 t = thread.index(), lanes = 1u << p.lane_bits;
    const u32 tiles = p.divisor.value, boxes_per_line = tiles + tiles / fold_threads;
    auto* const mailboxes = (Mailbox<State>*)p.carries;
    u32 turn = thread.block();
    if (tiles > 1) {
      turn = shared.look_back.turn(thread, (u32*)(mailboxes + p.lines * boxes_per_line));
    }
    const u32 block = p.divisor.divide(turn);
    const u32 tile = turn - block * tiles, team = (t & (lanes - 1)) / team_size;
    const Index line = (Index)block * (fold_threads >> p.lane_bits) + (t >> p.lane_bits);
    const bool active = line < (Index)p.lines;
    const Index end = active ? (Index)p.length : 0;
    const Index first = tile * (Index)p.chunk + team * (U * run_length) + t % team_size * V;
    i64 base[N] = {};
    p.walk.advance(active ? line : 0, base);

    State values[U][V];
    load(p, reducer, base, first, end, values);
    State total = reducer.identity();
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      if (u * run_length < (Index)p.length) total = scan_run(reducer, thread, total, values[u]);
    }

    State before = reducer.identity();
    if (lanes > team_size) {
      if (t % team_size == 0) shared.teams[t / team_size] = total;
      thread.barrier();
      total = reducer.identity();
      GA_NO_UNROLL
      for (u32 i = 0; i < lanes / team_size; ++i) {
        if (i == team) before = total;
        total = reducer.merge(total, shared.teams[t / team_size - team + i]);
      }
    }
    if (tiles > 1) {
      auto* boxes = mailboxes + (u64)line * boxes_per_line;
      const State earlier = shared.look_back.run(reducer, thread, boxes, tile, tiles, total);
      before = reducer.merge(earlier, before);
    }
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      Value pack[V];
      GA_UNROLL
      for (int v = 0; v < V; ++v) pack[v] = reducer.lower(reducer.merge(before, values[u][v]));
      store(p, base, first + u * run_length, end, pack);
    }
  }
};

}  // namespace ga
