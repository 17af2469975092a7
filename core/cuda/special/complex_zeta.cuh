// The zeta functions of Riemann and Hurwitz for a complex exponent.
#pragma once

#include "math/roots.cuh"
#include "special/complex_gamma.cuh"
#include "special/zeta.cuh"

namespace ga::special::gammas {

// The sum takes about |Im s| / 2 terms, and the result is NaN if that would be more than this.
inline constexpr f64 most_zeta_terms = 1e6;

// x^-s.
GA_NOINLINE c128 inverse_power(Wide x, c128 s) {
  const Wide logarithm = wide_log(x), angle = logarithm * -s.im;
  c128 turn;
  sincos(angle.high, turn.im, turn.re);
  return stretched(turn * c128{1, angle.low}, wide_exp(logarithm * -s.re));
}

// The Euler-Maclaurin formula, for Re s >= -1/2 and q > 0.
GA_NOINLINE c128 hurwitz(c128 s, Wide q) {
  const f64 start = 8 + 0.7 * hypot(s.re, s.im);
  // Whatever follows the term at this place is too small to count.
  const f64 end = s.re > 2 ? (q.high + 1) * exp((42 + log1p(q.high)) / (s.re - 1)) : start;
  const f64 terms = ceil(at_most(start, end) - q.high);
  if (terms > most_zeta_terms) return undefined();
  c128 sum = {0, 0};
  if (start <= end) {
    const Wide w = q + at_least(terms, 0.0);
    c128 series = {0, 0};
    for (int j = 11; j >= 0; --j) {
      series = series * stretched(shifted(s, 2 * j + 1), 1 / w.high);
      series = series * stretched(shifted(s, 2 * j + 2), 1 / w.high);
      series.re += euler_maclaurin_series[j];
    }
    const c128 integral = stretched(inverse(shifted(s, -1)), w.high);
    sum = inverse_power(w, s) * (integral + shifted(stretched(series * s, 1 / w.high), 0.5));
  }
  for (f64 k = terms - 1; k >= 0; --k) sum = sum + inverse_power(q + k, s);
  return sum;
}

}  // namespace ga::special::gammas

namespace ga::special {

GA_NOINLINE c128 riemann_zeta(c128 s) {
  using namespace gammas;
  if (s.im == 0) return {riemann_zeta(s.re), 0};
  if (isnan(s.re) || !isfinite(s.im)) return undefined();
  if (s.re > 64) return {1 + 0 * s.im, inverse_power(wide(2), s).im};
  if (s.re >= -0.25) return hurwitz(s, wide(1));
  // zeta(s) = 2 (2 pi)^(s - 1) sin(pi s / 2) gamma(1 - s) zeta(1 - s). Above the axis,
  // 2 sin(pi s / 2) = exp(i pi (1 - s) / 2) (1 - exp(i pi s)).
  const c128 mirrored = {1 - s.re, -fabs(s.im)};
  const c128 exponent = loggamma(mirrored) + c128{-pi<f64> / 2 * mirrored.im, 0} -
                        stretched(mirrored, 2 * GammaCoefficients<f64>::half_log_two_pi);
  const c128 factor = c128{sin_pi(s.re / 2), cos_pi(s.re / 2)} * hurwitz(mirrored, wide(1)) *
                      one_less_turn({s.re / 2, fabs(s.im) / 2});
  const c128 value = complex_exp(exponent + complex_log(factor, false));
  return {value.re, s.im < 0 ? -value.im : value.im};
}

GA_NOINLINE c128 hurwitz_zeta(c128 s, f64 q) {
  using namespace gammas;
  if (s.im == 0) return {hurwitz_zeta(s.re, q), 0};
  if (!(s.re >= 1 && q > 0 && isfinite(s.re) && isfinite(s.im))) return undefined();
  return isinf(q) ? c128{0, 0} : hurwitz(s, wide(q));
}

}  // namespace ga::special
