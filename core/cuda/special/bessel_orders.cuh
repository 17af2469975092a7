// Bessel functions of any whole order, by the recurrences of DLMF 10.6.1, 10.29.1 and 10.51.1.
// As in SciPy, an order loses its fraction.
#pragma once

#include "special/bessel_modified.cuh"
#include "special/bessel_ordinary.cuh"
#include "special/recurrence.cuh"

namespace ga::special::cylinder {

// f(n) from f(0) and f(1), where f(k + 1) = (2k + offset) / x f(k) - f(k - 1). It stops at an
// overflow, since Y only grows from there.
GA_NOINLINE f64 climb(f64 previous, f64 current, f64 offset, f64 n, f64 x) {
  if (n == 0) return previous;
  for (f64 k = 1; k < n && isfinite(current); ++k) {
    if (k > most_steps) return not_a_number<f64>();
    const f64 next = fma((2 * k + offset) / x, current, -previous);
    previous = current;
    current = next;
  }
  return current;
}

// Climbing is stable for j only while the order is below x. From there on the ratios of
// neighbours come from above, starting where j has fallen far enough to forget the start.
GA_NOINLINE f64 spherical_j(f64 n, f64 x) {
  if (x == 0) return n == 0;
  if (n > most_steps) return not_a_number<f64>();
  f64 sine, cosine;
  sincos(x, sine, cosine);
  const f64 turn = elementary::at_most(floor(x), n);
  f64 j = climb(sine / x, (sine / x - cosine) / x, 1, turn, x);
  if (turn == n) return j;
  f64 ratio = 0;
  for (f64 k = n + 16 + floor(8 * cbrt(x)); k > turn; --k) {
    ratio = x / fma(-x, ratio, 2 * k + 1);
    if (k <= n) j *= ratio;
  }
  return j;
}

GA_NOINLINE f64 spherical_y(f64 n, f64 x) {
  f64 sine, cosine;
  sincos(x, sine, cosine);
  return climb(-cosine / x, (-cosine / x - sine) / x, 1, n, x);
}

}  // namespace ga::special::cylinder

namespace ga::special {

GA_NOINLINE f64 bessel_yn(f64 n, f64 x) {
  if (isnan(n)) return n;
  n = trunc(n);
  const f64 y = cylinder::climb(bessel_y<0>(x), bessel_y<1>(x), 0, fabs(n), x);
  return n < 0 && is_odd(n) ? -y : y;
}

GA_NOINLINE f64 bessel_kn(f64 n, f64 x) {
  using C = elementary::Coefficients<f64>;
  n = fabs(trunc(n));
  if (!(n <= most_steps && x >= 0)) return not_a_number<f64>();
  if (x > most_steps) return 0;
  // exp(-x) can underflow where the result does not, so its power of two is kept apart.
  const f64 octaves = rint(x * log2e<f64>);
  const f64 decay = exp(fma(octaves, C::ln2_low, fma(octaves, C::ln2_high, -x)));
  Recurrence<f64> k{0, decay * bessel_k_scaled<0>(x), -octaves};
  if (n > 0) k.advance(decay * bessel_k_scaled<1>(x));
  for (f64 order = 1; order < n && k.exponent < 2000 && isfinite(k.current); ++order) {
    k.advance(fma(2 * order / x, k.current, k.previous));
  }
  return k.value();
}

// j, or y if `Second`, or the derivative of either.
template <bool Second>
GA_NOINLINE f64 spherical_bessel(f64 n, f64 x, bool derivative) {
  using namespace cylinder;
  n = trunc(n);
  if (!(n >= 0) || isnan(x)) return not_a_number<f64>();
  if (isinf(x)) return 0;
  const f64 size = fabs(x);
  const auto of_order = [=](f64 k) { return Second ? spherical_y(k, size) : spherical_j(k, size); };
  f64 value;
  if (!derivative) {
    value = of_order(n);
  } else {
    const f64 above = of_order(n + 1);
    const bool alone = n == 0 || isinf(above);
    value = alone ? -above : (n * of_order(n - 1) - (n + 1) * above) / (2 * n + 1);
  }
  return x < 0 && is_odd(n + Second + derivative) ? -value : value;
}

}  // namespace ga::special
