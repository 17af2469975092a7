// Arithmetic that is spelled alike for real and complex elements.
#pragma once

#include "types/traits.cuh"

namespace ga {

// NVRTC 13 leaves the imaginary part of `T{x}` unset in a conditional expression.
template <class T>
GA_INLINE T of_real(Real<T> value) {
  if constexpr (is_complex<T>) return {value, 0};
  else return value;
}

template <class T>
GA_INLINE Real<T> real_part(T value) {
  if constexpr (is_complex<T>) return value.re;
  else return value;
}

template <class T>
GA_INLINE T conjugate(T value) {
  if constexpr (is_complex<T>) value.im = -value.im;
  return value;
}

template <class T>
GA_INLINE T scaled(Real<T> by, T value) {
  if constexpr (is_complex<T>) return {by * value.re, by * value.im};
  else return by * value;
}

template <class T>
GA_INLINE Real<T> squared(T value) { return real_part(value * conjugate(value)); }

// Within a factor of sqrt(2) of the modulus, and with no square to overflow or underflow.
template <class T>
GA_INLINE Real<T> taxicab(T value) {
  if constexpr (is_complex<T>) return fabs(value.re) + fabs(value.im);
  else return fabs(value);
}

template <class T>
GA_INLINE T multiply_add(T a, T b, T sum) {
  if constexpr (is_complex<T>) {
    return {fma(a.re, b.re, fma(-a.im, b.im, sum.re)), fma(a.re, b.im, fma(a.im, b.re, sum.im))};
  } else {
    return fma(a, b, sum);
  }
}

}  // namespace ga
