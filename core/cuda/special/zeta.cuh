// The zeta functions of Riemann and Hurwitz for real arguments, and the polygamma functions.
#pragma once

#include "special/digamma.cuh"

namespace ga::special::gammas {

// The sum of (q / (q + k))^s over k >= 0, for s > 1 and q > 0, by the Euler-Maclaurin formula.
// That needs q + k well above s, but if s is large the terms die out first.
GA_NOINLINE f64 relative_zeta(f64 s, f64 q) {
  f64 sum = 0, term = 1, k = 0;
  while (q + k < 8 + 0.7 * s) {
    if (k++ > 0) sum += term;
    term = exp(-s * log1p(k / q));
    if (term < 1e-18) return 1 + sum;
  }
  const f64 w = q + k, r = 1 / w;
  f64 series = 0;
  for (int j = 11; j >= 0; --j) {
    const f64 rising = s + (2 * j + 1);
    series = fma(series, rising * r * ((rising + 1) * r), euler_maclaurin_series[j]);
  }
  return (k > 0) + fma(term, w / (s - 1) + fma(series, s * r, 0.5), sum);
}

// factor zeta(s, q), for s > 1 and q > 0.
GA_DEVICE f64 hurwitz(f64 s, Wide q, Scaled factor) {
  if (q.high == 1 && isinf(s)) return factor.value();
  if (isinf(q.high)) return 0 * factor.factor;
  // The sum is near q / (s - 1) if q is large, which overflows for the very largest.
  if (q.high > 1e200) return (factor * Scaled{1 / (s - 1), wide_log(q) * (wide(1) - s)}).value();
  return (factor * Scaled{relative_zeta(s, q.high), wide_log(q) * -s}).value();
}

// factor zeta(s, q).
GA_NOINLINE f64 hurwitz_anywhere(f64 s, f64 q, Scaled factor) {
  if (isnan(s) || isnan(q) || s < 1) return FloatTraits<f64>::nan();
  if (s == 1 || is_pole(q)) return FloatTraits<f64>::infinity() * factor.factor;
  if (q > 0) return hurwitz(s, wide(q), factor);
  if (s != floor(s)) return FloatTraits<f64>::nan();
  // The terms left of zero are the difference of two sums that go on for ever.
  const f64 sign = isinf(s) ? 1 : cos_pi(s);
  const f64 whole = hurwitz(s, wide(q) - floor(q), factor) +
                    sign * hurwitz(s, wide(ceil(q)) - q, factor);
  return whole - sign * hurwitz(s, wide(1) - q, factor);
}

// zeta(s) + offset, where the offset is 0 or -1.
GA_NOINLINE f64 riemann(f64 s, f64 offset) {
  using C = GammaCoefficients<f64>;
  if (isnan(s) || s == -FloatTraits<f64>::infinity()) return FloatTraits<f64>::nan();
  const Wide mirrored = s < -0.5 ? wide(1) - s : wide(s);
  const f64 x = mirrored.high;
  f64 excess;  // zeta(x) - 1
  if (x > 2) {
    excess = exp2(-x) * relative_zeta(x, 2);
  } else {
    const f64 pole = 1 / ((x - 1) + mirrored.low);
    if (s >= -0.5) return fma(x, C::zeta(x), pole + (0.5 + offset));
    excess = fma(x, C::zeta(x), pole - 0.5);
  }
  if (s > 0) return excess + (1 + offset);
  const f64 sine = sin_pi(s / 2);
  if (sine == 0) return offset;
  const Wide log_two_pi = {2 * C::half_log_two_pi, 2 * C::half_log_two_pi_low};
  const Scaled rest = {2 * sine * (1 + excess), -(mirrored * log_two_pi)};
  return (scaled_gamma(mirrored) * rest).value() + offset;
}

}  // namespace ga::special::gammas

namespace ga::special {

GA_DEVICE f64 riemann_zeta(f64 s) { return gammas::riemann(s, 0); }
GA_DEVICE f64 zetac(f64 s) { return gammas::riemann(s, -1); }
GA_DEVICE f64 hurwitz_zeta(f64 s, f64 q) { return gammas::hurwitz_anywhere(s, q, {1, {0, 0}}); }

// (-1)^(n + 1) n! zeta(n + 1, x), which is finite for some n whose factorial is not.
GA_DEVICE f64 polygamma(f64 n, f64 x) {
  if (n == 0) return digamma(x);
  if (!(n > 0 && n == floor(n) && n < 1e300)) return FloatTraits<f64>::nan();
  const Scaled factor = Scaled{-cos_pi(n), {0, 0}} * gammas::scaled_gamma(wide(n) + 1);
  return gammas::hurwitz_anywhere(n + 1, x, factor);
}

}  // namespace ga::special
