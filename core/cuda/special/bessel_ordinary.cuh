// The Bessel functions J and Y of orders 0 and 1: series up to 4, a modulus and a phase beyond.
#pragma once

#include "math/logarithm.cuh"
#include "math/trigonometric.cuh"
#include "special/cylinder_coefficients.cuh"

namespace ga::special::cylinder {

// J if `cosine`, and otherwise Y. The phase is corrected after x is reduced modulo pi / 2, so
// that no digits are lost to a large x.
template <int Order, class T>
GA_INLINE T wave(T x, bool cosine) {
  using namespace elementary;
  using C = Coefficients<T>;
  const T inverse = 1 / x, t = inverse * inverse;
  const T shift = inverse * (Order == 0 ? phase0(t) : phase1(t));
  const Quadrants<T> r = split_quadrants(x);
  const bool below = r.high + shift < 0;
  const T half = below ? T(0.5) : T(-0.5);
  const T angle = fma(half, C::half_pi_high, r.high) + (shift + fma(half, C::half_pi_low, r.low));
  const T modulus = (Order == 0 ? modulus0(t) : modulus1(t)) / sqrt(x);
  return modulus * sin_in_quadrant(angle, r.count - below - Order + cosine);
}

template <int Order, class T>
GA_INLINE T j_series(T x) {
  const T t = x * x;
  return Order == 0 ? fma(t, j0_near(t), T(1)) : x * fma(t, j1_near(t), T(0.5));
}

}  // namespace ga::special::cylinder

namespace ga::special {

template <int Order, class T>
GA_DEVICE T bessel_j(T x) {
  const T size = fabs(x);
  const T j = size <= 4 ? cylinder::j_series<Order>(size) : cylinder::wave<Order>(size, true);
  return Order == 0 ? j : elementary::times_sign(j, x);
}

template <int Order, class T>
GA_DEVICE T bessel_y(T x) {
  using namespace cylinder;
  if (x > 4) return wave<Order>(x, false);
  if (x == 0) return -FloatTraits<T>::infinity();
  constexpr T weight = T(2 / pi<f64>);
  const T rest = Order == 0 ? y0_near(x * x) : fma(x, y1_near(x * x), -weight / x);
  return fma(weight * log(x), j_series<Order>(x), rest);
}

}  // namespace ga::special
