// Turns samples into B-spline coefficients along one axis. The filter's response at distance k is
// the sum of gain * pole^|k| over one or two poles. gpuarray/scipy/ndimage/_prefilter.py packs the
// parameters.
#pragma once

#include "ndimage/boundary.cuh"
#include "skeletons/frame.cuh"

namespace ga::ndimage {

// The lines of a contiguous array along its middle axis. The target's are longer by a margin at
// each end, which holds the edge's value or a constant before it is filtered.
struct SplineLines {
  i64 length, margin;
  f64 constant;
  Mode mode, margin_mode;

  GA_INLINE i64 target_length() const { return length + 2 * margin; }

  template <class T>
  GA_INLINE T read(const T* line, i64 stride, i64 position) const {
    const i64 at = fold<i64>(fold(position, target_length(), mode) - margin, length, margin_mode);
    return at < 0 ? (T)constant : line[at * stride];
  }
};

// Lines are cut into strips, which a block holds in shared memory with a halo on each side. Each
// thread filters a run of one strip: for each pole, one recursion forward and one backward, both
// started so far off that what they miss is below T's precision. `Halo` is that distance for the
// larger pole, and `SmallHalo` for the other, or 0 if there is none.
template <class T, int Halo, int SmallHalo>
struct Prefilter {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;

  static constexpr int strips = 128 / sizeof(T), runs = threads / strips;
  static constexpr int longest = 128, run_length = longest / runs;
  static constexpr int loads = (longest + 2 * Halo + runs - 1) / runs;

  struct Shared {
    T tile[strips][longest + 2 * Halo + 1];
  };

  struct Params {
    const T* source;
    T* target;
    Divisor<u64> inner, cuts;
    SplineLines lines;
    u64 count;   // of strips
    i32 span;    // the outputs of a strip
    u32 across;  // whether neighbours in memory belong to neighbouring strips
    T poles[2], gains[2];
  };

  template <int Reach>
  static GA_INLINE void add_pole(const T* run, const T (&x)[run_length], T pole, T gain,
                                 T (&y)[run_length]) {
    T forward = 0, backward = 0;
    GA_UNROLL
    for (int k = Reach; k > 0; --k) {
      forward = fma(pole, forward, run[-k]);
      backward = fma(pole, backward, run[run_length - 1 + k]);
    }
    const T beyond = gain * pole;
    GA_UNROLL
    for (int k = 0; k < run_length; ++k) {
      const int back = run_length - 1 - k;
      forward = fma(pole, forward, x[k]);
      y[k] = fma(gain, forward, y[k]);
      y[back] = fma(beyond, backward, y[back]);
      backward = fma(pole, backward, x[back]);
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index();
    // The strips that a warp moves along lie far enough apart to use different banks.
    constexpr u32 together = 32 / runs;
    const u32 spread = t / runs % together * (strips / together) + t / runs / together;
    const u32 moved = p.across ? t % strips : spread;
    const i32 lane = p.across ? t / strips : t % runs;

    const u64 strip = (u64)thread.block() * strips + moved;
    const bool live = strip < p.count;
    const u64 rest = p.inner.divide(strip), outer = p.cuts.divide(rest);
    const i64 stride = p.inner.value, inner = strip - rest * stride;
    const i64 start = (rest - outer * p.cuts.value) * p.span;
    T* row = shared.tile[moved];

    if (live) {
      const T* line = p.source + outer * p.lines.length * stride + inner;
      const i64 origin = start - Halo - p.lines.margin;
      const i32 width = p.span + 2 * Halo;
      const i32 low = origin < 0 ? -origin : 0;
      const i64 available = smaller<i64>(p.lines.length - origin, width);
      const i32 high = available < low ? low : available;
      const T* from = line + (origin + lane) * stride;
      T values[loads];
      GA_UNROLL
      for (int k = 0; k < loads; ++k) {
        const i32 at = lane + k * runs;
        values[k] = at >= low && at < high ? from[k * runs * stride] : 0;
      }
      GA_UNROLL
      for (int k = 0; k < loads; ++k) {
        const i32 at = lane + k * runs;
        if (at >= low && at < high) row[at] = values[k];
      }
      GA_NO_UNROLL
      for (i32 k = lane; k < low + width - high; k += runs) {
        const i32 at = k < low ? k : k - low + high;
        row[at] = p.lines.read(line, stride, start - Halo + at);
      }
    }
    thread.barrier();

    const i32 first = t / strips * run_length;
    const bool filters = first < p.span && (u64)thread.block() * strips + t % strips < p.count;
    T* mine = shared.tile[t % strips] + Halo + first;
    T y[run_length] = {};
    if (filters) {
      T x[run_length];
      GA_UNROLL
      for (int k = 0; k < run_length; ++k) x[k] = mine[k];
      if constexpr (SmallHalo > 0) add_pole<SmallHalo>(mine, x, p.poles[1], p.gains[1], y);
      add_pole<Halo>(mine, x, p.poles[0], p.gains[0], y);
    }
    thread.barrier();
    if (filters) {
      GA_UNROLL
      for (int k = 0; k < run_length; ++k) mine[k] = y[k];
    }
    thread.barrier();

    if (!live) return;
    const i64 length = p.lines.target_length();
    const i32 outputs = smaller<i64>(p.span, length - start);
    T* to = p.target + (outer * length + start + lane) * stride + inner;
    GA_UNROLL
    for (int k = 0; k < run_length; ++k) {
      const i32 at = lane + k * runs;
      if (at < outputs) to[k * runs * stride] = row[Halo + at];
    }
  }
};

// A line much shorter than a halo, such as a pixel's channels, has no margin and repeats with a
// short period. So each output is a sum over one period, with the response wrapped to it.
template <class T>
struct ShortPrefilter {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const T* source;
    T* target;
    Divisor<u64> inner, length;
    u64 count;
    i32 period, turn;  // beyond the line, position k is the element `turn - k`
    T response[32];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index();
    if (index >= p.count) return;
    const u64 rest = p.inner.divide(index);
    i32 at = rest - p.length.divide(rest) * p.length.value;
    const T* line = p.source + (index - at * p.inner.value);
    T sum = 0;
    for (i32 k = 0; k < p.period; ++k) {
      const i32 element = at < (i32)p.length.value ? at : p.turn - at;
      sum = fma(p.response[k], line[element * p.inner.value], sum);
      at = at + 1 == p.period ? 0 : at + 1;
    }
    p.target[index] = sum;
  }
};

}  // namespace ga::ndimage
