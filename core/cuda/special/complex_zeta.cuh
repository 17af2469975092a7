// The zeta functions of Riemann and Hurwitz for a complex exponent.
#pragma once

#include "special/complex_gamma.cuh"
#include "special/zeta.cuh"

namespace ga::special::gammas {

// The sum takes about 0.7 |Im s| terms. Beyond this the result is NaN.
inline constexpr f64 highest_zeta = 1e6;

// x^-s.
GA_NOINLINE c128 inverse_power(Wide x, c128 s) {
  const Wide logarithm = wide_log(x);
  return wide_rotation(logarithm * -s.im) * wide_exp(logarithm * -s.re);
}

// The Euler-Maclaurin formula, for Re s >= -1/2 and q > 0.
GA_NOINLINE c128 hurwitz(c128 s, Wide q) {
  const f64 start = 8 + 0.7 * hypot(s.re, s.im);
  // Whatever follows the term at this place is too small to count.
  const f64 end = s.re > 2 ? (q.high + 1) * exp((42 + log1p(q.high)) / (s.re - 1)) : start;
  const f64 terms = ceil(at_most(start, end) - q.high);
  if (terms > highest_zeta) return not_a_number<c128>();
  c128 sum = {0, 0};
  if (start <= end) {
    const Wide w = q + at_least(terms, 0.0);
    const f64 r = 1 / w.high;
    c128 series = {0, 0};
    for (int j = 11; j >= 0; --j) {
      const c128 rising = s + (2.0 * j + 1);
      series = series * (rising * r) * ((rising + 1.0) * r) + euler_maclaurin_series[j];
    }
    sum = inverse_power(w, s) * (inverse(s - 1.0) * w.high + (series * s * r + 0.5));
  }
  for (f64 k = terms - 1; k >= 0; --k) sum = sum + inverse_power(q + k, s);
  return sum;
}

}  // namespace ga::special::gammas

namespace ga::special {

GA_NOINLINE c128 riemann_zeta(c128 s) {
  using namespace gammas;
  if (s.im == 0) return {riemann_zeta(s.re), 0};
  if (s.re > 1100 && !isnan(s.im)) return {1, 0};
  if (!isfinite(s.re) || !isfinite(s.im)) return not_a_number<c128>();
  if (s.re < 10 && fabs(s.im) > highest_zeta) return not_a_number<c128>();
  if (s.re >= -0.25) return hurwitz(s, wide(1));
  // zeta(s) = 2 (2 pi)^(s - 1) sin(pi s / 2) gamma(1 - s) zeta(1 - s). Above the axis,
  // 2 sin(pi s / 2) = exp(i pi (1 - s) / 2) (1 - exp(i pi s)).
  const c128 above = {s.re, fabs(s.im)}, mirrored = 1.0 - above;
  const c128 exponent = loggamma(mirrored) + pi<f64> / 2 * above.im -
                        mirrored * (2 * GammaCoefficients<f64>::half_log_two_pi);
  const c128 factor = c128{sin_pi(s.re / 2), cos_pi(s.re / 2)} * one_less_turn(above * 0.5) *
                      hurwitz(mirrored, wide(1));
  const c128 value = complex_exp(exponent + log_of(factor));
  return s.im < 0 ? conjugate(value) : value;
}

GA_NOINLINE c128 hurwitz_zeta(c128 s, f64 q) {
  if (s.im == 0) return {hurwitz_zeta(s.re, q), 0};
  if (!(s.re >= 1 && q > 0 && isfinite(s.re) && isfinite(s.im))) return not_a_number<c128>();
  return isinf(q) ? c128{0, 0} : gammas::hurwitz(s, wide(q));
}

}  // namespace ga::special
