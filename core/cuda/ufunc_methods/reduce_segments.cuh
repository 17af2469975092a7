// Folds segments with a reducer, in any order. Up to 32 threads share each segment.
#pragma once

#include "operands/typed_port.cuh"
#include "reducers/reducer.cuh"
#include "skeletons/group.cuh"
#include "ufunc_methods/segments.cuh"

namespace ga {

// Unless it `Converts`, the source and the output are aligned arrays of the reducer's own type.
template <class Reducer, bool Converts>
struct ReduceSegments {
  static constexpr int threads = fold_threads, U = 4;
  static constexpr bool cooperative = true;
  using Params = SegmentParams;
  using Value = typename Reducer::Value;
  using State = typename Reducer::State;
  using Port = choose<Converts, ConvertingPort<0, Value>, TypedPort<0, Value, Value>>;

  struct Shared {
    State teams[fold_threads / team_size];
  };

  static GA_INLINE State fold_elements(const Params& p, const Reducer& reducer, i64 offset,
                                       u64 first, u64 end, u32 lanes) {
    const bool direct =
        !Converts || (p.source.stored == type_id<Value> && p.source.access != Access::misaligned);
    auto total = reducer.start();
    GA_NO_UNROLL
    for (u64 i = first; i < end; i += U * lanes) {
      Value values[U] = {};
      bool valid[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        const i64 at = offset + (i64)(i + u * lanes) * p.steps[Params::in_source];
        valid[u] = i + u * lanes < end;
        if (!valid[u]) continue;
        values[u] = direct ? *(const Value*)p.source.at(at) : Port::load(p.source, at);
      }
      reducer.push(total, values, valid, i);
    }
    return reducer.close(total);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Reducer reducer{p.context.operation};
    const u32 lanes = 1u << p.lane_bits, lane = thread.index() & (lanes - 1);
    const u64 task = ((u64)thread.block() * threads + thread.index()) >> p.lane_bits;
    const bool active = task < p.tasks;
    i64 line[Params::slots] = {};
    p.walk.advance(active ? task : 0, line);
    const Segment segment = active ? p.segment(line[Params::which_segment]) : Segment{0, 0};

    State total = reducer.identity();
    GA_NO_UNROLL
    for (u64 at = segment.begin; at < segment.end;) {
      const Stretch stretch = p.next_stretch(at, segment.end);
      State part = reducer.identity();
      if (stretch.level == 0) {
        part = fold_elements(p, reducer, line[Params::in_source], stretch.first + lane, stretch.end,
                             lanes);
      } else {
        const State* entries = p.level_of<State>(line, stretch.level);
        GA_NO_UNROLL
        for (u64 i = stretch.first + lane; i < stretch.end; i += lanes) {
          part = reducer.merge(part, entries[i * p.steps[Params::in_pyramid]]);
        }
      }
      total = reducer.merge(total, part);
    }
    total = merge_lanes(reducer, thread, total, lanes, shared.teams);
    if (!active || lane != 0) return;
    if (p.context.flags & flag_builds) {
      p.build(line, total);
    } else {
      Port::store(p.output, line[Params::in_output],
                  segment.end == 0 ? Value{} : reducer.lower(total));
    }
  }
};

}  // namespace ga
