// The exponential integrals En and Ei (DLMF 6 and 8.19).
#pragma once

#include "ops/complex_exponential.cuh"
#include "special/integral_coefficients.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special::integrals {

// From here on the asymptotic series reaches full precision.
inline constexpr f64 far = 45;

// The sum of z^k / (k k!) from k = 1, for |z| = size up to `far`.
template <class T>
GA_INLINE T power_series(T z, f64 size) {
  T sum{};
  for (f64 k = floor(24 + 2.2 * size); k > 0; --k) sum = (sum + 1 / k) * z / k;
  return sum;
}

// The sum of k! / z^(k + 1), which approaches exp(-z) Ei(z).
template <class T>
GA_INLINE T asymptotic_series(T z) {
  const T inverse = 1.0 / z;
  T sum = inverse;
  for (f64 k = far - 1; k > 0; --k) sum = (1.0 + k * sum) * inverse;
  return sum;
}

// exp(z) En(z), by the even part of the continued fraction. Its error falls like
// exp(-4 sqrt(terms * reach)), where `reach` is the square of the real part of sqrt(z).
template <class T>
GA_INLINE T fraction(f64 n, T z, f64 reach) {
  T tail{};
  for (f64 k = floor(12 + 100 / reach); k > 0; --k) {
    tail = k * ((n + k - 1) / (z + (n + 2 * k) - tail));
  }
  return 1.0 / (z + n - tail);
}

// weight Ei(x) for x > 0. The weight is applied before anything can overflow.
GA_NOINLINE f64 growing(f64 x, f64 weight) {
  if (x <= 4) {
    const f64 offset = (x - ei_root) - ei_root_low;
    if (x < 1e-300) return weight * (euler + log(x));  // A subnormal quotient would lose digits.
    const f64 logarithm = x < 0.2 ? log(x / ei_root) : log1p(offset / ei_root);
    return weight * fma(offset, ei_near(x), logarithm);
  }
  if (x < far) return weight * (euler + log(x) + power_series(x, x));
  return isinf(x) ? x : split_exp(x).times(weight * asymptotic_series(x));
}

}  // namespace ga::special::integrals

namespace ga::special {

GA_NOINLINE f64 expn(f64 n, f64 x) {
  n = trunc(n);
  if (!(n >= 0 && x >= 0) || isinf(n)) return not_a_number<f64>();
  if (x == 0) return n > 1 ? 1 / (n - 1) : highest<f64>();
  const f64 decay = exp(-x);
  if (n == 0 || decay == 0) return decay / x;
  // A high order makes the fraction converge however small x is.
  if (x > 1 || n >= 20) return decay * integrals::fraction(n, x, elementary::at_least(x, 1.0));
  f64 value = integrals::e1_near(x) - log(x);
  for (f64 k = 1; k < n; ++k) value = fma(-x, value, decay) / k;
  return value;
}

GA_INLINE f64 exp1(f64 x) { return expn(1, x); }
GA_INLINE f64 expi(f64 x) { return x > 0 ? integrals::growing(x, 1) : -exp1(-x); }

// The series cancels by exp(2 reach), so it serves just where the fraction is slow.
GA_NOINLINE c128 exp1(c128 z) {
  using namespace integrals;
  if (!isfinite(z.re) || !isfinite(z.im)) return not_a_number<c128>();
  const f64 size = hypot(z.re, z.im), reach = size / 2 + z.re / 2;
  if (size == 0) return {highest<f64>(), 0};
  const bool near_cut = reach < 0.75;
  if (near_cut && size < far) return -euler - log_of(z) - power_series(-z, size);
  const c128 scaled = size < far ? fraction(1, z, reach) : -asymptotic_series(-z);
  f64 sine, cosine;
  sincos(-z.im, sine, cosine);
  const c128 turned = scaled * c128{cosine, sine};
  const SplitExponential<f64> growth = split_exp(-z.re);
  const f64 jump = near_cut && z.re < 0 ? copysign(pi<f64>, z.im) : 0;
  return {growth.times(turned.re), growth.times(turned.im) - jump};
}

// As in SciPy, it is real all along the real axis.
GA_NOINLINE c128 expi(c128 z) {
  using namespace integrals;
  if (z.im == 0 && isfinite(z.re)) return {expi(z.re), z.im};
  const f64 size = hypot(z.re, z.im);
  if (size - z.re < 1.5 && size < far) return euler + log_of(z) + power_series(z, size);
  return c128{0, copysign(pi<f64>, z.im)} - exp1(-z);
}

}  // namespace ga::special
