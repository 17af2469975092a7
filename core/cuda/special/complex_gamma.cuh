// The gamma and digamma functions of a complex number.
#pragma once

#include "ops/complex_exponential.cuh"
#include "special/digamma.cuh"
#include "special/wide_complex.cuh"

namespace ga::special::gammas {

GA_NOINLINE c128 inverse(c128 z) { return 1.0 / z; }
GA_INLINE f64 squared_size(c128 z) { return z.re * z.re + z.im * z.im; }
GA_INLINE bool is_regular(c128 z) {
  return isfinite(z.re) && isfinite(z.im) && !(z.im == 0 && is_pole(z.re));
}

GA_NOINLINE c128 power_series(const f64* coefficients, int count, c128 z) {
  c128 sum = {0, 0};
  while (count-- > 0) sum = sum * z + coefficients[count];
  return sum;
}

// 1 - exp(2 pi i z) for Im z >= 0.
GA_NOINLINE c128 one_less_turn(c128 z) {
  const f64 depth = -2 * pi<f64> * z.im, sine = sin_pi(z.re), twice = 2 * exp(depth) * sine;
  return {fma(twice, sine, -expm1(depth)), -twice * cos_pi(z.re)};
}

// For Re z >= 0 and Im z >= 0.
GA_NOINLINE c128 log_gamma_quadrant(c128 z) {
  // The recurrence leads to the Taylor series about 2, or to Stirling's.
  const f64 n = rint(z.re);
  const c128 t = z - n;
  c128 product = {1, 0};
  if (n < stirling_from && squared_size(t) < 0.64) {
    for (f64 k = at_most(n, 2.0); k < at_least(n, 2.0); ++k) product = product * (t + k);
    const c128 logarithm = log_of(product);
    return t * power_series(log_gamma_series, 40, t) + (n < 2 ? -logarithm : logarithm);
  }
  f64 turns = 0;
  for (; squared_size(z) < stirling_from * stirling_from; z.re += 1) {
    const c128 next = product * z;
    turns += product.im >= 0 && next.im < 0;
    product = next;
  }
  const c128 r = inverse(z), skipped = log_of(product);
  const c128 rest = r * power_series(stirling_series, 12, r * r);
  return (z - 0.5) * (log_of(z) - 1.0) - c128{skipped.re, fma(turns, 2 * pi<f64>, skipped.im)} +
         (rest + (GammaCoefficients<f64>::half_log_two_pi - 0.5));
}

// digamma(x + step) - digamma(x) for x > -1, with an error in proportion to the step.
GA_NOINLINE c128 digamma_difference(f64 x, c128 step) {
  c128 slope = {0, 0};
  for (; x < stirling_from + 1; x += 1) slope = slope + inverse((step + x) * x);
  const f64 u = 1 / x;
  const c128 v = inverse(step + x);
  c128 series = {0.5, 0}, quotient = v + u, power = v * v * quotient;
  for (int k = 0; k < 11; ++k) {  // quotient = (u^n - v^n) / (u - v), n = 2k + 2
    series = series + quotient * ((2 * k + 1) * stirling_series[k]);
    quotient = quotient * (u * u) + power;
    power = power * v * v;
  }
  return step * (slope + v * series * u) + log1p_of(step * u);
}

// For Re z >= -1.
GA_NOINLINE c128 digamma_half_plane(c128 z) {
  using C = GammaCoefficients<f64>;
  const bool left = z.re < 0;
  const c128 step = left ? z - C::negative_root - C::negative_root_low
                         : z - 1.0 - C::positive_root - C::positive_root_low;
  if (squared_size(step) < (left ? 0.16 : 1)) {
    return digamma_difference(left ? C::negative_root : 1 + C::positive_root, step);
  }
  c128 sum = {0, 0};
  for (; squared_size(z) < 100; z.re += 1) sum = sum + inverse(z);
  const c128 r = inverse(z), square = r * r;
  c128 series = {0, 0};
  for (int k = 9; k >= 0; --k) series = (series + (2 * k + 1) * stirling_series[k]) * square;
  return log_of(z) - (r * 0.5 + series) - sum;
}

}  // namespace ga::special::gammas

namespace ga::special {

// The branch that is real on the positive axis and is cut along the negative one.
GA_NOINLINE c128 loggamma(c128 z) {
  using namespace gammas;
  if (!is_regular(z)) return not_a_number<c128>();
  const f64 x = z.re, y = fabs(z.im);
  c128 value = log_gamma_quadrant({x < 0 ? 1 - x : x, y});
  if (x < 0) {
    // The reflection formula, with the logarithm of the sine that is analytic above the axis.
    const c128 sine = log_of(one_less_turn({x, y}));
    value = {fma(-pi<f64>, y, 2 * GammaCoefficients<f64>::half_log_two_pi) - sine.re - value.re,
             y == 0 ? pi<f64> * floor(x) : fma(pi<f64>, x - 0.5, value.im - sine.im)};
  }
  return signbit(z.im) ? conjugate(value) : value;
}

GA_DEVICE c128 gamma(c128 z) {
  if (!gammas::is_regular(z)) return not_a_number<c128>();
  return z.im == 0 ? c128{gamma(z.re), z.im} : complex_exp(loggamma(z));
}

GA_DEVICE c128 rgamma(c128 z) {
  if (z.im == 0 && isfinite(z.re)) return {rgamma(z.re), -z.im};
  return gammas::is_regular(z) ? complex_exp(-loggamma(z)) : not_a_number<c128>();
}

GA_NOINLINE c128 digamma(c128 z) {
  using namespace gammas;
  if (z.im == 0) return is_pole(z.re) ? not_a_number<c128>() : c128{digamma(z.re), z.im};
  if (!is_regular(z)) return log_of(z);
  if (z.re >= -1) return digamma_half_plane(z);
  // The reflection formula. The cotangent has reached its limit by a height of 40.
  const f64 height = at_least(at_most(pi<f64> * z.im, 40.0), -40.0), rise = sinh(height);
  const f64 sine = sin_pi(z.re), cosine = cos_pi(z.re), stretch = cosh(height);
  const c128 cotangent = c128{cosine * stretch, -sine * rise} / c128{sine * stretch, cosine * rise};
  return digamma_half_plane(1.0 - z) - cotangent * pi<f64>;
}

}  // namespace ga::special
