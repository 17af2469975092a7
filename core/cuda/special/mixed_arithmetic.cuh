// Lets one template serve f64 and c128: arithmetic between the two, and functions of either.
#pragma once

#include "math/real_or_complex.cuh"
#include "math/roots.cuh"
#include "ops/complex_logarithm.cuh"
#include "ops/roots.cuh"

namespace ga::special {

GA_INLINE c128 operator+(c128 a, f64 b) { return {a.re + b, a.im}; }
GA_INLINE c128 operator+(f64 a, c128 b) { return {a + b.re, b.im}; }
GA_INLINE c128 operator-(c128 a, f64 b) { return {a.re - b, a.im}; }
GA_INLINE c128 operator-(f64 a, c128 b) { return {a - b.re, -b.im}; }
GA_INLINE c128 operator*(c128 a, f64 b) { return {a.re * b, a.im * b}; }
GA_INLINE c128 operator*(f64 a, c128 b) { return {a * b.re, a * b.im}; }
GA_INLINE c128 operator/(c128 a, f64 b) { return {a.re / b, a.im / b}; }
GA_INLINE c128 operator/(f64 a, c128 b) { return c128{a, 0} / b; }

template <class T>
GA_INLINE auto to_double(T x) {
  return cast<choose<is_complex<T>, c128, f64>>(x);
}

// For the functions that have a form for f32, but none for c64.
template <class T>
GA_INLINE auto promoted(T x) {
  if constexpr (is_complex<T>) return to_double(x);
  else return x;
}

template <class T>
GA_INLINE T not_a_number() {
  const f64 nan = FloatTraits<f64>::nan();
  if constexpr (is_complex<T>) return {nan, nan};
  else return nan;
}

GA_INLINE c128 turned_left(c128 z) { return {-z.im, z.re}; }   // i z
GA_INLINE c128 turned_right(c128 z) { return {z.im, -z.re}; }  // -i z

GA_INLINE f64 log_of(f64 x) { return log(x); }
GA_INLINE c128 log_of(c128 z) { return complex_log(z, false); }
GA_INLINE f64 log1p_of(f64 x) { return log1p(x); }
GA_INLINE c128 log1p_of(c128 z) { return complex_log(z, true); }
GA_INLINE f64 sqrt_of(f64 x) { return sqrt(x); }
GA_INLINE c128 sqrt_of(c128 z) { return complex_sqrt(z); }
GA_INLINE f64 ldexp_of(f64 x, int n) { return ldexp(x, n); }
GA_INLINE c128 ldexp_of(c128 z, int n) { return {ldexp(z.re, n), ldexp(z.im, n)}; }

}  // namespace ga::special
