// sinh, cosh, tanh and their inverses.
#pragma once

#include "math/exponential.cuh"
#include "math/logarithm.cuh"

namespace ga {

// With |x| = n ln 2 + r and u = 4^-n, this is 2^(n-1) ((1 - u) cosh r + (1 + u) sinh r). That needs
// no division, no branch for small x, and does not overflow before the result does.
template <class T>
GA_INLINE IfFloat<T> sinh(T x) {
  using namespace elementary;
  using C = Coefficients<T>;
  const Octaves<T> r = split_octaves(at_most(fabs(x), exp_limit<T>));
  const T u = reciprocal_power_of_two<T>(2 * r.n);
  const T z = r.sum * r.sum;
  const T even = z * C::cosh(z);
  const T odd = fma(r.sum * z, C::sinh(z), r.low);
  const T tail = fma(1 - u, even, (1 + u) * odd);
  return copysign(scale(fma(1 + u, r.high, 1 - u) + tail, r.n - 1), x);
}

// 2^(n-1) (exp(r) + 4^-n exp(-r)).
template <class T>
GA_INLINE IfFloat<T> cosh(T x) {
  using namespace elementary;
  using C = Coefficients<T>;
  const Octaves<T> r = split_octaves(at_most(fabs(x), exp_limit<T>));
  const T u = reciprocal_power_of_two<T>(2 * r.n);
  const T z = r.sum * r.sum;
  const T even = z * C::cosh(z);
  const T odd = fma(r.sum * z, C::sinh(z), r.sum);
  return scale(1 + (u + fma(u, even - odd, even + odd)), r.n - 1);
}

template <class T>
GA_DEVICE IfFloat<T> tanh(T x) {
  using namespace elementary;
  const T a = fabs(x);
  if (a < T(0.625)) {
    const T z = a * a;
    return copysign(fma(a * z, Coefficients<T>::tanh(z), a), x);
  }
  const T growth = exp_within_limit(2 * at_most(a, T(20)));  // tanh(20) rounds to 1.
  return copysign(fma(T(-2), 1 / (growth + 1), T(1)), x);
}

// log1p(a + a^2 / (1 + sqrt(1 + a^2))), or log(2a) well before a^2 overflows.
template <class T>
GA_DEVICE IfFloat<T> asinh(T x) {
  using namespace elementary;
  const T a = fabs(x);
  const bool huge = a > 1 / FloatTraits<T>::epsilon();
  const T rest = huge ? T(-1) : a * a / (1 + sqrt(fma(a, a, T(1))));
  return isfinite(x) ? copysign(log1p_wide(ordered_sum(a, rest), huge), x) : x;
}

// log1p(sqrt(x^2 - 1) + (x - 1)), or log(2x).
template <class T>
GA_DEVICE IfFloat<T> acosh(T x) {
  using namespace elementary;
  const bool huge = x > 1 / FloatTraits<T>::epsilon();
  const Twofold<T> sum = huge ? Twofold<T>{x - 1, 0} : ordered_sum(sqrt(fma(x, x, T(-1))), x - 1);
  return x < 1 ? FloatTraits<T>::nan() : isfinite(x) ? log1p_wide(sum, huge) : x;
}

// log1p(2a / (1 - a)) / 2.
template <class T>
GA_DEVICE IfFloat<T> atanh(T x) {
  using namespace elementary;
  using F = FloatTraits<T>;
  const T a = fabs(x);
  const Twofold<T> gap = ordered_sum(T(1), -a);
  const T reciprocal = 1 / gap.high;
  const T q = 2 * a * reciprocal;
  const T q_low = fma(-q, gap.low, fma(-q, gap.high, 2 * a)) * reciprocal;
  const T result = T(0.5) * log1p_wide(Twofold<T>{q, q_low});
  return copysign(a < 1 ? result : a == 1 ? F::infinity() : F::nan(), x);
}

}  // namespace ga
