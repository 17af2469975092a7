// A number as a size and a direction.
#pragma once

#include "math/roots.cuh"
#include "ops/arithmetic.cuh"

namespace ga {

template <class T>
GA_NOINLINE Complex<T> complex_sign(Complex<T> z) {
  using F = FloatTraits<T>;
  if (isinf(z.re) && isinf(z.im)) return {F::nan(), F::nan()};
  if (isinf(z.re)) return {copysign((T)1, z.re), 0};
  if (isinf(z.im)) return {0, copysign((T)1, z.im)};
  if (z.re == 0 && z.im == 0) return {0, 0};
  // The magnitude must neither overflow nor lose digits as a subnormal.
  const T rough = fabs(z.re) + fabs(z.im);
  const T scale = rough > F::max() ? (T)0.5 : rough < F::min_normal() ? 1 / F::epsilon() : 1;
  const T size = hypot(z.re * scale, z.im * scale);
  return {z.re * scale / size, z.im * scale / size};
}

}  // namespace ga

namespace ga::op {

template <class T>
GA_INLINE Real<T> absolute(T a) {
  if constexpr (is_complex<T>) return ga::hypot(a.re, a.im);
  else if constexpr (is_float<T>) return ga::fabs(a);
  else return (T)magnitude(a);
}

template <class T>
GA_INLINE T sign(T a) {
  if constexpr (is_complex<T>) return complex_sign(a);
  else return a > 0 ? (T)1 : is_negative(a) ? (T)-1 : a == 0 ? (T)0 : a;
}

}  // namespace ga::op
