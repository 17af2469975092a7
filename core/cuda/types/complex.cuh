// Complex numbers and their arithmetic, with NumPy's layout and NumPy's order of roundings.
#pragma once

#include "portability.cuh"

namespace ga {

// No constructors, so that it can live in unions and in shared memory.
template <class T>
struct Complex {
  T re, im;
};

using c64 = Complex<f32>;
using c128 = Complex<f64>;

template <class T>
GA_INLINE bool operator==(Complex<T> a, Complex<T> b) {
  return (a.re == b.re) & (a.im == b.im);
}

template <class T>
GA_INLINE bool operator!=(Complex<T> a, Complex<T> b) {
  return !(a == b);
}

template <class T>
GA_INLINE Complex<T> operator-(Complex<T> a) {
  return {-a.re, -a.im};
}

template <class T>
GA_INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
GA_INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T>
GA_INLINE Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Smith's method: dividing through by the larger part of `b` avoids squaring it. Selecting the
// operands keeps both cases on one path, so a warp does not diverge.
template <class T>
GA_INLINE Complex<T> operator/(Complex<T> a, Complex<T> b) {
  const bool flat = fabs(b.re) >= fabs(b.im);
  const T larger = flat ? b.re : b.im;
  const T smaller = flat ? b.im : b.re;
  const T ratio = smaller / larger;
  const T scale = 1 / (larger + smaller * ratio);
  const T re = flat ? a.re + a.im * ratio : a.re * ratio + a.im;
  const T im = flat ? a.im - a.re * ratio : a.im * ratio - a.re;
  if (flat && larger == 0) {
    const T infinity = bit_cast<f32>(0x7f800000u);
    return {a.re * infinity, a.im * infinity};
  }
  return {re * scale, im * scale};
}

}  // namespace ga
