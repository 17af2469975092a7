// Direct correlation: output i is the sum over k of signal[start + i + k] * taps[k], for the k at
// which the signal exists. A block covers some outputs and one *part* of the taps, and writes to
// that part's row of the output. The order of each sum follows from the sizes alone.
#pragma once

#include "math/real_or_complex.cuh"
#include "ops/arithmetic.cuh"
#include "skeletons/group.cuh"
#include "skeletons/walk.cuh"

namespace ga {

template <class T>
struct CorrelationParams {
  const T* signal;
  i64 signal_step, signal_size;  // steps are in elements
  const T* taps;
  i64 tap_step, tap_count;
  i64 start, outputs;
  i64 part_size;
  Divisor<u64> blocks_per_part;
  T* output;

  GA_INLINE T sample(i64 i) const {
    return (u64)i < (u64)signal_size ? signal[i * signal_step] : T{};
  }
  GA_INLINE T tap(i64 k) const { return taps[k * tap_step]; }
};

template <class T>
GA_INLINE T add_term(T a, T b, T sum) {
  if constexpr (is_float<T> || is_complex<T>) return multiply_add(a, b, sum);
  else return op::add(op::multiply(a, b), sum);
}

// For many outputs. A thread owns R neighbouring ones and slides a window of the signal through its
// registers, so each value from shared memory serves R products. R is odd, which keeps the threads
// of a warp on different banks.
template <class T, int R>
struct CorrelateTiled {
  static constexpr int threads = 256, tile = threads * R;
  static constexpr int chunk = threads;  // the taps in shared memory at once
  static constexpr int stride = 8;       // the taps in registers at once
  static constexpr bool cooperative = true;
  using Params = CorrelationParams<T>;

  struct Shared {
    alignas(16) T taps[chunk];
    T signal[tile + chunk];
  };

  static GA_INLINE void accumulate(const T* signal, const T* taps, int count, T (&totals)[R]) {
    T sums[R] = {}, window[R - 1 + stride];
    GA_UNROLL
    for (int r = 0; r < R - 1; ++r) window[r] = signal[r];
    int k = 0;
    GA_NO_UNROLL
    for (; k + stride <= count; k += stride) {
      GA_UNROLL
      for (int s = 0; s < stride; ++s) {
        window[R - 1 + s] = signal[k + R - 1 + s];
        const T tap = taps[k + s];
        GA_UNROLL
        for (int r = 0; r < R; ++r) sums[r] = add_term(window[r + s], tap, sums[r]);
      }
      GA_UNROLL
      for (int r = 0; r < R - 1; ++r) window[r] = window[r + stride];
    }
    // These products are rounded before they are added, so a short filter such as [c, -c] gives
    // exactly zero on a constant signal, as NumPy's does.
    GA_NO_UNROLL
    for (; k < count; ++k) {
      window[R - 1] = signal[k + R - 1];
      const T tap = taps[k];
      GA_UNROLL
      for (int r = 0; r < R; ++r) sums[r] = op::add(sums[r], op::multiply(window[r], tap));
      GA_UNROLL
      for (int r = 0; r < R - 1; ++r) window[r] = window[r + 1];
    }
    GA_UNROLL
    for (int r = 0; r < R; ++r) totals[r] = op::add(totals[r], sums[r]);
  }

  // The tiles are padded with zeros, and zero times an infinite tap is NaN. So a NaN near an end of
  // the signal is computed again, from only the products that exist.
  static GA_INLINE T checked(const Params& p, T sum, i64 origin, i64 begin, i64 end) {
    if (sum == sum || (origin + begin >= 0 && origin + end <= p.signal_size)) return sum;
    sum = T{};
    end = smaller(end, p.signal_size - origin);
    GA_NO_UNROLL
    for (i64 k = begin > -origin ? begin : -origin; k < end; ++k) {
      sum = op::add(sum, op::multiply(p.sample(origin + k), p.tap(k)));
      if (!is_complex<T> && sum != sum) break;
    }
    return sum;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const int t = (int)thread.index();
    const i64 part = (i64)p.blocks_per_part.divide(thread.block());
    const i64 first = ((i64)thread.block() - part * (i64)p.blocks_per_part.value) * tile;
    const int owned = (int)smaller<i64>(tile, p.outputs - first);
    const i64 origin = p.start + first;
    // Only these taps of the part meet the signal in any of the block's outputs.
    const i64 earliest = 1 - origin - owned, part_start = part * p.part_size;
    const i64 begin = part_start > earliest ? part_start : earliest;
    const i64 end = smaller(smaller(part_start + p.part_size, p.tap_count), p.signal_size - origin);

    T totals[R] = {};
    GA_NO_UNROLL
    for (i64 k = begin; k < end; k += chunk) {
      const int count = (int)smaller<i64>(chunk, end - k);
      const int needed = owned + R + count;  // the last active thread may own fewer than R
      T loaded[R + 1];
      GA_UNROLL
      for (int r = 0; r <= R; ++r) {
        loaded[r] = t + r * threads < needed ? p.sample(origin + k + t + r * threads) : T{};
      }
      if (t < count) shared.taps[t] = p.tap(k + t);
      GA_UNROLL
      for (int r = 0; r <= R; ++r) shared.signal[t + r * threads] = loaded[r];
      thread.barrier();
      if (t * R < owned) accumulate(shared.signal + t * R, shared.taps, count, totals);
      thread.barrier();
    }

    // Through shared memory, so that neighbouring threads write neighbouring outputs.
    GA_UNROLL
    for (int r = 0; r < R; ++r) shared.signal[t * R + r] = totals[r];
    thread.barrier();
    T* const output = p.output + part * p.outputs + first;
    GA_NO_UNROLL
    for (int i = t; i < owned; i += threads) {
      output[i] = checked(p, shared.signal[i], origin + i, begin, end);
    }
  }
};

// For a few outputs of many taps, all of which meet the signal. A block owns R outputs, and its
// threads share out the taps.
template <class T, int R>
struct CorrelateFew {
  static constexpr int threads = fold_threads;
  static constexpr bool cooperative = true;
  using Params = CorrelationParams<T>;

  struct Sums {
    T of[R];

    GA_INLINE Sums merge(Sums a, const Sums& b) const {
      GA_UNROLL
      for (int r = 0; r < R; ++r) a.of[r] = op::add(a.of[r], b.of[r]);
      return a;
    }
  };

  struct Shared {
    Sums teams[threads / team_size];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const i64 part = (i64)p.blocks_per_part.divide(thread.block());
    const i64 first = ((i64)thread.block() - part * (i64)p.blocks_per_part.value) * R;
    const int owned = (int)smaller<i64>(R, p.outputs - first);
    const i64 end = smaller((part + 1) * p.part_size, p.tap_count);
    const T* const signal = p.signal + (p.start + first) * p.signal_step;
    constexpr int in_flight = sizeof(T) > 4 ? 2 : 4;
    Sums sums = {};
    GA_NO_UNROLL
    for (i64 k = part * p.part_size + thread.index(); k < end; k += in_flight * threads) {
      T taps[in_flight], samples[in_flight][R];
      GA_UNROLL
      for (int u = 0; u < in_flight; ++u) {
        const i64 at = k + u * threads;
        taps[u] = at < end ? p.tap(at) : T{};
        GA_UNROLL
        for (int r = 0; r < R; ++r) {
          samples[u][r] = at < end && r < owned ? signal[(at + r) * p.signal_step] : T{};
        }
      }
      GA_UNROLL
      for (int u = 0; u < in_flight; ++u) {
        GA_UNROLL
        for (int r = 0; r < R; ++r) sums.of[r] = add_term(samples[u][r], taps[u], sums.of[r]);
      }
    }
    sums = merge_lanes(sums, thread, sums, threads, shared.teams);
    if (thread.index() != 0) return;
    GA_UNROLL
    for (int r = 0; r < R; ++r) {
      if (r < owned) p.output[part * p.outputs + first + r] = sums.of[r];
    }
  }
};

}  // namespace ga
