// The logistic function, its logarithm and its inverse.
#pragma once

#include "math/exponential.cuh"
#include "math/logarithm.cuh"

namespace ga::special {

template <class T>
GA_INLINE T expit(T x) {
  const T small = exp(-fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

template <class T>
GA_INLINE T log_expit(T x) {
  return elementary::at_most(x, T(-0.0)) - log1p(exp(-fabs(x)));
}

// log1p((1 - 2q) / q) of the lesser of p and 1 - p, which keeps its digits near 1/2 too.
template <class T>
GA_INLINE T logit(T p) {
  const T q = p > T(0.5) ? 1 - p : p;
  if (q < FloatTraits<T>::min_normal()) return p > T(0.5) ? -log(q) : log(q);
  return copysign(log1p(fma(T(-2), q, T(1)) / q), p - T(0.5));
}

}  // namespace ga::special
