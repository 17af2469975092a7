// Rounding to whole numbers, which leaves integers and booleans as they are.
#pragma once

#include "types.cuh"

namespace ga::op {

template <class T>
GA_INLINE T floor(T a) {
  if constexpr (is_float<T>) return ga::floor(a);
  else return a;
}

template <class T>
GA_INLINE T ceil(T a) {
  if constexpr (is_float<T>) return ga::ceil(a);
  else return a;
}

template <class T>
GA_INLINE T trunc(T a) {
  if constexpr (is_float<T>) return ga::trunc(a);
  else return a;
}

template <class T>
GA_INLINE T rint(T a) {
  if constexpr (is_complex<T>) return {ga::rint(a.re), ga::rint(a.im)};
  else return ga::rint(a);
}

template <class T>
GA_INLINE Pair<T, T> modf(T a) {
  const T whole = ga::trunc(a);
  // The test keeps an infinity from giving inf - inf.
  return {ga::copysign(a == whole ? (T)0 : a - whole, a), whole};
}

}  // namespace ga::op
