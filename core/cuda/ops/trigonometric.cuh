// Circular and hyperbolic functions. For a complex argument the first are the second, turned by a
// right angle: sin z = -i sinh(iz), cos z = cosh(iz) and tan z = -i tanh(iz).
#pragma once

#include "ops/complex_exponential.cuh"

namespace ga::op {

template <class T>
GA_INLINE Complex<T> times_i(Complex<T> a) {
  return {-a.im, a.re};
}

template <class T>
GA_INLINE T sinh(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_sinh_or_cosh(cast<c128>(a), true));
  else return ga::sinh(a);
}

template <class T>
GA_INLINE T cosh(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_sinh_or_cosh(cast<c128>(a), false));
  else return ga::cosh(a);
}

template <class T>
GA_INLINE T tanh(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_tanh(cast<c128>(a)));
  else return ga::tanh(a);
}

template <class T>
GA_INLINE T sin(T a) {
  if constexpr (is_complex<T>) return -times_i(op::sinh(times_i(a)));
  else return ga::sin(a);
}

template <class T>
GA_INLINE T cos(T a) {
  if constexpr (is_complex<T>) return op::cosh(times_i(a));
  else return ga::cos(a);
}

template <class T>
GA_INLINE T tan(T a) {
  if constexpr (is_complex<T>) return -times_i(op::tanh(times_i(a)));
  else return ga::tan(a);
}

}  // namespace ga::op
