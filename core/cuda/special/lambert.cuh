// The branches of Lambert's W, by Halley's iteration (DLMF 4.13).
#pragma once

#include "ops/complex_exponential.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special::lambert {

inline constexpr f64 e_high = 2.718281828459045, e_low = 1.4456468917292502e-16;

// W + 1 in powers of p = sqrt(2 (e z + 1)). It is exact to rounding for |p| up to 0.03.
GA_INLINE c128 branch_series(c128 p) {
  c128 sum = 680863.0 / 43545600 - 1963.0 / 204120 * p;
  sum = 769.0 / 17280 + p * (-221.0 / 8505 + p * sum);
  return p * (1.0 + p * (-1.0 / 3 + p * (11.0 / 72 + p * (-43.0 / 540 + p * sum))));
}

// For z in the upper half plane, where only the branches 0 and -1 meet at -1 / e.
GA_NOINLINE c128 upper(c128 z, f64 k, f64 tolerance) {
  const f64 size = hypot(z.re, z.im);
  const c128 excess = {fma(e_low, z.re, fma(e_high, z.re, 1.0)), e_high * z.im};
  c128 w;
  if (k == 0 && size < 0.1) {
    w = z - z * z;
  } else if (k == 0 ? size < 3 : k == -1 && taxicab(excess) < 0.7) {
    const c128 p = (k == 0 ? 1.0 : -1.0) * sqrt_of(2.0 * excess);
    if (taxicab(p) < 0.03) return branch_series(p) - 1.0;
    w = p / (1.0 + p / 3.0) - 1.0;
  } else {
    const c128 first = log_of(z) + c128{0, 2 * pi<f64> * k};
    // On the real axis the branch -1 is real, and a real start keeps it so.
    const bool real = k == -1 && first.im == -pi<f64> && z.re < 0 && excess.re > 0;
    const c128 outer = real ? c128{first.re, 0} : first, inner = log_of(real ? -outer : outer);
    w = outer - inner + inner / outer;
  }
  for (int iteration = 0; iteration < 20; ++iteration) {
    // In two halves, since exp(-w) can overflow where z exp(-w), which is about w, does not.
    const c128 half = complex_exp(-0.5 * w);
    const c128 residual = w - z * half * half;
    const c128 step = residual / (w + 1.0 - (w + 2.0) / (2.0 * w + 2.0) * residual);
    // So far up that the spacing of f64 exceeds a turn, the start is all there is to know.
    if (!(taxicab(step) < 2) && fabs(w.im) > 1e14) break;
    w = w - step;
    if (taxicab(step) <= tolerance * taxicab(w)) break;
  }
  return w;
}

}  // namespace ga::special::lambert

namespace ga::special {

GA_NOINLINE c128 lambertw(c128 z, f64 k, f64 tolerance) {
  if (isnan(z.re) || isnan(z.im)) return z;
  if (isinf(z.re)) return {highest<f64>(), 2 * pi<f64> * k + (z.re < 0 ? pi<f64> : 0) + z.im};
  if (isinf(z.im)) return not_a_number<c128>();
  if (z == c128{}) return k == 0 ? z : c128{-highest<f64>(), 0};
  // As in SciPy, the real part of branch -1 does not depend on the sign of a zero.
  if (k == -1 && z.im == 0 && z.re < 0 && z.re * lambert::e_high >= -1) z.im = 0;
  if (signbit(z.im)) return conjugate(lambert::upper(conjugate(z), -k, tolerance));
  return lambert::upper(z, k, tolerance);
}

}  // namespace ga::special
