// The modified Bessel function I0.
#pragma once

#include "math/bessel_coefficients.cuh"
#include "math/exponential.cuh"

namespace ga {

template <class T>
GA_DEVICE IfFloat<T> i0(T x) {
  using namespace elementary;
  using C = BesselCoefficients<T>;
  x = at_most(fabs(x), exp_limit<T>);
  if (x <= C::i0_split) return fma(x * x, C::i0_near(x * x), T(1));
  // e^x overflows before I0 does, so its power of two is applied last.
  const Octaves<T> r = split_octaves(x);
  const T growth = horner(r.sum, T(1), T(1), Coefficients<T>::exp(r.sum));
  return scale(growth * C::i0_far(1 / x) / sqrt(x), r.n);
}

}  // namespace ga
