// Piecewise linear interpolation in a table of f64 or c128 values.
#pragma once

#include "operands/generic_ports.cuh"
#include "ops/division.cuh"
#include "skeletons/frame.cuh"

namespace ga {

template <class T, int K>
struct Interpolate {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Operand points;  // seen as f64
    i64 stride;      // in bytes
    u64 count;
    f64 period;  // 0 for none
    const f64* knots;
    const T* values;
    i64 last;             // the index of the last knot
    Operand left, right;  // the results beyond the knots
    T* output;
  };

  template <class Value>
  static GA_INLINE Value read(const Operand& operand, i64 offset) {
    if (operand.access == Access::immediate) return from_cell<Value>(operand.value);
    if (operand.stored == type_id<Value> && operand.access != Access::misaligned) {
      return *(const Value*)operand.at(offset);
    }
    return ConvertingPort<0, Value>::load(operand, offset);
  }

  // The last knot that does not exceed x, or 0. Evenly spaced knots need no search. The result is
  // an index of the table whatever the knots hold.
  static GA_INLINE i64 locate(const Params& p, f64 x, f64 estimate) {
    const i64 guess = estimate > 0 && estimate < (f64)p.last ? (i64)estimate : 0;
    if (p.knots[guess] <= x && x < p.knots[guess + 1]) return guess;
    // Starting from the whole table, every search reads the same few knots first: they stay cached.
    i64 low = 0;
    GA_NO_UNROLL
    for (i64 size = p.last + 1; size > 1; size -= size >> 1) {
      if (p.knots[low + (size >> 1)] <= x) low += size >> 1;
    }
    return low;
  }

  // An infinite value makes the line from one end NaN, and sometimes that from both.
  static GA_INLINE f64 on_line(f64 slope, f64 from_start, f64 start, f64 from_end, f64 end) {
    const f64 forward = slope * from_start + start;
    if (forward == forward) return forward;
    const f64 backward = slope * from_end + end;
    return backward != backward && start == end ? start : backward;
  }

  static GA_INLINE T between(const Params& p, f64 x, i64 knot) {
    const f64 x0 = p.knots[knot];
    const T y0 = p.values[knot];
    if (knot == p.last || x0 == x) return y0;
    const f64 x1 = p.knots[knot + 1];
    const T y1 = p.values[knot + 1];
    if constexpr (is_complex<T>) {
      const f64 per_unit = 1 / (x1 - x0);
      return {on_line((y1.re - y0.re) * per_unit, x - x0, y0.re, x - x1, y1.re),
              on_line((y1.im - y0.im) * per_unit, x - x0, y0.im, x - x1, y1.im)};
    } else {
      return on_line((y1 - y0) / (x1 - x0), x - x0, y0, x - x1, y1);
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * (threads * K) + thread.index();
    if (first >= p.count) return;
    f64 points[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const u64 i = smaller<u64>(first + k * threads, p.count - 1);
      points[k] = read<f64>(p.points, (i64)i * p.stride);
    }
    const f64 lowest = p.knots[0], highest = p.knots[p.last];
    const f64 density = (f64)p.last / (highest - lowest);
    const T left = read<T>(p.left, 0), right = read<T>(p.right, 0);
    const u64 end = smaller<u64>(first + K * threads, p.count);
    GA_NO_UNROLL
    for (u64 i = first; i < end; i += threads) {
      const f64 x = p.period != 0 ? op::divmod(points[0], p.period).second : points[0];
      GA_UNROLL
      for (int k = 1; k < K; ++k) points[k - 1] = points[k];  // so that they stay in registers
      T result;
      if (x > highest) result = right;
      else if (x < lowest) result = left;
      else if (p.last == 0) result = p.values[0];  // for NaN too, as in NumPy
      else if (x != x) result = cast<T>(x);
      else result = between(p, x, locate(p, x, (x - lowest) * density));
      p.output[i] = result;
    }
  }
};

}  // namespace ga
