// The Fresnel integrals S and C (DLMF 7).
#pragma once

#include "math/trigonometric.cuh"
#include "special/faddeeva.cuh"
#include "special/integral_coefficients.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special::integrals {

// For an angle pi z^2 / 2 of up to 3.
template <class T>
GA_INLINE Pair<T, T> fresnel_series(T z) {
  const T angle = pi<f64> / 2 * z * z, square = -angle * angle;
  T odd{}, even{};
  GA_UNROLL
  for (int k = 28; k > 0; k -= 2) {
    odd = (odd + 1.0 / (2 * k + 3)) * square * (1.0 / (k * (k + 1)));
    even = (even + 1.0 / (2 * k + 1)) * square * (1.0 / (k * (k - 1)));
  }
  return {z * angle * (odd + 1.0 / 3), z + z * even};
}

// exp(i pi x^2 / 2). The square is exact, and loses its whole turns before it meets pi.
GA_INLINE c128 chirp(f64 x) {
  using namespace elementary;
  const Twofold<f64> square = exact_product(x, x);
  const f64 high = rint(square.high), low = rint(square.low);
  const int count = int(high - 4 * floor(high / 4)) + int(low - 4 * floor(low / 4));
  const f64 rest = (square.high - high) + (square.low - low);
  const f64 angle = pi<f64> / 2 * rest;
  return {sin_in_quadrant(angle, count + 1), sin_in_quadrant(angle, count)};
}

}  // namespace ga::special::integrals

namespace ga::special {

GA_NOINLINE Pair<f64, f64> fresnel(f64 x) {
  using namespace integrals;
  const f64 size = fabs(x), angle = pi<f64> / 2 * size * size;
  if (!(angle * angle > 8)) return fresnel_series(x);
  if (size > 1e17) return {copysign(0.5, x), copysign(0.5, x)};
  const f64 t = 1 / angle;
  const c128 rest = c128{fresnel_g(t) * t, fresnel_f(t)} * chirp(size) / (pi<f64> * size);
  return {copysign(0.5 - rest.im, x), copysign(0.5 - rest.re, x)};
}

// C + iS and C - iS are each an error function (DLMF 7.5.7).
GA_NOINLINE Pair<c128, c128> fresnel(c128 z) {
  if (z.im == 0 || z.re == 0) {
    const Pair<f64, f64> real = fresnel(z.re + z.im);
    if (z.im == 0) return {{real.first, 0}, {real.second, 0}};
    return {{0, -real.first}, {0, real.second}};
  }
  if (hypot(z.re, z.im) < 1.3) return integrals::fresnel_series(z);
  const f64 scale = sqrt(pi<f64>) / 2;
  const c128 up = {1, 1}, down = {1, -1};
  const c128 plus = up * erf(scale * (down * z)), minus = down * erf(scale * (up * z));
  return {0.25 * turned_right(plus - minus), 0.25 * (plus + minus)};
}

}  // namespace ga::special
