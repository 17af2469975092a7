// Folds from left to right, with an operation of a generic map.
//
// A GPU's compiler gives each kernel its own copy of the functions that it calls, and the switch
// over the operations is large. So these folds are further modes of the generic map's kernel.
#pragma once

#include "ufunc_methods/segments.cuh"

namespace ga {

inline constexpr u32 flag_runs = 16;  // a generic map is asked to fold runs instead

// Updates of an array, sorted by the position that they go to.
struct RunParams {
  Context context;
  Operand target, values, output;  // the output is the target, seen as the operation's result
  const i64* positions;            // in C order; a negative one is skipped
  u64 count;
  Walk<Wide, 1> walk;
};

template <class Expr>
struct InOrder {
  using Port = CellPort<0>;

  struct Total {
    Cell value;
    bool present;
  };

  static GA_INLINE Cell apply(const Context& context, const Cell& a, const Cell& b) {
    Cell result, unused;
    Expr::apply(context, a, b, Cell{}, result, unused);
    return result;
  }

  static GA_INLINE Cell read(const Operand& operand, i64 offset, u32 type) {
    if (operand.access == Access::immediate) return operand.value;
    return load_as(operand.at(offset), operand.size, operand.access, operand.stored, type);
  }

  static GA_INLINE void write(const Operand& operand, i64 offset, const Cell& value) {
    store_as(operand.at(offset), operand.size, operand.access, operand.stored, operand.computed,
             value);
  }

  // One thread folds one segment. For running totals it first folds the line before the segment.
  static GA_INLINE void fold_segment(const SegmentParams& p, u64 task) {
    using P = SegmentParams;
    if (task >= p.tasks) return;
    i64 line[P::slots] = {};
    p.walk.advance(task, line);
    const Segment segment = p.segment(line[P::which_segment]);
    const bool running = p.context.flags & flag_running;
    Total total = {p.initial.value, (p.context.flags & flag_has_initial) != 0};
    GA_NO_UNROLL
    for (u64 at = running ? 0 : segment.begin; at < segment.end;) {
      const bool writes = running && at == segment.begin;
      Stretch stretch = {0, at, segment.end};
      if (writes) {
        at = segment.end;
      } else {
        stretch = p.next_stretch(at, running ? segment.begin : segment.end);
      }
      const Total* entries = stretch.level ? p.level_of<Total>(line, stretch.level) : nullptr;
      GA_NO_UNROLL
      for (i64 i = stretch.first; i < (i64)stretch.end; ++i) {
        Total term = {{}, true};
        if (entries) {
          term = entries[i * p.steps[P::in_pyramid]];
        } else {
          if (p.mask.access != Access::immediate) {
            term.present = *p.mask.at(line[P::in_mask] + i * p.steps[P::in_mask]) != 0;
          }
          // The first element becomes the total, whose type is not the second input's in ldexp.
          term.value = read(p.source, line[P::in_source] + i * p.steps[P::in_source],
                            total.present ? p.source.computed : p.output.computed);
        }
        if (!term.present) continue;
        total = {total.present ? apply(p.context, total.value, term.value) : term.value, true};
        if (writes) write(p.output, line[P::in_output] + i * p.steps[P::in_output], total.value);
      }
    }
    if (p.context.flags & flag_builds) {
      p.build(line, total);
    } else if (!running) {
      write(p.output, line[P::in_output], total.present ? total.value : Cell{});
    }
  }

  // The thread at the first update of each position applies them all. As in NumPy, the element is
  // cast to the target's type after each.
  static GA_INLINE void fold_run(const RunParams& p, u64 first) {
    if (first >= p.count) return;
    const i64 position = p.positions[first];
    if (position < 0 || (first > 0 && p.positions[first - 1] == position)) return;
    i64 offset[1] = {};
    p.walk.advance(position, offset);
    Cell element = read(p.target, offset[0], p.target.stored);
    GA_NO_UNROLL
    for (u64 i = first; i < p.count && p.positions[i] == position; ++i) {
      const Cell value = read(p.values, i * p.values.size, p.values.computed);
      element = apply(p.context, Port::decode(p.target, element), value);
      if (p.output.computed != p.output.stored) {
        element = convert(element, p.output.computed, p.output.stored);
      }
    }
    store_as(p.target.at(offset[0]), p.target.size, p.target.access, p.target.stored,
             p.target.stored, element);
  }
};

// The host pads the arguments of each fold to the size of the map's, by these many bytes.
template <class Map, class Expr, int SegmentPadding, int RunPadding>
struct MapOrFold : Map {
  union Params {
    typename Map::Params map;
    SegmentParams segments;
    RunParams runs;
  };
  static_assert(sizeof(SegmentParams) + SegmentPadding == sizeof(typename Map::Params));
  static_assert(sizeof(RunParams) + RunPadding == sizeof(typename Map::Params));

  static GA_INLINE void run(const Params& p, const Thread& thread, typename Map::Shared& shared) {
    const u32 flags = p.map.context.flags;
    const u64 task = (u64)thread.block() * Map::threads + thread.index();
    if (flags == 0) {
      Map::run(p.map, thread, shared);
    } else if (flags & flag_runs) {
      InOrder<Expr>::fold_run(p.runs, task);
    } else {
      InOrder<Expr>::fold_segment(p.segments, task);
    }
  }
};

}  // namespace ga
