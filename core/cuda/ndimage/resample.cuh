// Evaluates an image's spline at coordinates from an affine map or from a table.
#pragma once

#include "ndimage/spline.cuh"
#include "operands/convert.cuh"
#include "skeletons/frame.cuh"

namespace ga::ndimage {

GA_NOINLINE void store_rounded(void* target, i64 at, f64 value, u32 type) {
  switch (type) {
#define GA_CASE(T) case type_id<T>: ((T*)target)[at] = rounded<T>(value); break;
    GA_CASE(bool) GA_CASE(i8) GA_CASE(i16) GA_CASE(i32) GA_CASE(i64)
    GA_CASE(u8) GA_CASE(u16) GA_CASE(u32) GA_CASE(u64) GA_CASE(f32)
#undef GA_CASE
  }
}

// Coefficients are stored as `In`, and weighed in `T`. A block fills a box of the output, so that
// its taps stay near each other whichever way the map turns. The source and the target are
// contiguous stacks of images. gpuarray/scipy/ndimage/_resampling.py packs the parameters.
template <class In, class T, int Order, int Rank, class Index>
struct Resample {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  static constexpr int taps = Order + 1;
  // Beyond this, loops over the leading axes stay loops.
  static constexpr int unrolled_axes = Order < 2 ? 4 : 3;

  struct Axis {
    // The source's coordinate is offset + the sum over k of (position[k] + before[k]) * row[k].
    f64 row[Rank], before, offset;
    f64 real_length;
    i64 length, stride;  // the source's
    i64 extent;          // the target's
    // A thread starts at box * width + (its index >> shift & mask), and moves on by step.
    u32 width, shift, mask, step;
  };

  struct Params {
    const In* source;
    void* target;
    const void* table;  // if not null, `count` coordinates for each axis
    Divisor<u64> boxes[Rank];
    Axis axes[Rank];
    i64 source_count, count;  // the elements of one image
    f64 constant, margin;     // the source has a margin that the coordinates do not count
    Mode mode;
    u32 target_type, table_type, steps;
  };

  // The taps of a point that is well inside the image.
  struct Inside {
    const Params& p;

    GA_INLINE Index move(Index at, int axis, int tap) const {
      return at + (axis == Rank - 1 ? tap : tap * (Index)p.axes[axis].stride);
    }
    GA_INLINE T read(const In* image, Index at, int tap) const { return (T)(image + at)[tap]; }
  };

  // Those of any other. An offset is negative where the constant stands.
  struct Folded {
    Index offsets[Rank][taps];
    T constant;

    GA_INLINE Index move(Index at, int axis, int tap) const {
      return (at | offsets[axis][tap]) < 0 ? -1 : at + offsets[axis][tap];
    }
    GA_INLINE T read(const In* image, Index at, int tap) const {
      at = move(at, Rank - 1, tap);
      return at < 0 ? constant : (T)image[at];
    }
  };

  template <int D, class Taps>
  static GA_INLINE T nested_sum(const In* image, const Taps& where, Index at,
                                const T (&weights)[Rank][taps]) {
    const auto term = [&](int tap) {
      if constexpr (D == Rank - 1) return where.read(image, at, tap);
      else return nested_sum<D + 1>(image, where, where.move(at, D, tap), weights);
    };
    if constexpr (Order == 0) return term(0);
    T sum = 0;
    if constexpr (Rank - D <= (Rank <= unrolled_axes ? Rank : 2)) {
      GA_UNROLL
      for (int tap = 0; tap < taps; ++tap) sum = fma(term(tap), weights[D][tap], sum);
    } else {
      GA_NO_UNROLL
      for (int tap = 0; tap < taps; ++tap) sum = fma(term(tap), weights[D][tap], sum);
    }
    return sum;
  }

  // Linear interpolation of integers often lands on a half. Rounding each product as SciPy does
  // sends those the same way.
  template <class Taps>
  static GA_INLINE T corner_sum(const In* image, const Taps& where, Index first,
                                const T (&weights)[Rank][taps]) {
    T sum = 0;
    GA_UNROLL
    for (int corner = 0; corner < 1 << Rank; ++corner) {
      Index at = first;
      GA_UNROLL
      for (int d = 0; d < Rank - 1; ++d) at = where.move(at, d, corner >> (Rank - 1 - d) & 1);
      T term = where.read(image, at, corner & 1);
      GA_UNROLL
      for (int d = 0; d < Rank; ++d) term *= weights[d][corner >> (Rank - 1 - d) & 1];
      sum += term;
    }
    return sum;
  }

  template <class Taps>
  static GA_INLINE T sum(const In* image, const Taps& where, Index first,
                         const T (&weights)[Rank][taps]) {
    if constexpr (Order == 1 && Rank <= unrolled_axes) {
      return corner_sum(image, where, first, weights);
    } else {
      return nested_sum<0>(image, where, first, weights);
    }
  }

  static GA_INLINE T interpolate(const Params& p, const In* image, f64 (&point)[Rank]) {
    T weights[Rank][taps];
    Index first[Rank];
    bool inside = true;
    GA_UNROLL
    for (int d = 0; d < Rank; ++d) {
      const f64 n = p.axes[d].real_length;
      if (!settle_coordinate(point[d], n, p.mode)) return (T)p.constant;
      const f64 x = Order % 2 ? point[d] : point[d] + 0.5, knot = floor(x);
      if constexpr (Order > 0) spline_weights<Order>((T)(x - knot), weights[d]);
      // Further out the taps all read the same, and the knot might not fit an index.
      first[d] = (Index)(knot >= -taps ? smaller(knot, n + taps) : -taps) - Order / 2;
      inside &= first[d] >= 0 && first[d] + Order < (Index)p.axes[d].length;
    }
    if (Rank <= unrolled_axes && inside) {
      Index at = first[Rank - 1];
      GA_UNROLL
      for (int d = 0; d < Rank - 1; ++d) at += first[d] * (Index)p.axes[d].stride;
      return sum(image, Inside{p}, at, weights);
    }
    Folded where;
    where.constant = (T)p.constant;
    GA_UNROLL
    for (int d = 0; d < Rank; ++d) {
      GA_UNROLL
      for (int tap = 0; tap < taps; ++tap) {
        const Index at = fold<Index>(first[d] + tap, p.axes[d].length, mode_of_taps(p.mode));
        where.offsets[d][tap] = at * (Index)p.axes[d].stride;
      }
    }
    return sum(image, where, 0, weights);
  }

  static GA_INLINE void locate(const Params& p, const Index (&position)[Rank], Index at,
                               f64 (&point)[Rank]) {
    if (p.table) {
      GA_UNROLL
      for (int d = 0; d < Rank; ++d) {
        const i64 entry = d * p.count + at;
        point[d] = p.table_type == type_id<f32> ? ((const f32*)p.table)[entry]
                                                : ((const f64*)p.table)[entry];
      }
    } else {
      GA_UNROLL
      for (int d = 0; d < Rank; ++d) point[d] = p.axes[d].offset;
      GA_UNROLL
      for (int k = 0; k < Rank; ++k) {
        const f64 along = (f64)position[k] + p.axes[k].before;
        GA_UNROLL
        for (int d = 0; d < Rank; ++d) point[d] += along * p.axes[d].row[k];
      }
    }
    if constexpr (Order > 1) {
      GA_UNROLL
      for (int d = 0; d < Rank; ++d) point[d] += p.margin;
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    Index position[Rank];
    u64 rest = thread.block();
    GA_UNROLL
    for (int d = Rank - 1; d >= 0; --d) {
      const Axis& axis = p.axes[d];
      const u64 outer = p.boxes[d].divide(rest);
      const Index box = rest - outer * p.boxes[d].value;
      position[d] = box * axis.width + (thread.index() >> axis.shift & axis.mask);
      rest = outer;
    }
    const In* image = p.source + rest * p.source_count;
    const i64 start = rest * p.count;
    GA_NO_UNROLL
    for (u32 step = 0; step < p.steps; ++step) {
      Index at = 0;
      GA_UNROLL
      for (int d = 0; d < Rank; ++d) {
        if (position[d] >= (Index)p.axes[d].extent) return;
        at = at * (Index)p.axes[d].extent + position[d];
      }
      f64 point[Rank];
      locate(p, position, at, point);
      const T value = interpolate(p, image, point);
      if (is_same<T, f32> || p.target_type == type_id<f64>) ((T*)p.target)[start + at] = value;
      else store_rounded(p.target, start + at, value, p.target_type);
      GA_UNROLL
      for (int d = 0; d < Rank; ++d) position[d] += p.axes[d].step;
    }
  }
};

}  // namespace ga::ndimage
