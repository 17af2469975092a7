// The inverses of the incomplete gamma functions, and the distributions that come from those
// functions: gamma, chi-square and Poisson.
#pragma once

#include "special/incomplete_gamma.cuh"
#include "special/inversion.cuh"

namespace ga::special::tails {

struct GammaInPoint {
  f64 a;
  GA_INLINE Tails operator()(f64 x) const { return gamma_tails(a, x); }
};

// The tails change places, so that the lower one grows.
struct GammaInShape {
  f64 x;
  GA_INLINE Tails operator()(f64 a) const {
    const Tails tails = gamma_tails(a, x);
    return {tails.upper, tails.lower, 0};
  }
};

GA_NOINLINE f64 gamma_quantile(f64 a, Target target) {
  if (!(a >= 0) || (target.tail != 0 && (a == 0 || isinf(a)))) return FloatTraits<f64>::nan();
  const f64 z = target.deviations();
  f64 start = a + z * sqrt(a);
  if (a < 1e6) {
    // The lower tail is at most x^a / gamma(1 + a), and close to that near the origin.
    const f64 least = (log(target.of(false)) + log_gamma_right(1 + a)) / a;
    start = exp(least < -3 ? least : at_least(rough_log_quantile(a, z), least));
  }
  return invert(GammaInPoint{a}, target, start);
}

// The a at which the tails at x meet the target.
GA_NOINLINE f64 gamma_shape(f64 x, Target target) {
  if (!(x > 0 && target.tail >= 0) || (target.tail != 0 && isinf(x))) {
    return FloatTraits<f64>::nan();
  }
  const f64 start = x + 0.3 - target.deviations() * sqrt(x);
  return invert(GammaInShape{x}, target.swapped(), at_least(start, (x + 1) / 16));
}

// At rate x. Far out in a tail, the rounding of that product would be the largest error.
GA_DEVICE Tails gamma_tails_at_rate(f64 rate, f64 a, f64 x) {
  if (x < 0) return no_tails();
  const Wide point = wide(rate) * x;
  const Tails tails = gamma_tails(a, point.high);
  const f64 shift = point.low == 0 || a > 1e12 ? 0 : tails.slope * (point.low / point.high);
  return {tails.lower + shift, tails.upper - shift, tails.slope};
}

GA_DEVICE Tails poisson_tails(f64 k, f64 mean) {
  if (k < 0) return no_tails();
  return gamma_tails(floor(k) + 1, mean).swapped();
}

}  // namespace ga::special::tails

namespace ga::special {

GA_DEVICE f64 gammaincinv(f64 a, f64 p) { return tails::gamma_quantile(a, tails::lower_tail(p)); }
GA_DEVICE f64 gammainccinv(f64 a, f64 q) { return tails::gamma_quantile(a, tails::upper_tail(q)); }

GA_DEVICE f64 gdtr(f64 rate, f64 a, f64 x) { return tails::gamma_tails_at_rate(rate, a, x).lower; }
GA_DEVICE f64 gdtrc(f64 rate, f64 a, f64 x) { return tails::gamma_tails_at_rate(rate, a, x).upper; }
GA_DEVICE f64 gdtrix(f64 rate, f64 a, f64 p) {
  const bool undefined = rate >= 0 && (isinf(rate) || isinf(a) || (rate == 0 && a == 0));
  return undefined ? FloatTraits<f64>::nan() : gammaincinv(a, p) / rate;
}
GA_DEVICE f64 gdtria(f64 p, f64 a, f64 x) {
  return x == 0 || (a == 0 && x > 0 && isinf(x)) ? FloatTraits<f64>::nan() : gammaincinv(a, p) / x;
}
GA_DEVICE f64 gdtrib(f64 rate, f64 p, f64 x) {
  if (!(rate > 0 && isfinite(rate) && isfinite(x))) return FloatTraits<f64>::nan();
  if (x == 0 && p > 0 && p <= 1) return 0;
  return tails::gamma_shape(rate * x, tails::lower_tail(p));
}

GA_DEVICE f64 chdtr(f64 freedom, f64 x) { return gammainc(freedom / 2, x / 2); }
GA_DEVICE f64 chdtrc(f64 freedom, f64 x) { return gammaincc(freedom / 2, x / 2); }
GA_DEVICE f64 chdtri(f64 freedom, f64 q) { return 2 * gammainccinv(freedom / 2, q); }
GA_DEVICE f64 chdtriv(f64 p, f64 x) { return 2 * tails::gamma_shape(x / 2, tails::lower_tail(p)); }

GA_DEVICE f64 pdtr(f64 k, f64 mean) { return tails::poisson_tails(k, mean).lower; }
GA_DEVICE f64 pdtrc(f64 k, f64 mean) { return tails::poisson_tails(k, mean).upper; }
GA_DEVICE f64 pdtri(f64 k, f64 p) {
  return k > -1 && isfinite(k) && p < 1 ? gammainccinv(trunc(k) + 1, p) : FloatTraits<f64>::nan();
}
GA_DEVICE f64 pdtrik(f64 p, f64 mean) {
  if (!(p >= 0 && p < 1 && mean >= 0)) return FloatTraits<f64>::nan();
  if (mean == 0) return 0;
  return elementary::at_least(tails::gamma_shape(mean, tails::upper_tail(p)) - 1, 0.0);
}

}  // namespace ga::special
