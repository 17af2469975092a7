// What the incomplete gamma and beta functions share.
#pragma once

#include "special/erf.cuh"
#include "special/gamma.cuh"

namespace ga::special::tails {

using namespace gammas;

// A distribution at x. Each tail keeps its digits when it is small.
struct Tails {
  f64 lower, upper;
  f64 slope;  // The derivative of `lower` with respect to log x, or 0 if it is not known.

  GA_INLINE Tails swapped() const { return {upper, lower, slope}; }
};

GA_INLINE Tails certain(bool below) { return {below ? 1.0 : 0.0, below ? 0.0 : 1.0, 0}; }

GA_INLINE Tails no_tails() {
  const f64 nan = FloatTraits<f64>::nan();
  return {nan, nan, nan};
}

inline constexpr f64 negligible = 3e-17;
// Well above what any series or fraction takes in the region where it is used.
inline constexpr int most_terms = 500;

// a (u - log(1 + u)), where a u = gap. `ratio` is 1 + u, which u cannot give when it is small.
GA_NOINLINE Wide deviance(f64 a, Wide gap, Wide ratio) {
  const Wide u = gap / a;
  if (isinf(ratio.high)) return ratio;
  return fabs(u.high) <= 0.25 ? log1p_excess(u) * -a : gap - wide_log(ratio) * a;
}

struct Level {
  f64 above, below;
};

// first + above(1) / (below(1) + above(2) / (below(2) + ...)), as the sum of the differences
// between its convergents, which gathers less error than their ratios do.
template <class Levels>
GA_INLINE f64 continued_fraction(f64 first, Levels level) {
  Level next = level(1.0);
  f64 ratio = 1 / next.below, difference = next.above * ratio, lost = 0, sum = first;
  for (int m = 2; m < most_terms; ++m) {
    const Wide total = ordered_sum(sum, difference);
    sum = total.high;
    lost += total.low;
    if (!(fabs(difference) > negligible / 4 * fabs(sum))) break;
    next = level((f64)m);
    const f64 carried = next.above * ratio;
    ratio = 1 / (next.below + carried);
    difference *= -carried * ratio;
  }
  return sum + lost;
}

// Temme's uniform expansion of the distribution whose density is in proportion to
// exp(-size z^2 / 2) f(z), at the z where size z^2 / 2 = depth. `f` is a Taylor series, and
// integrating it by parts gives the recurrence b(m) = f(m) + (m + 1) b(m + 2) / size.
template <int Terms>
GA_INLINE Tails uniform_expansion(const f64* f, f64 size, Wide depth, bool right, f64 slope) {
  const f64 root = sqrt(at_least(depth.high, 0.0)), width = sqrt2<f64> / sqrt(size);
  const f64 z = right ? root * width : -root * width, reciprocal = 1 / size;
  f64 next = 0, second = 0, sum = 0;
  GA_UNROLL
  for (int m = Terms - 1; m >= 1; --m) {
    const f64 b = fma((m + 1) * reciprocal, second, f[m]);
    second = next;
    next = b;
    sum = fma(sum, z, b);
  }
  const f64 skew = sum * width / (2 * root_pi * fma(second, reciprocal, 1.0));
  const f64 tail = wide_exp(-depth) * (0.25 / errors::erfcx_divisor(root) + (right ? skew : -skew));
  const Tails left = {tail, 1 - tail, slope};
  return right ? left.swapped() : left;
}

// The tails when the lower one is exp(exponent) (1 + excess), which may be very near 1.
GA_DEVICE Tails from_logarithm(Wide exponent, f64 excess, f64 slope) {
  const f64 power = wide_exp(exponent);
  const f64 lower = at_most(fma(power, excess, power), 1.0);
  return {lower, lower < 0.5 ? 1 - lower : 0 - fma(power, excess, expm1(exponent.high)), slope};
}

}  // namespace ga::special::tails
