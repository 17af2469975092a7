// The modified Bessel functions I and K of orders 0 and 1, plain and without their exponential.
#pragma once

#include "math/bessel.cuh"
#include "math/logarithm.cuh"
#include "special/cylinder_coefficients.cuh"

namespace ga::special::cylinder {

// For x up to 8.
template <int Order, class T>
GA_INLINE T i_series(T x) {
  const T t = x * x;
  if constexpr (Order == 0) return fma(t, elementary::BesselCoefficients<T>::i0_near(t), T(1));
  else return x * fma(t, i1_near(t), T(0.5));
}

// exp(-x) I(x), from 8.
template <int Order, class T>
GA_INLINE T i_decayed(T x) {
  return (Order == 0 ? elementary::BesselCoefficients<T>::i0_far(1 / x) : i1_far(1 / x)) / sqrt(x);
}

// For x up to 1.
template <int Order, class T>
GA_INLINE T k_series(T x) {
  if (x == 0) return FloatTraits<T>::infinity();
  if constexpr (Order == 0) return fma(-log(x), i_series<0>(x), k0_near(x * x));
  else return 1 / x + fma(log(x), i_series<1>(x), x * k1_near(x * x));
}

// exp(x) K(x), from 1.
template <int Order, class T>
GA_INLINE T k_grown(T x) {
  return (Order == 0 ? k0_far(1 / x) : k1_far(1 / x)) / sqrt(x);
}

}  // namespace ga::special::cylinder

namespace ga::special {

template <class T>
GA_DEVICE T bessel_i1(T x) {
  using namespace elementary;
  const T size = at_most(fabs(x), exp_limit<T>);
  if (size <= 8) return cylinder::i_series<1>(x);
  // e^x overflows before I1 does, so its power of two is applied last.
  const Octaves<T> r = split_octaves(size);
  const T growth = horner(r.sum, T(1), T(1), Coefficients<T>::exp(r.sum));
  return copysign(scale(growth * cylinder::i_decayed<1>(size), r.n), x);
}

template <int Order, class T>
GA_DEVICE T bessel_i_scaled(T x) {
  using namespace cylinder;
  const T size = fabs(x);
  const T scaled = size <= 8 ? i_series<Order>(size) * exp(-size) : i_decayed<Order>(size);
  return Order == 0 ? scaled : copysign(scaled, x);
}

template <int Order, class T>
GA_DEVICE T bessel_k(T x) {
  return x <= 1 ? cylinder::k_series<Order>(x) : cylinder::k_grown<Order>(x) * exp(-x);
}

template <int Order, class T>
GA_DEVICE T bessel_k_scaled(T x) {
  return x <= 1 ? cylinder::k_series<Order>(x) * exp(x) : cylinder::k_grown<Order>(x);
}

}  // namespace ga::special
