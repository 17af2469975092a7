// Where a B-spline's taps fall on one axis of an image, and what they weigh.
#pragma once

#include "ndimage/boundary.cuh"

namespace ga::ndimage {

// The coordinate in or just beside a line of `n` that stands for a finite `x` outside it, in the
// modes that repeat the line. Where two would do, the choice settles which way a tie rounds at
// order 0, and is SciPy's.
GA_NOINLINE f64 fold_coordinate(f64 x, f64 n, Mode mode) {
  if (n == 1) return 0;
  const bool turns = mode == Mode::mirror || mode == Mode::reflect;
  const f64 span = mode == Mode::mirror || mode == Mode::wrap ? n - 1 : n;
  const f64 period = turns ? 2 * span : span;
  const f64 rest = fabs(x) < period ? x : fmod(x, period);
  const f64 edge = mode == Mode::reflect ? 1 : 0;
  if (x < 0) return turns && rest >= -span ? -rest - edge : rest + period;
  return turns && rest >= n ? period - rest - edge : rest;
}

// Moves `x` to where the line is read for it. False if the answer is the constant instead.
GA_INLINE bool settle_coordinate(f64& x, f64 n, Mode mode) {
  if (x >= 0 && x <= n - 1) return true;
  if (mode == Mode::nearest || mode == Mode::grid_constant) return true;
  if (mode == Mode::constant || x - x != 0) return false;
  x = fold_coordinate(x, n, mode);
  return true;
}

// How the coefficients continue under the taps of a settled coordinate.
GA_INLINE Mode mode_of_taps(Mode mode) {
  return mode == Mode::constant || mode == Mode::wrap ? Mode::mirror : mode;
}

// The weights of the Order + 1 taps, `t` of the way from one knot to the next. Each degree comes
// from the one below by de Boor's recurrence, with all its divisions made at the start.
template <int Order, class T>
GA_INLINE void spline_weights(T t, T (&weights)[Order + 1]) {
  if constexpr (Order == 1) {
    weights[0] = 1 - t;
    weights[1] = 1 - weights[0];
  } else {
    constexpr int factorials[] = {1, 1, 2, 6, 24, 120};
    constexpr T scale = (T)1 / factorials[Order];
    weights[0] = scale;
    GA_UNROLL
    for (int degree = 1; degree <= Order; ++degree) {
      weights[degree] = t * weights[degree - 1];
      GA_UNROLL
      for (int j = degree - 1; j > 0; --j) {
        weights[j] = fma(t + (T)(degree - j), weights[j - 1], ((T)(j + 1) - t) * weights[j]);
      }
      weights[0] *= 1 - t;
    }
  }
}

}  // namespace ga::ndimage
