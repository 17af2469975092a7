// Operations on the bits of integers and booleans.
#pragma once

#include "ops/arithmetic.cuh"

namespace ga::op {

template <class T>
GA_INLINE T invert(T a) {
  if constexpr (is_bool<T>) return !a;
  else return (T)~a;
}

// A negative count becomes a huge one, so it too shifts everything out.
template <class T>
GA_INLINE bool shifts_out(T count) {
  return (Wrapping<T>)count >= 8 * sizeof(T);
}

template <class T>
GA_INLINE T left_shift(T a, T count) {
  return shifts_out(count) ? (T)0 : (T)((Wrapping<T>)a << count);
}

template <class T>
GA_INLINE T right_shift(T a, T count) {
  return shifts_out(count) ? (T)(is_negative(a) ? -1 : 0) : (T)(a >> count);
}

template <class T>
GA_INLINE u8 bitwise_count(T a) {
  return (u8)count_ones(magnitude(a));
}

}  // namespace ga::op
