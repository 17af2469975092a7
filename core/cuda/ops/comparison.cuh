// Comparisons, the selections built on them, and tests for special values. Complex numbers are
// ordered by real part and then by imaginary part; a NaN in either part makes one unordered.
#pragma once

#include "types.cuh"

namespace ga::op {

template <class T>
GA_INLINE bool isnan(T a) {
  if constexpr (is_bool<T> || is_integer<T>) return false;
  else return widen(a) != widen(a);
}

template <class T>
GA_INLINE bool isinf(T a) {
  if constexpr (is_bool<T> || is_integer<T>) return false;
  else if constexpr (is_complex<T>) return op::isinf(a.re) | op::isinf(a.im);
  else return ga::fabs(widen(a)) == highest<Widened<T>>();
}

template <class T>
GA_INLINE bool isfinite(T a) {
  if constexpr (is_bool<T> || is_integer<T>) return true;
  else if constexpr (is_complex<T>) return op::isfinite(a.re) & op::isfinite(a.im);
  else return ga::fabs(widen(a)) < highest<Widened<T>>();
}

template <class T>
GA_INLINE bool equal(T a, T b) {
  return widen(a) == widen(b);
}

template <class T>
GA_INLINE bool less(T a, T b) {
  if constexpr (is_complex<T>) {
    return a.re == b.re ? a.im < b.im : (a.re < b.re) & (a.im == a.im) & (b.im == b.im);
  } else {
    return widen(a) < widen(b);
  }
}

template <class T>
GA_INLINE bool less_equal(T a, T b) {
  if constexpr (is_complex<T>) return less(a, b) | (a == b);
  else return widen(a) <= widen(b);
}

// No type holds both i64 and u64, so these compare them exactly.
GA_INLINE bool equal(i64 a, u64 b) { return (a >= 0) & ((u64)a == b); }
GA_INLINE bool equal(u64 a, i64 b) { return equal(b, a); }
GA_INLINE bool less(i64 a, u64 b) { return (a < 0) | ((u64)a < b); }
GA_INLINE bool less(u64 a, i64 b) { return (b >= 0) & (a < (u64)b); }
GA_INLINE bool less_equal(i64 a, u64 b) { return !less(b, a); }
GA_INLINE bool less_equal(u64 a, i64 b) { return !less(b, a); }

template <class A, class B>
GA_INLINE bool greater(A a, B b) {
  return less(b, a);
}

template <class A, class B>
GA_INLINE bool greater_equal(A a, B b) {
  return less_equal(b, a);
}

template <class T>
GA_INLINE T where(bool condition, T a, T b) {
  return condition ? a : b;
}

// The next four differ on ties only in the sign of a zero. As in NumPy on x86-64, a real tie goes
// to `b` and a complex one to `a`.
template <class T>
GA_INLINE bool precedes(T a, T b) {
  if constexpr (is_complex<T>) return less_equal(a, b);
  else return less(a, b);
}

template <class T>
GA_INLINE T maximum(T a, T b) {
  return where(precedes(b, a) | op::isnan(a), a, b);
}

template <class T>
GA_INLINE T minimum(T a, T b) {
  return where(precedes(a, b) | op::isnan(a), a, b);
}

template <class T>
GA_INLINE T fmax(T a, T b) {
  return where(precedes(b, a) | op::isnan(b), a, b);
}

template <class T>
GA_INLINE T fmin(T a, T b) {
  return where(precedes(a, b) | op::isnan(b), a, b);
}

template <class T>
GA_INLINE T clip(T a, T low, T high) {
  if constexpr (is_complex<T>) {
    // Unlike maximum and minimum, NumPy's clip ignores a NaN in the imaginary part of a bound
    // when the real parts decide.
    const bool above = a.re == low.re ? a.im > low.im : a.re > low.re;
    a = where(above | op::isnan(a), a, low);
    const bool below = a.re == high.re ? a.im < high.im : a.re < high.re;
    return where(below | op::isnan(a), a, high);
  } else {
    return minimum(high, maximum(low, a));
  }
}

template <class T>
GA_INLINE T heaviside(T a, T at_zero) {
  return a == 0 ? at_zero : a < 0 ? (T)0 : a > 0 ? (T)1 : a;
}

}  // namespace ga::op
