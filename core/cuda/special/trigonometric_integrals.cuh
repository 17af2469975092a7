// The sine and cosine integrals, circular and hyperbolic (DLMF 6).
#pragma once

#include "special/exponential_integrals.cuh"

namespace ga::special::integrals {

// Si and Ci if `square` is -z^2, and Shi and Chi if it is z^2. For |z| up to 3.
template <class T>
GA_INLINE Pair<T, T> series_pair(T z, T square) {
  T odd{}, even{};
  GA_UNROLL
  for (int k = 28; k > 0; k -= 2) {
    odd = (odd + 1.0 / (k + 1)) * square * (1.0 / (k * (k + 1)));
    even = (even + 1.0 / k) * square * (1.0 / (k * (k - 1)));
  }
  return {z + z * odd, euler + log_of(z) + even};
}

}  // namespace ga::special::integrals

namespace ga::special {

// For a negative x, Ci and Chi are the real parts.
GA_NOINLINE Pair<f64, f64> sici(f64 x) {
  using namespace integrals;
  const f64 size = fabs(x);
  if (isinf(x)) return {copysign(pi<f64> / 2, x), x > 0 ? 0 : not_a_number<f64>()};
  if (size * size <= 8) {
    const Pair<f64, f64> near = series_pair(size, -size * size);
    return {copysign(near.first, x), near.second};
  }
  const f64 t = 1 / size, f = circular_f(t) * t, g = circular_g(t) * t * t;
  f64 sine, cosine;
  sincos(size, sine, cosine);
  return {copysign(pi<f64> / 2 - fma(f, cosine, g * sine), x), fma(f, sine, -g * cosine)};
}

GA_NOINLINE Pair<f64, f64> shichi(f64 x) {
  const f64 size = fabs(x);
  if (!(size > 3)) {
    const Pair<f64, f64> near = integrals::series_pair(size, size * size);
    return {copysign(near.first, x), near.second};
  }
  const f64 growing = integrals::growing(size, 0.5), decaying = exp1(size) / 2;
  return {copysign(growing + decaying, x), growing - decaying};
}

// As in SciPy, the negative real axis belongs to the upper side of the cut.
GA_NOINLINE Pair<c128, c128> sici(c128 z) {
  if (z == c128{}) return {z, {-highest<f64>(), not_a_number<f64>()}};
  const bool left = z.re < 0;
  const c128 w = {fabs(z.re), left ? -z.im : z.im};
  Pair<c128, c128> right;
  if (w.im == 0) {
    const Pair<f64, f64> real = sici(w.re);
    right = {{real.first, 0}, {real.second, 0}};
  } else if (hypot(w.re, w.im) <= 2.5) {
    right = integrals::series_pair(w, -w * w);
  } else {
    const c128 up = 0.5 * exp1(turned_left(w)), down = 0.5 * exp1(turned_right(w));
    right = {pi<f64> / 2 + turned_right(up - down), -(up + down)};
  }
  if (!left) return right;
  return {-right.first, right.second + c128{0, z.im < 0 ? -pi<f64> : pi<f64>}};
}

GA_NOINLINE Pair<c128, c128> shichi(c128 z) {
  if (z == c128{}) return sici(z);
  if (z.im == 0) {
    const Pair<f64, f64> real = shichi(z.re);
    return {{real.first, 0}, {real.second, z.re < 0 && isfinite(z.re) ? pi<f64> : 0}};
  }
  const Pair<c128, c128> circular = sici(c128{fabs(z.im), -z.re});
  const c128 shi = turned_left(circular.first), chi = circular.second + c128{0, pi<f64> / 2};
  if (z.im < 0) return {conjugate(shi), conjugate(chi)};
  return {shi, chi};
}

}  // namespace ga::special
