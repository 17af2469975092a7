// Arithmetic on sums of two f64. An exponent of several hundred needs the extra digits for its
// exponential to be right to the last place.
#pragma once

#include "math/power.cuh"

namespace ga::elementary {

using Wide = Twofold<f64>;

// An infinity would otherwise turn into NaN when the low part is added.
GA_INLINE Wide normalized(f64 high, f64 low) {
  const Wide sum = ordered_sum(high, low);
  return isfinite(sum.high) ? sum : Wide{high, 0};
}

GA_INLINE Wide operator-(Wide a) { return {-a.high, -a.low}; }

GA_DEVICE Wide operator+(Wide a, Wide b) {
  const f64 sum = a.high + b.high, added = sum - a.high;
  return normalized(sum, ((a.high - (sum - added)) + (b.high - added)) + (a.low + b.low));
}

GA_DEVICE Wide operator*(Wide a, Wide b) {
  const Wide product = exact_product(a.high, b.high);
  return normalized(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

GA_DEVICE Wide operator/(Wide a, Wide b) {
  const f64 quotient = a.high / b.high;
  const f64 rest = fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low);
  return normalized(quotient, rest / b.high);
}

GA_INLINE Wide operator-(Wide a, Wide b) { return a + -b; }
GA_INLINE Wide operator+(Wide a, f64 b) { return a + Wide{b, 0}; }
GA_INLINE Wide operator-(Wide a, f64 b) { return a + Wide{-b, 0}; }
GA_INLINE Wide operator*(Wide a, f64 b) { return a * Wide{b, 0}; }
GA_INLINE Wide operator/(Wide a, f64 b) { return a / Wide{b, 0}; }

}  // namespace ga::elementary

namespace ga::special {

using elementary::Wide;

inline constexpr f64 root_pi = 1.77245385090551602729816748334114518;
inline constexpr f64 root_two_pi = 2.50662827463100050241576528481104525;

GA_INLINE Wide wide(f64 x) { return {x, 0}; }

GA_NOINLINE f64 wide_exp(Wide x) { return elementary::exp_wide(x); }

GA_NOINLINE Wide wide_log(Wide x) {
  if (!(x.high > 0 && isfinite(x.high))) return wide(elementary::with_log_limits(x.high, x.high));
  return elementary::log_wide(x.high) + x.low / x.high;
}

// log(1 + u) - u for |u| <= 1/4. With s = u / (2 + u) it is -u s + 2 s^3 / 3 + s^5 P(s^2).
GA_NOINLINE Wide log1p_excess(Wide u) {
  using C = elementary::Coefficients<f64>;
  const Wide s = u / (u + 2), square = s * s;
  const f64 z = square.high;
  const Wide factor = Wide{C::two_thirds_high, C::two_thirds_low} + z * C::log_ratio(z);
  return s * (square * factor - u);
}

GA_DEVICE Wide wide_log1p(Wide u) {
  return fabs(u.high) <= 0.25 ? u + log1p_excess(u) : wide_log(u + 1);
}

// factor exp(exponent), for products whose parts would overflow.
struct Scaled {
  f64 factor;
  Wide exponent;

  GA_DEVICE f64 value() const {
    if (fabs(exponent.high) < 700) return factor * wide_exp(exponent);
    return copysign(wide_exp(log_magnitude()), factor);
  }
  GA_DEVICE Wide log_magnitude() const { return exponent + wide_log(wide(fabs(factor))); }
  GA_INLINE Scaled operator*(Scaled b) const { return {factor * b.factor, exponent + b.exponent}; }
  GA_INLINE Scaled operator/(Scaled b) const { return {factor / b.factor, exponent - b.exponent}; }
};

}  // namespace ga::special
