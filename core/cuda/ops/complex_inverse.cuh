// The complex inverse sine, cosine and hyperbolic tangent, with the branch cuts and special values
// of C99's Annex G. On a cut, the sign of a zero picks the side.
#pragma once

#include "math/hyperbolic.cuh"
#include "ops/complex_logarithm.cuh"
#include "ops/roots.cuh"

namespace ga {

// Beyond this, 1 is lost in any sum with z, and squares come close to overflow.
inline constexpr f64 far_from_one = 0x1p500;

// asin z with `sine`, otherwise acos z. Both follow from sqrt(1 - z) and sqrt(1 + z), as in Kahan's
// "Branch cuts for complex elementary functions"; in the first quadrant every term is positive.
GA_NOINLINE c128 complex_asin_or_acos(c128 z, bool sine) {
  const f64 x = fabs(z.re), y = fabs(z.im);
  f64 leg, height;  // The real part of sqrt(1 - z^2), and the size of the result's imaginary part.
  if (x > far_from_one || y > far_from_one) {
    leg = y;
    height = log_magnitude(z, false) + ln2<f64>;
  } else {
    const c128 p = complex_sqrt({1 - x, y}), q = complex_sqrt({1 + x, y});
    // The smaller part of each root is y over twice the larger. Where a sum is proportional to y,
    // taking y out of it keeps the digits that a subnormal root would lose.
    const f64 ratio = (x < 1 ? p.re : p.im) / q.re;
    const f64 linear = y * (0.5 * (ratio + 1 / ratio));
    leg = x > 1 ? linear : p.re * q.re + p.im * q.im;
    height = asinh(x < 1 ? linear : p.re * q.im + p.im * q.re);
  }
  if (x == 0) leg = 1;  // The real part is known even if y is NaN.
  return {atan2(sine ? z.re : leg, sine ? leg : z.re), copysign(height, sine ? z.im : -z.im)};
}

// (log(1 + z) - log(1 - z)) / 2, with the two logarithms merged.
GA_NOINLINE c128 complex_atanh(c128 z) {
  const f64 x = fabs(z.re), y = fabs(z.im);
  f64 re, im;
  if (x > far_from_one || y > far_from_one) {
    const f64 larger = x > y ? x : y, ratio = (x > y ? y : x) / larger;
    re = isinf(x) || isinf(y) ? 0 : x / larger / (1 + ratio * ratio) / larger;
    im = isnan(y) || (isnan(x) && !isinf(y)) ? x + y : pi<f64> / 2;
  } else {
    if (x == 1 && y < 1 / far_from_one) re = 0.5 * (ln2<f64> - log_magnitude({0, y}, false));
    else re = x == 0 ? 0 : 0.25 * log1p(4 * x / ((1 - x) * (1 - x) + y * y));
    im = 0.5 * atan2(2 * y, 0 - sum_of_squares_plus(x, y, -1));
  }
  return {copysign(re, z.re), copysign(im, z.im)};
}

}  // namespace ga
