// The complex logarithm, accurate in its real part on and near the unit circle too.
#pragma once

#include "math/inverse_trigonometric.cuh"
#include "math/logarithm.cuh"
#include "types.cuh"

namespace ga {

// x^2 + y^2 + offset, carrying the rounding errors so that it survives near-total cancellation.
GA_INLINE f64 sum_of_squares_plus(f64 x, f64 y, f64 offset) {
  const f64 xx = x * x, yy = y * y;
  const f64 terms[] = {xx, yy, fma(x, x, -xx), fma(y, y, -yy)};
  f64 sum = offset, lost = 0;
  GA_UNROLL
  for (int i = 0; i < 4; ++i) {
    const f64 next = sum + terms[i];
    const f64 added = next - sum;
    lost += (sum - (next - added)) + (terms[i] - added);
    sum = next;
  }
  return sum + lost;
}

// log |z|, or log |1 + z| with `plus_one`.
GA_NOINLINE f64 log_magnitude(c128 z, bool plus_one) {
  const f64 x = fabs(plus_one ? 1 + z.re : z.re), y = fabs(z.im);
  if (isinf(x) || isinf(y)) return highest<f64>();
  const f64 larger = x > y ? x : y, smaller = x > y ? y : x;
  const bool near_circle = larger > 0.5 && larger < 2;
  const f64 ratio = smaller == 0 ? 0 : smaller / larger;
  const f64 excess = near_circle ? sum_of_squares_plus(z.re, z.im, plus_one ? 2 * z.re : -1)
                                 : ratio * ratio;
  return 0.5 * log1p(excess) + (near_circle ? 0 : log(larger));
}

// log z, or log(1 + z) with `plus_one`.
GA_NOINLINE c128 complex_log(c128 z, bool plus_one) {
  return {log_magnitude(z, plus_one), atan2(z.im, plus_one ? 1 + z.re : z.re)};
}

}  // namespace ga
