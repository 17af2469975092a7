// Powers of integers, floats and complex numbers.
#pragma once

#include "fault.cuh"
#include "math/power.cuh"
#include "ops/arithmetic.cuh"
#include "ops/comparison.cuh"
#include "ops/complex_exponential.cuh"
#include "ops/complex_logarithm.cuh"

namespace ga {

template <class T, class Count>
GA_INLINE T power_by_squaring(T base, Count exponent) {
  T product = cast<T>(1);
  GA_NO_UNROLL
  for (; exponent != 0; exponent >>= 1) {
    if (exponent & 1) product = product * base;
    base = base * base;
  }
  return product;
}

// `z` without NaNs, and with parts of 0 or 1 in size if it is infinite.
GA_INLINE c128 finite_direction(c128 z) {
  if (!op::isinf(z)) return {isnan(z.re) ? 0 : z.re, isnan(z.im) ? 0 : z.im};
  return {copysign((f64)isinf(z.re), z.re), copysign((f64)isinf(z.im), z.im)};
}

// C99's product, in which an infinite factor or an overflow gives an infinity instead of two NaNs.
GA_INLINE c128 product_keeping_infinity(c128 a, c128 b) {
  const c128 product = a * b;
  if (!isnan(product.re) || !isnan(product.im)) return product;
  const bool overflows = op::isinf(c128{a.re * b.re, a.im * b.im}) ||
                         op::isinf(c128{a.re * b.im, a.im * b.re});
  if (!overflows && !op::isinf(a) && !op::isinf(b)) return product;
  const c128 way = finite_direction(a) * finite_direction(b);
  return {way.re * highest<f64>(), way.im * highest<f64>()};
}

GA_NOINLINE c128 power_by_logarithm(c128 base, c128 exponent) {
  return complex_exp(product_keeping_infinity(exponent, complex_log(base, false)));
}

// Small whole exponents multiply, so that 1j ** 2 is exactly -1. The limit and the order of the
// products are NumPy's, since they decide the roundings and where infinities become NaN.
template <class T>
GA_NOINLINE Complex<T> complex_power(Complex<T> base, Complex<T> exponent) {
  using Z = Complex<T>;
  if (exponent == Z{0, 0}) return {1, 0};
  if (base == Z{0, 0}) {
    return exponent.re > 0 ? Z{0, 0} : Z{FloatTraits<T>::nan(), FloatTraits<T>::nan()};
  }
  if (exponent.im != 0 || !(fabs(exponent.re) < 100) || trunc(exponent.re) != exponent.re) {
    return cast<Z>(power_by_logarithm(cast<c128>(base), cast<c128>(exponent)));
  }
  const i32 count = (i32)exponent.re;
  if (count == 1) return base;
  if (count == 2) return base * base;
  if (count == 3) return base * (base * base);
  const Z product = power_by_squaring(base, op::magnitude(count));
  return count < 0 ? Z{1, 0} / product : product;
}

}  // namespace ga

namespace ga::op {

// Only signed integers use `fault`. A negative exponent raises it and gives zero.
template <class T>
GA_INLINE T power(T base, T exponent, Fault* fault) {
  if constexpr (is_integer<T>) {
    if (is_negative(exponent)) {
      fault->raise(FaultCode::negative_power);
      return 0;
    }
    return (T)power_by_squaring((Wrapping<T>)base, (Wrapping<T>)exponent);
  } else if constexpr (is_complex<T>) {
    return complex_power(base, exponent);
  } else {
    return ga::pow(base, exponent);
  }
}

}  // namespace ga::op
