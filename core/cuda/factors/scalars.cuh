// The arithmetic of elimination, spelled alike for real and complex elements.
#pragma once

#include "math/float_traits.cuh"
#include "types/traits.cuh"

namespace ga {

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

// One over a value, of which a power of two is kept apart if the whole would overflow.
template <class T>
struct Reciprocal {
  using R = Real<T>;
  using F = FloatTraits<R>;
  R apart;
  T rest;

  GA_INLINE explicit Reciprocal(T value)
      : apart(taxicab(value) < F::min_normal() ? F::power_of_two(F::digits) : 1) {
    if constexpr (is_complex<T>) {
      // Smith's method.
      const bool flat = fabs(value.re) >= fabs(value.im);
      const R larger = apart * (flat ? value.re : value.im);
      const R other = apart * (flat ? value.im : value.re);
      const R ratio = other / larger, scale = 1 / (larger + other * ratio);
      rest = {flat ? scale : ratio * scale, flat ? -ratio * scale : -scale};
    } else {
      rest = 1 / (apart * value);
    }
  }

  GA_INLINE T times(T value) const { return scaled(apart, value) * rest; }
};

}  // namespace ga
