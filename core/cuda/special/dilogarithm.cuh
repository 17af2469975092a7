// Spence's function, which is the dilogarithm of 1 - z (DLMF 25.12).
#pragma once

#include "special/integral_coefficients.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special::integrals {

// The dilogarithm of 1 - exp(-u), for |u| up to pi / 3.
template <class T>
GA_INLINE T bernoulli_series(T u) {
  const T square = u * u;
  T sum{};
  GA_UNROLL
  for (int k = sizeof(bernoulli_ratios) / sizeof(f64) - 1; k >= 0; --k) {
    sum = sum * square + bernoulli_ratios[k];
  }
  return u + square * (u * sum - 0.25);
}

}  // namespace ga::special::integrals

namespace ga::special {

// Inverting z and reflecting it about 1/2 bring every argument within reach of the series.
template <class T>
GA_NOINLINE T spence(T z) {
  constexpr f64 at_zero = pi<f64> * pi<f64> / 6;
  if (z == T{}) return cast<T>(at_zero);
  const T logarithm = log_of(z);
  const bool outside = real_part(logarithm) > 0;
  const T w = outside ? 1.0 / z : z;
  if (real_part(w) >= 0.5) return integrals::bernoulli_series(0.0 - logarithm);
  const T u = -log1p_of(-w), reflected = at_zero - integrals::bernoulli_series(u);
  return outside ? logarithm * (u - 0.5 * logarithm) - reflected : reflected + logarithm * u;
}

}  // namespace ga::special
