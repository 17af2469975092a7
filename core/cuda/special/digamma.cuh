// The logarithmic derivative of the gamma function of a real number.
#pragma once

#include "special/gamma.cuh"

namespace ga::special::gammas {

// For x >= 0.
template <class T>
GA_INLINE T digamma_right(T x) {
  using C = GammaCoefficients<T>;
  if (!(x < T(stirling_from))) {
    const T r = 1 / x;
    return log(x) - r * fma(r, C::digamma_far(r * r), T(0.5));
  }
  // The recurrence leads to 1 + t in [1, 2]. Its terms are summed as one fraction.
  const bool small = x < 1;
  T t = small ? x : x - 1, above = small ? -1 : 0, below = small ? x : 1;
  for (; t > 1; t -= 1) {
    above = fma(above, t, below);
    below *= t;
  }
  const T from_root = (t - C::positive_root) - C::positive_root_low;
  return from_root * C::digamma_positive(t - T(0.5)) / (1 + t) + above / below;
}

// For x < 0.
GA_NOINLINE f64 digamma_left(f64 x) {
  using C = GammaCoefficients<f64>;
  if (is_pole(x)) return FloatTraits<f64>::nan();
  if (x < -1) return digamma_right(1 - x) - pi<f64> * cos_pi(x) / sin_pi(x);
  const f64 from_root = (x - C::negative_root) - C::negative_root_low;
  return from_root * C::digamma_negative(x + 0.5) / fma(x, x, x);
}

}  // namespace ga::special::gammas

namespace ga::special {

template <class T>
GA_DEVICE IfFloat<T> digamma(T x) {
  return x < 0 ? T(gammas::digamma_left(x)) : gammas::digamma_right(x);
}

}  // namespace ga::special
