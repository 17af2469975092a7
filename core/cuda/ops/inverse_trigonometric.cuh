// Inverse circular and hyperbolic functions. For a complex argument, swapping the parts before and
// after turns asin into asinh and atanh into atan.
#pragma once

#include "ops/complex_inverse.cuh"

namespace ga::op {

template <class T>
GA_INLINE Complex<T> swap_parts(Complex<T> a) {
  return {a.im, a.re};
}

template <class T>
GA_INLINE T asin(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_asin_or_acos(cast<c128>(a), true));
  else return ga::asin(a);
}

template <class T>
GA_INLINE T acos(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_asin_or_acos(cast<c128>(a), false));
  else return ga::acos(a);
}

template <class T>
GA_INLINE T atanh(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_atanh(cast<c128>(a)));
  else return ga::atanh(a);
}

template <class T>
GA_INLINE T asinh(T a) {
  if constexpr (is_complex<T>) return swap_parts(op::asin(swap_parts(a)));
  else return ga::asinh(a);
}

template <class T>
GA_INLINE T atan(T a) {
  if constexpr (is_complex<T>) return swap_parts(op::atanh(swap_parts(a)));
  else return ga::atan(a);
}

template <class T>
GA_INLINE T acosh(T a) {
  if constexpr (is_complex<T>) {
    const T angle = op::acos(a);
    return {ga::fabs(angle.im), ga::copysign(angle.re, a.im)};
  } else {
    return ga::acosh(a);
  }
}

}  // namespace ga::op
