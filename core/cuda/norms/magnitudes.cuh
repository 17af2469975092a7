// The sum, the largest or the smallest of the magnitudes along each line, read in one pass.
// A block takes one part of some lines, and the order of a sum follows from the layout alone.
#pragma once

#include "math/float_traits.cuh"
#include "skeletons/frame.cuh"

namespace ga {

// Each thread has `U` loads in flight.
template <class T, int U>
struct FoldMagnitudes {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  enum Kind : u64 { total, largest, smallest };

  struct Shared {
    T folded[threads];
  };

  struct Params {
    const char* source;
    T* target;  // [part][line]
    Kind kind;
    u64 lines, length, part_length;
    i64 stride;
    // A thread's index has three fields, from the lowest bit: line, lane, and the rest of the line.
    u64 low_bits, lane_bits;
    Divisor<u64> blocks_per_part;
    Walk<Wide, 1> starts;
  };

  static GA_INLINE T merge(Kind kind, T a, T b) {
    const bool replaces = isnan(b) | (kind == largest ? b > a : b < a);
    return kind == total ? a + b : replaces ? b : a;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), low = (u32)p.low_bits, bits = (u32)p.lane_bits;
    const u32 lane = t >> low & ((1 << bits) - 1);
    const u32 slot = (t & ((1 << low) - 1)) | t >> (low + bits) << low;
    const u64 part = p.blocks_per_part.divide(thread.block());
    const u64 line = (thread.block() - part * p.blocks_per_part.value) * (threads >> bits) + slot;
    const u64 begin = part * p.part_length;
    i64 offset[1] = {(i64)(begin + lane) * p.stride};
    p.starts.advance(line < p.lines ? line : 0, offset);

    const i32 count = line < p.lines ? (i32)smaller(p.part_length, p.length - begin) : 0;
    const i64 step = p.stride * (1 << bits);
    const T nothing = p.kind == smallest ? FloatTraits<T>::infinity() : 0;
    T folded = nothing;
    GA_NO_UNROLL
    for (i32 left = (count - (i32)lane + (1 << bits) - 1) >> bits; left > 0; left -= U) {
      T values[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u, offset[0] += step) {
        values[u] = u < left ? *(const T*)(p.source + offset[0]) : nothing;
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) folded = merge(p.kind, folded, fabs(values[u]));
    }
    // Each thread writes its own place once at most, so one barrier a step is enough.
    GA_NO_UNROLL
    for (u32 half = (1 << bits) / 2; half > 0; half /= 2) {
      if (lane >= half && lane < 2 * half) shared.folded[t] = folded;
      thread.barrier();
      if (lane < half) folded = merge(p.kind, folded, shared.folded[t + (half << low)]);
    }
    if (line < p.lines && lane == 0) p.target[part * p.lines + line] = folded;
  }
};

}  // namespace ga
