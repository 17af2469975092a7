// The complex exponential and the hyperbolic functions, with the special values of C99's Annex G.
#pragma once

#include "math/exponential.cuh"
#include "math/hyperbolic.cuh"
#include "math/trigonometric.cuh"
#include "types.cuh"

namespace ga {

// e^x as three finite factors, so that its product with a small sine or cosine overflows only if
// the true product does, and its product with zero is zero even for an infinite x.
template <class T>
struct SplitExponential {
  T first, second, rest;
  GA_INLINE T times(T factor) const { return factor * first * second * rest; }
};

template <class T>
GA_INLINE SplitExponential<T> split_exp(T x) {
  constexpr T step = is_same<T, f32> ? 88 : 709;
  constexpr T exp_step = (T)(is_same<T, f32> ? 1.6516362549940018e38 : 8.218407461554972e307);
  const T rest = x > 3 * step ? step : x > 2 * step ? x - 2 * step : x > step ? x - step : x;
  return {x > step ? exp_step : 1, x > 2 * step ? exp_step : 1, exp(rest)};
}

// Unlike most complex functions this one keeps c64 in f32: it is the inner loop of signal code,
// and many GPUs are slow at f64.
template <class T>
GA_NOINLINE Complex<T> complex_exp(Complex<T> z) {
  if (isinf(z.re) && !isfinite(z.im)) {
    return z.re < 0 ? Complex<T>{0, copysign((T)0, z.im)} : Complex<T>{z.re, z.im - z.im};
  }
  T sine, cosine;
  sincos(z.im, sine, cosine);
  const SplitExponential<T> size = split_exp(z.re);
  return {size.times(cosine), z.im == 0 ? z.im : size.times(sine)};
}

// C99 has no such function. This form, cos y - 1 = -2 sin^2(y / 2), also gives NumPy's NaNs.
template <class T>
GA_NOINLINE Complex<T> complex_expm1(Complex<T> z) {
  T sine, cosine;
  sincos(z.im, sine, cosine);
  const T half_sine = sin(z.im / 2);
  return {expm1(z.re) * cosine - 2 * half_sine * half_sine, exp(z.re) * sine};
}

// With `odd`, sinh z = sinh x cos y + i cosh x sin y; without, cosh z, which swaps sinh and cosh.
GA_NOINLINE c128 complex_sinh_or_cosh(c128 z, bool odd) {
  const f64 x = z.re, y = z.im;
  if (isinf(x) && !isfinite(y)) return {fabs(x), y - y};
  f64 sine, cosine;
  sincos(y, sine, cosine);
  const f64 with_sinh = odd ? cosine : sine, with_cosh = odd ? sine : cosine;
  f64 sinh_part, cosh_part;
  if (fabs(x) > 709) {
    SplitExponential<f64> half = split_exp(fabs(x));
    half.first *= 0.5;
    sinh_part = half.times(x < 0 ? -with_sinh : with_sinh);
    cosh_part = half.times(with_cosh);
  } else {
    // A zero factor wins over a NaN.
    const bool zero = (x == 0 && isnan(with_sinh)) || (isnan(x) && with_sinh == 0);
    sinh_part = zero ? 0 : sinh(x) * with_sinh;
    cosh_part = with_cosh == 0 ? y : cosh(x) * with_cosh;
  }
  return odd ? c128{sinh_part, cosh_part} : c128{cosh_part, sinh_part};
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y): nothing cancels, even next to a pole.
GA_NOINLINE c128 complex_tanh(c128 z) {
  const f64 x = z.re, y = z.im;
  if (!isfinite(y)) {
    return isinf(x) ? c128{copysign(1.0, x), copysign(0.0, y)} : c128{x == 0 ? x : y - y, y - y};
  }
  f64 sine, cosine;
  sincos(y, sine, cosine);
  if (fabs(x) > 22) {
    const f64 decay = exp(-fabs(x));
    return {copysign(1.0, x), 4 * sine * cosine * decay * decay};
  }
  const f64 sinh_x = sinh(x);
  const f64 divisor = sinh_x * sinh_x + cosine * cosine;
  return {sinh_x * sqrt(1 + sinh_x * sinh_x) / divisor, y == 0 ? y : sine * cosine / divisor};
}

}  // namespace ga
