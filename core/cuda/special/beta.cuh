// Quotients of gamma functions: the beta function, rising factorials and binomial coefficients.
#pragma once

#include "special/gamma.cuh"

namespace ga::special::gammas {

// Up to this many factors are multiplied out, which covers every binomial coefficient below 2^53.
inline constexpr f64 most_factors = 32;

// gammaln(x + d) - gammaln(x), where both arguments are at least stirling_from. The error is in
// proportion to d, since the series is differenced term by term.
GA_NOINLINE Wide stirling_difference(Wide x, Wide d) {
  const Wide y = x + d, step = d / x;
  const f64 u = 1 / x.high, v = 1 / y.high;
  f64 slope = 0, quotient = 1, power = v * (u + v);  // quotient = (u^n - v^n) / (u - v)
  for (int k = 0; k < 11; ++k) {
    slope = fma(stirling_series[k], quotient, slope);
    quotient = fma(quotient, u * u, power);
    power *= v * v;
  }
  // The step may underflow while its product with x still counts.
  const Wide rise = fabs(step.high) < 1e-200 ? d - step * 0.5 : (x - 0.5) * wide_log1p(step);
  return rise + d * (wide_log(y) - 1) - d.high * u * v * slope;
}

// gamma(x + d) / gamma(x), where neither has a pole.
GA_NOINLINE Scaled gamma_ratio(Wide x, Wide d) {
  const Wide y = x + d;
  if (x.high >= stirling_from && y.high >= stirling_from) return {1, stirling_difference(x, d)};
  if (x.high <= -stirling_from && y.high <= -stirling_from) {
    return {wide_sin_pi(x) / wide_sin_pi(y), -stirling_difference(wide(1) - x, -d)};
  }
  return scaled_gamma(y) / scaled_gamma(x);
}

// The beta function where it has neither a pole nor a zero.
GA_DEVICE Scaled regular_beta(f64 a, f64 b) {
  const bool ordered = fabs(a) >= fabs(b);
  const Wide larger = wide(ordered ? a : b), smaller = wide(ordered ? b : a);
  const Scaled beta = scaled_gamma(smaller) / gamma_ratio(larger, smaller);
  // Both logarithms overflow before their difference does.
  if (!isnan(beta.exponent.high)) return beta;
  return {1, -(smaller * wide_log1p(larger / smaller) + larger * wide_log1p(smaller / larger))};
}

GA_NOINLINE Scaled scaled_beta(f64 a, f64 b) {
  const f64 infinity = FloatTraits<f64>::infinity();
  if (isnan(a) || isnan(b)) return {a + b, {0, 0}};
  if (is_pole(a) || is_pole(b)) {
    // The pole of gamma(a + b) can cancel one of the others.
    const f64 pole = is_pole(a) ? a : b, n = is_pole(a) ? b : a;
    if (isinf(pole) || n <= 0 || n != floor(n) || pole + n > 0) return {infinity, {0, 0}};
    return Scaled{cos_pi(n), {0, 0}} * regular_beta(1 - pole - n, n);
  }
  if (isinf(a) || isinf(b)) {
    const f64 other = isinf(a) ? b : a;
    return {a == b ? a - b : other > 0 ? 0 : gammasgn(other) * infinity, {0, 0}};
  }
  if (is_pole(wide(a) + b)) return {0 * gammasgn(a) * gammasgn(b), {0, 0}};
  return regular_beta(a, b);
}

}  // namespace ga::special::gammas

namespace ga::special {

GA_DEVICE f64 beta(f64 a, f64 b) { return gammas::scaled_beta(a, b).value(); }
GA_DEVICE f64 betaln(f64 a, f64 b) { return gammas::scaled_beta(a, b).log_magnitude().high; }

// gamma(x + m) / gamma(x).
GA_NOINLINE f64 poch(f64 x, f64 m) {
  using namespace gammas;
  const f64 infinity = FloatTraits<f64>::infinity();
  if (m == 0) return 1;
  if (isnan(x) || isnan(m)) return x + m;
  const Wide y = wide(x) + m;
  if (isfinite(x) && is_pole(x) && !(m == floor(m) && y.high <= 0 && isfinite(m))) return 0;
  if (m == floor(m) && fabs(m) <= most_factors) {
    Wide product = wide(1);
    for (f64 k = 0; k < fabs(m); ++k) product = product * (wide(x) + (m > 0 ? k : -1 - k));
    if (product.high == 0) return m > 0 ? 0 : infinity;
    if (m > 0) return product.high;
    if (isfinite(product.high) || isinf(x)) return (wide(1) / product).high;
  }
  if (x == -infinity || m == -infinity || (isinf(x) && isinf(m))) return FloatTraits<f64>::nan();
  if (isinf(x)) return m > 0 ? x : 0;
  if (isinf(y.high)) return gammasgn(x) * infinity;
  if (is_pole(x)) return cos_pi(m) * gamma_ratio(wide(1) - y, wide(m)).value();
  return is_pole(y) ? infinity : gamma_ratio(wide(x), wide(m)).value();
}

// gamma(n + 1) / (gamma(k + 1) gamma(n - k + 1)).
GA_NOINLINE f64 binom(f64 n, f64 k) {
  using namespace gammas;
  if (isnan(n) || isnan(k) || (n < 0 && n == floor(n))) return FloatTraits<f64>::nan();
  if (is_pole(k + 1) && k <= -1) return 0;
  if (isinf(k)) return FloatTraits<f64>::nan();
  if (isinf(n)) return k == 0 ? 1 : k > 0 ? n : k > -1 ? 0 : 0 * gammasgn(k + 1);
  const Wide rest = wide(n) - k;
  if (is_pole(rest + 1)) return 0;
  if (rest.low == 0 && fabs(rest.high) < fabs(k) && (k != floor(k) || n == floor(n))) k = rest.high;
  if (k == floor(k) && k <= most_factors) {
    Wide product = wide(1);
    for (f64 i = 0; i < k; ++i) product = product * ((wide(n) - i) / (i + 1));
    return product.high;
  }
  // The two largest arguments are paired, since their logarithms nearly cancel.
  const Wide above = wide(n) + 1;
  if (fabs(k) <= fabs(n) || fabs(k) < stirling_from) {
    const Scaled quotient = gamma_ratio(above - k, wide(k)) / scaled_gamma(wide(k) + 1);
    // Where both logarithms overflow, so does the result.
    return isnan(quotient.exponent.high) ? FloatTraits<f64>::infinity() : quotient.value();
  }
  const Wide start = k > 0 ? wide(k) - n : wide(-k);
  const Scaled sine = {wide_sin_pi(start) / pi<f64>, {0, 0}};
  return (sine * scaled_gamma(above) / gamma_ratio(start, above)).value();
}

}  // namespace ga::special
