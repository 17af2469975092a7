// Exponentials of real and complex numbers.
#pragma once

#include "ops/complex_exponential.cuh"

namespace ga::op {

template <class T>
GA_INLINE T exp(T a) {
  if constexpr (is_complex<T>) return complex_exp(a);
  else return ga::exp(a);
}

template <class T>
GA_INLINE T exp2(T a) {
  if constexpr (is_complex<T>) return complex_exp(T{a.re * ln2<Real<T>>, a.im * ln2<Real<T>>});
  else return ga::exp2(a);
}

template <class T>
GA_INLINE T expm1(T a) {
  if constexpr (is_complex<T>) return complex_expm1(a);
  else return ga::expm1(a);
}

}  // namespace ga::op
