// Householder's QR factorisation of a stack of column-major matrices, in place, in LAPACK's form.
//
// cuBLAS has a batched routine, but it squares without scaling: its Q is not unitary once what
// remains of a column underflows, as in a matrix of ones.
//
// A team has one matrix. Each lane keeps the same rows throughout, so no two share an element.
#pragma once

#include "factors/team.cuh"
#include "math/arithmetic.cuh"
#include "math/real_or_complex.cuh"
#include "skeletons/frame.cuh"

namespace ga {

template <class T, int Threads>
struct Reflections {
  static constexpr int threads = Threads;
  static constexpr bool cooperative = true;
  using Shared = NoSharedMemory;
  using R = Real<T>;

  struct Params {
    T* matrices;
    T* scales;
    u64 count, rows, columns, log_team;
  };

  // The rows from `k` on that one lane has.
  struct Rows {
    u32 first, end, step;

    template <class Visit>
    GA_INLINE void each(Visit visit) const {
      GA_NO_UNROLL
      for (u32 i = first; i < end; i += step) visit(i);
    }
  };

  // Turns a column into the reflection's vector, with 1 at `k`. Gives its scale and R's `diagonal`.
  static GA_INLINE T reflection(const Team& team, Rows rows, T* column, u32 k, R& diagonal) {
    using elementary::at_least, elementary::at_most;
    R largest = 0;
    rows.each([&](u32 i) { largest = at_least(largest, taxicab(scaled(R(0.5), column[i]))); });
    int exponent;
    frexp(team.largest(largest), exponent);
    exponent = at_least(at_most(exponent, FloatTraits<R>::bias - 1), 1 - FloatTraits<R>::bias);
    const R shrink = FloatTraits<R>::power_of_two(-exponent);

    T head{};
    R tail = 0;
    rows.each([&](u32 i) {
      const T value = scaled(shrink, column[i]);
      if (i == k) head = value;
      else tail += squared(value);
    });
    head = team.from(k & (team.size - 1), head);
    tail = team.sum(tail);

    const bool needed = tail != 0 || head != conjugate(head);
    const R leading = real_part(head);
    const R image = needed ? -copysign(sqrt(squared(head) + tail), leading) : leading;
    const T gap = head - of_real<T>(image);
    const T inverse = needed ? scaled(1 / squared(gap), conjugate(gap)) : T{};
    rows.each([&](u32 i) {
      column[i] = i == k ? of_real<T>(1) : scaled(shrink, column[i]) * inverse;
    });
    diagonal = image * FloatTraits<R>::power_of_two(exponent);
    return needed ? scaled(-1 / image, gap) : T{};
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Team team(thread, threads, (u32)p.log_team);
    // Teams past the end have no rows, but their lanes must join in the shuffles.
    const u32 m = team.number < p.count ? (u32)p.rows : 0, n = (u32)p.columns;
    const u32 steps = (u32)smaller(p.rows, p.columns);
    T* column = p.matrices + team.number * m * n;
    GA_NO_UNROLL
    for (u32 k = 0; k < steps; ++k, column += m) {
      const Rows rows{k + ((team.lane - k) & (team.size - 1)), m, team.size};
      R diagonal;
      const T scale = reflection(team, rows, column, k, diagonal);
      T* other = column + m;
      GA_NO_UNROLL
      for (u32 j = k + 1; j < n; ++j, other += m) {
        T overlap{};
        rows.each([&](u32 i) { overlap = multiply_add(conjugate(column[i]), other[i], overlap); });
        const T share = -conjugate(scale) * team.sum(overlap);
        if (scale == T{}) continue;
        rows.each([&](u32 i) { other[i] = multiply_add(share, column[i], other[i]); });
      }
      if (rows.first == k && k < m) {
        column[k] = of_real<T>(diagonal);
        p.scales[team.number * steps + k] = scale;
      }
    }
  }
};

}  // namespace ga
