// The complex logarithm, accurate in its real part on and near the unit circle too.
#pragma once

#include "math/inverse_trigonometric.cuh"
#include "math/logarithm.cuh"
#include "types.cuh"

namespace ga {

// x^2 + y^2 + offset, accurate even when nearly everything cancels. Each pass leaves the exact sum
// of the terms unchanged and gathers more of it in the last one.
GA_NOINLINE f64 sum_of_squares_plus(f64 x, f64 y, f64 offset) {
  const f64 xx = x * x, yy = y * y;
  f64 terms[] = {offset, xx, yy, fma(x, x, -xx), fma(y, y, -yy)};
  GA_NO_UNROLL
  for (int pass = 0; pass < 2; ++pass) {
    GA_UNROLL
    for (int i = 1; i < 5; ++i) {
      const f64 sum = terms[i - 1] + terms[i];
      const f64 added = sum - terms[i - 1];
      terms[i - 1] = (terms[i - 1] - (sum - added)) + (terms[i] - added);
      terms[i] = sum;
    }
  }
  return terms[0] + terms[1] + terms[2] + terms[3] + terms[4];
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
