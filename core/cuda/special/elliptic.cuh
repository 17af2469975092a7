// Legendre's elliptic integrals, in terms of the parameter m = k^2 (DLMF 19.8 and 19.25).
#pragma once

#include "math/trigonometric.cuh"
#include "special/carlson.cuh"

namespace ga::special {

GA_NOINLINE f64 agm(f64 a, f64 b) {
  if (isnan(a * b) || (a < 0 && b > 0) || (a > 0 && b < 0)) return not_a_number<f64>();
  if (a == 0 || b == 0) return 0;
  if (isinf(a) || isinf(b)) return a + b;
  f64 x = fabs(a), y = fabs(b);
  // Each step halves the logarithm of the ratio, and later doubles the digits that agree.
  for (int step = 0; step < 20 && fabs(x - y) > 0x1p-27 * x; ++step) {
    const f64 product = x * y;
    const f64 geometric = product > 1e-290 && product < 1e290 ? sqrt(product) : sqrt(x) * sqrt(y);
    x = 0.5 * x + 0.5 * y;
    y = geometric;
  }
  return copysign(x + 0.5 * (y - x), a);
}

// K(1 - p).
GA_INLINE f64 ellipkm1(f64 p) { return pi<f64> / 2 / agm(1, sqrt(p)); }

GA_INLINE f64 ellipe(f64 m) { return 2 * elliprg(0.0, 1 - m, 1.0); }

namespace elliptic {

// An amplitude as whole half turns, and the sine and cosine of a rest within a quarter turn of 0.
struct Amplitude {
  f64 half_turns, sine, cosine;
};

GA_NOINLINE Amplitude split_amplitude(f64 phi) {
  f64 sine, cosine;
  sincos(phi, sine, cosine);
  if (cosine < 0) sine = -sine, cosine = -cosine;
  return {rint((phi - atan2(sine, cosine)) / pi<f64>), sine, cosine};
}

}  // namespace elliptic

GA_NOINLINE f64 ellipkinc(f64 phi, f64 m) {
  if (isnan(phi) || !(m <= 1)) return not_a_number<f64>();
  if (isinf(m)) return 0 * phi;
  if (isinf(phi) || m == 0) return phi;
  if (m == 1 && fabs(phi) >= pi<f64> / 2) return highest<f64>();  // As in SciPy, on both sides.
  const auto [half_turns, s, c] = elliptic::split_amplitude(phi);
  const f64 rest = s * elliprf(c * c, fma((1 - m) * s, s, c * c), 1.0);
  return half_turns == 0 ? rest : fma(2 * half_turns, ellipkm1(1 - m), rest);
}

// Of the forms in DLMF 19.25.9 and 19.25.10, it takes the one whose terms share a sign.
GA_NOINLINE f64 ellipeinc(f64 phi, f64 m) {
  if (isnan(phi) || !(m <= 1)) return not_a_number<f64>();
  if (isinf(phi) || phi == 0 || m == 0) return phi;
  if (isinf(m)) return copysign(m, phi);
  const auto [half_turns, s, c] = elliptic::split_amplitude(phi);
  const f64 x = c * c, y = fma((1 - m) * s, s, x), first = elliprf(x, y, 1.0);
  const f64 third = m * s * s / 3 * (m <= 0 ? elliprd(x, y, 1.0) : elliprd(x, 1.0, y));
  const f64 rest = s * (m <= 0 ? first - third : (1 - m) * (first + third) + m * c / sqrt(y));
  return half_turns == 0 ? rest : fma(2 * half_turns, ellipe(m), rest);
}

}  // namespace ga::special
