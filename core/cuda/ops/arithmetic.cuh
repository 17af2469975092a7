// Operations that need only additions, products and selections. Integers wrap around.
#pragma once

#include "types.cuh"

namespace ga::op {

template <class T>
GA_INLINE T add(T a, T b) {
  if constexpr (is_bool<T>) return a | b;
  else if constexpr (is_integer<T>) return (T)((Wrapping<T>)a + (Wrapping<T>)b);
  else return cast<T>(widen(a) + widen(b));
}

template <class T>
GA_INLINE T subtract(T a, T b) {
  if constexpr (is_integer<T>) return (T)((Wrapping<T>)a - (Wrapping<T>)b);
  else return cast<T>(widen(a) - widen(b));
}

template <class T>
GA_INLINE T multiply(T a, T b) {
  if constexpr (is_bool<T>) return a & b;
  else if constexpr (is_integer<T>) return (T)((Wrapping<T>)a * (Wrapping<T>)b);
  else return cast<T>(widen(a) * widen(b));
}

template <class T>
GA_INLINE T negative(T a) {
  if constexpr (is_integer<T>) return (T)(0 - (Wrapping<T>)a);
  else return -a;
}

template <class T>
GA_INLINE T conjugate(T a) {
  if constexpr (is_complex<T>) return {a.re, -a.im};
  else return a;
}

template <class T>
GA_INLINE bool is_negative(T a) {
  if constexpr (is_bool<T> || is_unsigned<T>) return false;
  else return a < 0;
}

// |a| of an integer, in a type that can hold it for the lowest value too.
template <class T>
GA_INLINE Wrapping<T> magnitude(T a) {
  return is_negative(a) ? 0 - (Wrapping<T>)a : (Wrapping<T>)a;
}

template <class T>
GA_INLINE T degrees(T a) {
  return a * ((T)180 / (T)3.141592653589793);
}

template <class T>
GA_INLINE T radians(T a) {
  return a * ((T)3.141592653589793 / (T)180);
}

}  // namespace ga::op
