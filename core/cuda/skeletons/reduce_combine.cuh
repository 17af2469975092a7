// The second step of a reduction that was split over blocks: merges their states in a fixed order.
#pragma once

#include "operands/generic_ports.cuh"
#include "skeletons/reduce.cuh"

namespace ga {

template <class Reducer>
struct ReduceCombine {
  static constexpr int threads = fold_threads, U = 8;
  static constexpr bool cooperative = true;
  using State = typename Reducer::State;

  struct Shared {
    State teams[fold_threads / team_size];
  };

  struct Params {
    Context context;
    Operand output;
    Finish finish;
    const State* partials;
    u64 outputs;
    u32 splits, lane_bits;
    Walk<Wide, 1> kept;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Reducer reducer{p.context.operation};
    const u32 lanes = 1u << p.lane_bits, lane = thread.index() & (lanes - 1);
    const u64 output =
        (u64)thread.block() * (fold_threads >> p.lane_bits) + (thread.index() >> p.lane_bits);
    const u32 splits = output < p.outputs ? p.splits : 0;
    const State nothing = reducer.close(reducer.start());
    State state = nothing;
    GA_NO_UNROLL
    for (u32 i = lane; i < splits; i += U * lanes) {
      State batch[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        const u32 split = i + u * lanes;
        batch[u] = split < splits ? p.partials[split * p.outputs + output] : nothing;
      }
      state = reducer.merge(state, merge_pairwise<U>(reducer, batch));
    }
    state = merge_lanes(reducer, thread, state, lanes, shared.teams);
    if (splits == 0 || lane != 0) return;
    i64 offset[1] = {};
    p.kept.advance(output, offset);
    ConvertingPort<0, typename Reducer::Result>::store(
        p.output, offset[0], reducer.finish(state, p.finish, p.context));
  }
};

}  // namespace ga
