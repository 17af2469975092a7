// The error function of a real number, its complements, and the normal distribution.
#pragma once

#include "math/exponential.cuh"
#include "math/logarithm.cuh"
#include "special/error_coefficients.cuh"

namespace ga::special::errors {

using namespace elementary;

template <class T> inline constexpr T root_half = sqrt2<T> / 2;

// exp(factor x^2), where the factor is a power of two, without the error of rounding x^2.
template <class T>
GA_INLINE T exp_of_square(T x, T factor) {
  x = at_most(fabs(x), T(64));
  const Twofold<T> square = exact_product(x * factor, x);
  const T value = exp(square.high);
  return isinf(value) ? value : fma(value, square.low, value);
}

// 0.5 / erfcx(x) for x >= 0. It is nearly linear, and halved so that it cannot overflow.
template <class T>
GA_INLINE T erfcx_divisor(T x) {
  using C = ErrorCoefficients<T>;
  return fma(x, C::erfcx(1 - 2 * C::erfcx_pivot / (x + C::erfcx_pivot)), T(0.5));
}

// ndtr(-|x|).
template <class T>
GA_INLINE T normal_tail(T x) {
  return exp_of_square(x, T(-0.5)) / (4 * erfcx_divisor(fabs(x) * root_half<T>));
}

}  // namespace ga::special::errors

namespace ga::special {

template <class T>
GA_DEVICE IfFloat<T> erf(T x) {
  using namespace errors;
  using C = ErrorCoefficients<T>;
  if (fabs(x) < 1) return fma(x, C::erf_near(x * x), x);
  constexpr T saturated = is_same<T, f32> ? 4 : 6;
  return copysign(1 - exp_within_limit(C::erf_far(at_most(fabs(x), saturated) - 1)), x);
}

template <class T>
GA_DEVICE IfFloat<T> erfc(T x) {
  using namespace errors;
  const T tail = exp_of_square(x, T(-1)) / (2 * erfcx_divisor(fabs(x)));
  return x < 0 ? 2 - tail : tail;
}

template <class T>
GA_DEVICE IfFloat<T> erfcx(T x) {
  using namespace errors;
  const T right = T(0.5) / erfcx_divisor(fabs(x));
  return x < 0 ? 2 * exp_of_square(x, T(1)) - right : right;
}

template <class T>
GA_DEVICE IfFloat<T> ndtr(T x) {
  const T tail = errors::normal_tail(x);
  return x > 0 ? 1 - tail : tail;
}

template <class T>
GA_DEVICE IfFloat<T> log_ndtr(T x) {
  using namespace errors;
  const T divisor = 4 * erfcx_divisor(fabs(x) * root_half<T>);
  if (x > 0) return log1p(-exp_of_square(x, T(-0.5)) / divisor);
  return fma(x * T(-0.5), x, -log(divisor));
}

}  // namespace ga::special
