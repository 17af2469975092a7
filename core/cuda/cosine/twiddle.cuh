// The step before and after the FFT of a cosine or sine transform. For each k, it reads two reals
// of a line, turns them as one complex number through an angle that is linear in k, and writes two.
// Which two is data, so one kernel serves every type of transform, in both directions.
#pragma once

#include "math/trigonometric.cuh"
#include "skeletons/frame.cuh"

namespace ga {

// `U` values of k for each thread. gpuarray/scipy/fft/_twiddles.py packs the parameters.
template <class T, int U>
struct Twiddle {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  // One of the two reals. It is at `offset + k * step`, and outside its range of k it reads as 0
  // and is not written.
  struct Lane {
    i64 offset, step;
    u64 first, count;
    T weight, weight_at_zero;

    GA_INLINE bool has(u64 k) const { return k - first < count; }
    GA_INLINE i64 at(u64 k) const { return offset + (i64)k * step; }
    GA_INLINE T weigh(u64 k, T value) const { return value * (k ? weight : weight_at_zero); }
  };

  // Lines are numbered by the axes before the transformed one and by those after it.
  struct Side {
    i64 outer, inner;
    Lane lanes[2];
  };

  struct Params {
    const T* source;
    T* target;
    Divisor<u64> inner, pairs;
    u64 count;
    Side from, to;
    T angle, angle_step;  // in quarter turns; a step of 0 leaves the pairs unturned
  };

  static GA_INLINE void turn(T quarters, T& re, T& im) {
    const T whole = rint(quarters), rest = (quarters - whole) * (pi<T> / 2);
    const T sine = elementary::sin_in_quadrant(rest, (int)whole);
    const T cosine = elementary::sin_in_quadrant(rest, (int)whole + 1);
    const T turned = fma(re, cosine, -im * sine);
    im = fma(re, sine, im * cosine);
    re = turned;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * (threads * U) + thread.index();
    if (first >= p.count) return;
    u64 ks[U];
    T* lines[U];
    T values[U][2];
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      const u64 index = smaller<u64>(first + u * threads, p.count - 1);
      const u64 rest = p.inner.divide(index), outer = p.pairs.divide(rest);
      const i64 inner = index - rest * p.inner.value;
      const u64 k = ks[u] = rest - outer * p.pairs.value;
      const T* line = p.source + (i64)outer * p.from.outer + inner * p.from.inner;
      lines[u] = p.target + (i64)outer * p.to.outer + inner * p.to.inner;
      GA_UNROLL
      for (int n = 0; n < 2; ++n) {
        values[u][n] = p.from.lanes[n].has(k) ? line[p.from.lanes[n].at(k)] : 0;
      }
    }
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      if (first + u * threads >= p.count) break;
      const u64 k = ks[u];
      T re = p.from.lanes[0].weigh(k, values[u][0]), im = p.from.lanes[1].weigh(k, values[u][1]);
      if (p.angle_step != 0) turn(fma((T)k, p.angle_step, p.angle), re, im);
      // Where the two lanes meet in the middle of a line, the first one's value stays.
      if (p.to.lanes[1].has(k)) lines[u][p.to.lanes[1].at(k)] = p.to.lanes[1].weigh(k, im);
      if (p.to.lanes[0].has(k)) lines[u][p.to.lanes[0].at(k)] = p.to.lanes[0].weigh(k, re);
    }
  }
};

}  // namespace ga
