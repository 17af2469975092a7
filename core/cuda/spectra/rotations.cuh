// The plane rotations that make a 2 by 2 matrix diagonal. T is f64 or c128.
#pragma once

#include "math/real_or_complex.cuh"

namespace ga::rotations {

GA_INLINE f64 times(f64 x, f64 factor) { return x * factor; }
GA_INLINE c128 times(c128 z, f64 factor) { return {z.re * factor, z.im * factor}; }
// `sum` plus the square of the modulus.
GA_INLINE f64 add_square(f64 sum, f64 x) { return fma(x, x, sum); }
GA_INLINE f64 add_square(f64 sum, c128 z) { return fma(z.im, z.im, fma(z.re, z.re, sum)); }
GA_INLINE f64 product(f64 a, f64 x) { return a * x; }
GA_INLINE c128 product(c128 a, c128 x) {
  return {fma(a.re, x.re, -a.im * x.im), fma(a.re, x.im, a.im * x.re)};
}
// a * x + b * y
GA_INLINE f64 combine(f64 a, f64 x, f64 b, f64 y) { return fma(a, x, b * y); }
GA_INLINE c128 combine(c128 a, c128 x, c128 b, c128 y) {
  return {fma(a.re, x.re, fma(-a.im, x.im, fma(b.re, y.re, -b.im * y.im))),
          fma(a.re, x.im, fma(a.im, x.re, fma(b.re, y.im, b.im * y.re)))};
}

// The power of two with this biased exponent.
GA_INLINE f64 power_of_two(u32 exponent) { return bit_cast<f64>((u64)exponent << 52); }
// The power of two that brings `x` near 1.
GA_INLINE f64 scale_for(f64 x) { return power_of_two(2046 - (u32)(bit_cast<u64>(x) >> 52)); }

// For a normal `x`, to 11 digits, which one correction doubles. A division takes far longer.
GA_INLINE f64 inverse_root(f64 x) {
  f64 y = bit_cast<f64>(0x5fe6eb50c7b537a9ull - (bit_cast<u64>(x) >> 1));
  GA_UNROLL
  for (int step = 0; step < 2; ++step) {  // each cubes an error that starts below 0.035
    const f64 error = fma(-x * y, y, 1.0);
    y = fma(y * error, fma(error, 0.375, 0.5), y);
  }
  return y;
}

// The unitary matrix whose first column is (c, s) and whose determinant is 1.
template <class T>
struct Rotation {
  T c, s;

  // The one whose first column points along (x, y).
  static GA_INLINE Rotation along(T x, T y) {
    const f64 inverse = inverse_root(add_square(add_square(0.0, y), x));
    x = times(x, inverse);
    y = times(y, inverse);
    // Even an ulp in its length would add up over the hundreds of rotations that a column takes.
    const f64 half_excess = 0.5 * add_square(add_square(-1.0, x), y);
    return {x - times(x, half_excess), y - times(y, half_excess)};
  }

  // Multiplies the row (x, y) by it.
  GA_INLINE void apply(T& x, T& y) const {
    const T first = combine(c, x, s, y);
    y = combine(conjugate(c), y, -conjugate(s), x);
    x = first;
  }
};

// Rotations such that left^H [a b; c d] right is diagonal, the right one by at most 45 degrees.
template <class T>
struct Diagonalizer {
  Rotation<T> left, right;
  f64 shift;  // for a Hermitian matrix, what `a` loses and `d` gains

  GA_INLINE Diagonalizer() : left{}, right{}, shift(0) {}

  GA_INLINE Diagonalizer(T a, T b, T c, T d, bool hermitian) {
    const f64 scale = scale_for(taxicab(a) + taxicab(b) + taxicab(c) + taxicab(d));
    a = times(a, scale), b = times(b, scale), c = times(c, scale), d = times(d, scale);
    // The right one belongs to a Hermitian matrix: this one, or the products of its columns.
    f64 gap = real_part(d) - real_part(a);
    T coupling = times(b + conjugate(c), 0.5);
    if (!hermitian) {
      gap = add_square(add_square(0.0, b), d) - add_square(add_square(0.0, a), c);
      coupling = combine(conjugate(a), b, conjugate(c), d);
    }
    const f64 square = add_square(fma(0.25 * gap, gap, 1e-300), coupling);
    const f64 inverse = inverse_root(square), rough = square * inverse;
    const f64 radius = fma(fma(-rough, rough, square), 0.5 * inverse, rough);
    const f64 adjacent = fma(0.5, fabs(gap), radius), sign = copysign(1.0, gap);
    left = right = Rotation<T>::along(of_real<T>(adjacent), times(conjugate(coupling), -sign));
    if (hermitian) {
      const f64 top = add_square(0.0, coupling), root = inverse_root(adjacent);
      const f64 reciprocal = root * root, quotient = top * reciprocal;
      shift = fma(fma(-quotient, adjacent, top), reciprocal, quotient) * sign * scale_for(scale);
      return;
    }
    right.apply(a, b);
    right.apply(c, d);
    // The columns are now orthogonal, and the longer one has the more accurate direction.
    const bool second = sign > 0;
    left = Rotation<T>::along(second ? conjugate(d) : a, second ? -conjugate(b) : c);
  }
};

}  // namespace ga::rotations
