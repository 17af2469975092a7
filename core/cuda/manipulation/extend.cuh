// Reads an array as if it went on beyond its ends along every axis: pad, and roll.
#pragma once

#include "manipulation/independent.cuh"

namespace ga {

// In the order of _RULES in gpuarray/_routines/manipulation/extension.py.
enum class Beyond : u64 { constant, edge, wrap, reflect, symmetric };

// Where `index` falls on an axis that repeats, forwards or to and fro. Out of line for its size.
GA_NOINLINE i64 folded(u64 index, Divisor<u64> period, i64 length, bool repeats_edge) {
  const i64 turn = index - period.divide(index) * period.value;
  return turn < length ? turn : period.value - turn - repeats_edge;
}

// A thread takes K places that differ along one axis only, so it works out the others once.
template <int Size, int Threads, int K>
struct Extend : Independent<Threads> {
  using Word = WordOf<Size>;

  struct Axis {
    Divisor<u64> threads;  // the result's extent, or a Kth of it along the unrolled axis
    Divisor<u64> period;
    i64 before, length;  // where the source lies in the result
    i64 phase;           // -before, modulo the period
    i64 source_stride, target_stride;
  };

  struct Params {
    const char* source;
    char* target;
    u64 count;
    Beyond rule;
    Cell constant;
    u64 rank, unrolled;
    i64 unrolled_extent;
    Axis axes[Wide::max_rank];  // the fastest first
  };

  // The index in the source that a place in the result shows; negative for the constant.
  static GA_INLINE i64 origin(const Axis& axis, Beyond rule, i64 place) {
    const i64 index = place - axis.before;
    if ((u64)index < (u64)axis.length) return index;
    if (rule == Beyond::constant) return -1;
    if (rule == Beyond::edge) return index < 0 ? 0 : axis.length - 1;
    return folded(place + axis.phase, axis.period, axis.length, rule == Beyond::symmetric);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    u64 rest = Independent<Threads>::template first_place<1>(thread);
    if (rest >= p.count) return;
    const char* source = p.source;
    char* target = p.target;
    bool inside = true;
    i64 first = 0;
    GA_NO_UNROLL
    for (u32 d = 0; d < (u32)p.rank; ++d) {
      const u64 outer = p.axes[d].threads.divide(rest);
      const i64 place = rest - outer * p.axes[d].threads.value;
      rest = outer;
      if (d == (u32)p.unrolled) {
        first = place;
      } else {
        const i64 index = origin(p.axes[d], p.rule, place);
        inside &= index >= 0;
        source += index * p.axes[d].source_stride;
        target += place * p.axes[d].target_stride;
      }
    }
    const Axis axis = p.axes[p.unrolled];
    Word words[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const i64 index = origin(axis, p.rule, first + k * axis.threads.value);
      words[k] = from_cell<Word>(p.constant);
      if (inside && index >= 0) words[k] = *(const Word*)(source + index * axis.source_stride);
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const i64 place = first + k * axis.threads.value;
      if (place < p.unrolled_extent) *(Word*)(target + place * axis.target_stride) = words[k];
    }
  }
};

}  // namespace ga
