// The root finder behind every inverse of a distribution.
#pragma once

#include "special/tails.cuh"

namespace ga::special::tails {

// The value that one tail should take. It is the smaller one, since only that is known exactly.
struct Target {
  f64 tail;
  bool upper;

  GA_INLINE Target swapped() const { return {tail, !upper}; }
  GA_INLINE f64 of(bool upper_tail) const { return upper == upper_tail ? tail : 1 - tail; }
  // About where a normal distribution has this tail.
  GA_DEVICE f64 deviations() const {
    const f64 depth = at_least(-log(4 * tail * (1 - tail)), 0.0);
    const f64 z = sqrt(depth * (2 - (2 - pi<f64> / 2) / (1 + depth / 12)));
    return upper ? z : -z;
  }
};

GA_INLINE Target lower_tail(f64 p) { return p > 0.5 ? Target{1 - p, true} : Target{p, false}; }
GA_INLINE Target upper_tail(f64 q) { return lower_tail(q).swapped(); }

// The x >= 0 at which `distribution(x)`, whose lower tail grows with x, meets the target.
//
// This is Newton's method on the logarithm of the tail as a function of log x, or the secant method
// where there is no slope. For the gamma and beta distributions that function is concave, so any
// start will do. A step that leaves the bracket, and every step after the first 40, is replaced by
// halving the count of numbers in the bracket, which ends within 64 more.
template <class Distribution>
GA_INLINE f64 invert(Distribution distribution, Target target, f64 start) {
  using F = FloatTraits<f64>;
  if (!(target.tail >= 0)) return F::nan();
  if (target.tail == 0) return target.upper ? F::infinity() : 0;
  f64 low = 0, high = F::infinity(), previous = F::nan(), previous_excess = F::nan();
  f64 x = isnan(start) ? 1 : at_least(at_most(start, F::max()), F::min_subnormal());
  for (int steps = 0;; ++steps) {
    const Tails here = distribution(x);
    const f64 tail = target.upper ? here.upper : here.lower;
    if (isnan(tail)) return tail;
    if (tail == target.tail) return x;
    const f64 relative = (tail - target.tail) / target.tail;
    const f64 logarithm = fabs(relative) < 0.5 ? log1p(relative) : log(tail) - log(target.tail);
    const f64 excess = target.upper ? -logarithm : logarithm;
    (excess > 0 ? high : low) = x;

    f64 step = -excess * tail / here.slope, left = excess * excess;
    if (here.slope == 0) {
      const f64 stride = log1p((x - previous) / previous);
      step = steps == 0 ? copysign(0.01 / sqrt(1 + x), -excess)
                        : excess * stride / (previous_excess - excess);
      left = fabs(excess * previous_excess);
    }
    f64 next = fabs(step) < 1 ? fma(x, expm1(step), x) : x * exp(step);
    const bool sound = isfinite(step) && step != 0;
    if (sound && left < 1e-18 && fabs(step) < 1e-6) return next;
    if (sound && here.slope != 0 && fabs(step) < 1e-16) return next;
    next = at_least(at_most(next, F::max()), F::min_subnormal());
    const u64 first = bit_cast<u64>(low), count = bit_cast<u64>(high) - first;
    if (count <= 1) return low == 0 ? low : isinf(high) ? high : x;
    if (sound && next == x) next = nextafter(x, excess > 0 ? low : high);
    if (!(sound && steps < 40 && next > low && next < high)) {
      next = bit_cast<f64>(first + count / 2);
    }
    previous = x;
    previous_excess = excess;
    x = next;
  }
}

// Roughly the logarithm of the quantile of a gamma distribution, z deviations from its middle.
GA_DEVICE f64 rough_log_quantile(f64 a, f64 z) {
  const f64 t = z / sqrt(a);
  return log(a) + (z > 0 ? log1p(t + t * t / 3) : t - t * t / 6);
}

}  // namespace ga::special::tails
