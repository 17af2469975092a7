// The spherical harmonics (DLMF 14.30).
#pragma once

#include "math/trigonometric.cuh"
#include "special/recurrence.cuh"
#include "special/wide_complex.cuh"

namespace ga::special {

// The spherical harmonic at an azimuth of 0. Every term is normalised, so none overflows.
GA_NOINLINE f64 polar_harmonic(f64 n, f64 m, f64 theta) {
  const f64 order = fabs(m);
  if (order > n) return 0;
  if (n > most_steps) return not_a_number<f64>();
  f64 sine, cosine;
  sincos(theta, sine, cosine);
  sine = m > 0 ? -fabs(sine) : fabs(sine);
  Recurrence<f64> p{0, 0.5 / sqrt(pi<f64>)};
  for (f64 k = 1; k <= order; ++k) p.advance(p.current * sine * sqrt(1 + 0.5 / k));
  f64 lower = 0;
  for (f64 k = order + 1; k <= n; ++k) {
    const f64 upper = sqrt((k - order) * (k + order) / (4 * k * k - 1));
    p.advance(fma(cosine, p.current, -lower * p.previous) / upper);
    lower = upper;
  }
  return p.value();
}

// A derivative by theta is a difference of the two neighbouring orders (DLMF 14.10).
template <int Derivative>
GA_DEVICE f64 polar_derivative(f64 n, f64 m, f64 theta) {
  if constexpr (Derivative == 0) {
    return polar_harmonic(n, m, theta);
  } else {
    if (fabs(m) > n) return 0;
    const f64 up = sqrt((n - m) * (n + m + 1)) * polar_derivative<Derivative - 1>(n, m + 1, theta);
    const f64 down =
        sqrt((n + m) * (n - m + 1)) * polar_derivative<Derivative - 1>(n, m - 1, theta);
    // As in SciPy, the harmonic holds |sin theta|.
    return (sin(theta) < 0 ? down - up : up - down) / 2;
  }
}

// exp(i m phi), with the rounding of the product made good.
GA_DEVICE c128 azimuthal_harmonic(f64 m, f64 phi) {
  return wide_rotation(elementary::exact_product(m, phi));
}

}  // namespace ga::special
