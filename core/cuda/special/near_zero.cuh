// Differences from 1 that keep their digits, and the Box-Cox transformations, which are such.
#pragma once

#include "math/power.cuh"
#include "ops/complex_exponential.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special {

template <class T>
GA_INLINE T cosm1(T x) {
  const T sine = sin(x / 2);
  return 0 - 2 * sine * sine;
}

GA_DEVICE f64 exprel(f64 x) {
  if (x > 700) return isinf(x) ? x : split_exp(x).times(1 / x);
  return x == 0 ? 1 : expm1(x) / x;
}

// Unlike NumPy's, the complex form has the special values of exp, and overflows no sooner.
template <class T>
GA_INLINE T exp_minus_one(T x) {
  if constexpr (is_complex<T>) {
    const c128 z = to_double(x);
    if (isnan(z.re)) return cast<T>(not_a_number<c128>());
    return cast<T>(fabs(z.re) < 1 ? complex_expm1(z) : complex_exp(z) - 1.0);
  } else {
    return expm1(x);
  }
}

template <class T>
GA_INLINE T log_one_plus(T x) {
  if constexpr (is_complex<T>) return cast<T>(log1p_of(to_double(x)));
  else return log1p(x);
}

namespace power_transform {

using Logarithm = elementary::Twofold<f64>;

GA_INLINE Logarithm logarithm_of(f64 x) {
  return x > 0 && isfinite(x) ? elementary::log_wide(x) : Logarithm{log(x), 0};
}

// log(1 + x), where 1 + x is rounded and what that loses is added back.
GA_INLINE Logarithm logarithm_after_one(f64 x) {
  if (!(fabs(x) > 0x1p-30 && x > -1 && isfinite(x))) return {log1p(x), 0};
  const Logarithm sum = x > 1 ? elementary::ordered_sum(x, 1.0) : elementary::ordered_sum(1.0, x);
  const Logarithm rough = elementary::log_wide(sum.high);
  return elementary::ordered_sum(rough.high, rough.low + sum.low / sum.high);
}

// expm1(power * logarithm) / divisor. The exponent keeps extra digits, as it does in pow.
GA_NOINLINE f64 growth(Logarithm logarithm, f64 power, f64 divisor) {
  const f64 exponent = power * logarithm.high;
  if (!(fabs(exponent) < 2000)) return expm1(exponent) / divisor;
  const f64 lost = fma(power, logarithm.low, fma(power, logarithm.high, -exponent));
  if (exponent > 700) return split_exp(exponent).times((1 + lost) / divisor);
  const f64 rough = expm1(exponent);
  return fma(rough + 1, lost, rough) / divisor;
}

GA_INLINE f64 forward(Logarithm logarithm, f64 lambda) {
  const bool flat = lambda == 0 || fabs(lambda * logarithm.high) < 0x1p-60;
  return flat ? logarithm.high : growth(logarithm, lambda, lambda);
}

// log(1 + lambda y) / lambda.
GA_NOINLINE f64 inverse_logarithm(f64 y, f64 lambda) {
  const f64 product = lambda * y;
  if (lambda == 0 || fabs(product) < 0x1p-60) return y;
  if (product == highest<f64>()) return (log(fabs(lambda)) + log(fabs(y))) / lambda;
  return (product < -0.5 ? log(fma(lambda, y, 1.0)) : log1p(product)) / lambda;
}

}  // namespace power_transform

GA_INLINE f64 boxcox(f64 x, f64 lambda) {
  return power_transform::forward(power_transform::logarithm_of(x), lambda);
}

GA_INLINE f64 boxcox1p(f64 x, f64 lambda) {
  return power_transform::forward(power_transform::logarithm_after_one(x), lambda);
}

GA_NOINLINE f64 powm1(f64 x, f64 y) {
  if (y == 0 || x == 1) return 0;
  if (x < 0 && !(y == trunc(y) && isfinite(y))) return not_a_number<f64>();
  // Away from 1 nothing cancels, and pow is exact where the power can be represented.
  const f64 power = pow(x, y);
  if (!(power > 0.5 && power < 2)) return power - 1;
  return power_transform::growth(power_transform::logarithm_of(fabs(x)), y, 1);
}

}  // namespace ga::special
