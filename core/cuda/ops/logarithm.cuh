// Logarithms of real and complex numbers.
#pragma once

#include "math/exponential.cuh"
#include "ops/complex_logarithm.cuh"

namespace ga::op {

template <class T>
GA_INLINE T scaled_log(T a, f64 scale) {
  const c128 natural = complex_log(cast<c128>(a), false);
  return cast<T>(c128{natural.re * scale, natural.im * scale});
}

template <class T>
GA_INLINE T log(T a) {
  if constexpr (is_complex<T>) return scaled_log(a, 1);
  else return ga::log(a);
}

template <class T>
GA_INLINE T log2(T a) {
  if constexpr (is_complex<T>) return scaled_log(a, log2e<f64>);
  else return ga::log2(a);
}

template <class T>
GA_INLINE T log10(T a) {
  if constexpr (is_complex<T>) return scaled_log(a, log10e<f64>);
  else return ga::log10(a);
}

template <class T>
GA_INLINE T log1p(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_log(cast<c128>(a), true));
  else return ga::log1p(a);
}

// Equal arguments are set apart because the difference of two infinities is NaN.
template <class T>
GA_INLINE T logaddexp(T a, T b) {
  if (a == b) return a + ln2<T>;
  return (a > b ? a : b) + ga::log1p(ga::exp(-ga::fabs(a - b)));
}

template <class T>
GA_INLINE T logaddexp2(T a, T b) {
  if (a == b) return a + 1;
  return (a > b ? a : b) + log2e<T> * ga::log1p(ga::exp2(-ga::fabs(a - b)));
}

}  // namespace ga::op
