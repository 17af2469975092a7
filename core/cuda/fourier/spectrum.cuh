// What is done to a spectrum on its way into a library's transform, or out of it.
#pragma once

#include "manipulation/independent.cuh"
#include "skeletons/walk.cuh"

namespace ga {

// A complex number that moves in one access.
template <class T>
struct alignas(2 * sizeof(T)) Bin {
  T re, im;
};

// Gives the real and the imaginary parts a factor each, so it scales, conjugates and copies at
// once. A complex product would turn an infinite part's partner into NaN. It may work in place.
template <class T, int K>
struct RescaleBins : Independent<256> {
  struct Params {
    const Bin<T>* source;
    Bin<T>* target;
    u64 count;
    f64 re, im;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const u64 first = first_place<K>(thread);
    Bin<T> bins[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) bins[k] = p.source[smaller<u64>(first + k * threads, p.count - 1)];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const u64 place = first + k * threads;
      if (place < p.count) p.target[place] = {bins[k].re * (T)p.re, bins[k].im * (T)p.im};
    }
  }
};

// In half of a real array's spectrum, the planes of frequency zero and of the Nyquist frequency are
// their own conjugate mirror images. NumPy ignores the part of them that is not, while the vendors
// leave the result undefined. This removes that part.
//
// The shape is (batch, rows, columns, bins), and a thread has one line of bins.
template <class T>
struct MirrorPlanes : Independent<256> {
  struct Params {
    Bin<T>* data;
    u64 lines;
    Divisor<u64> rows, columns;
    u64 bins, planes;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const u64 line = first_place<1>(thread);
    if (line >= p.lines) return;
    const u64 row_at = p.columns.divide(line), column = line - row_at * p.columns.value;
    const u64 top = p.rows.divide(row_at) * p.rows.value, row = row_at - top;
    const u64 opposite = (top + (row ? p.rows.value - row : 0)) * p.columns.value +
                         (column ? p.columns.value - column : 0);
    if (opposite < line) return;  // that thread does both
    GA_NO_UNROLL
    for (u64 plane = 0; plane < p.planes; ++plane) {
      const u64 bin = plane * (p.bins - 1);
      Bin<T>& here = p.data[line * p.bins + bin];
      Bin<T>& there = p.data[opposite * p.bins + bin];
      if (opposite == line) {
        here.im = 0;
      } else {
        const Bin<T> a = here, b = there;
        const T half = 0.5, re = half * a.re + half * b.re, im = half * a.im - half * b.im;
        here = {re, im};
        there = {re, -im};
      }
    }
  }
};

}  // namespace ga
