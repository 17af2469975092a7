// The inverses of the incomplete beta functions, and the distributions that come from those
// functions: binomial, negative binomial, F and Student's t.
#pragma once

#include "special/erfinv.cuh"
#include "special/incomplete_beta.cuh"
#include "special/inversion.cuh"

namespace ga::special::tails {

// The odds x / (1 - x) keep the digits of both ends, and make the tails log-concave.
struct BetaInOdds {
  f64 a, b;
  GA_INLINE Tails operator()(f64 odds) const {
    return beta_tails_at_odds(a, b, wide(odds), wide(1));
  }
};

struct BetaInSecond {
  f64 a;
  Wide x, y;
  GA_INLINE Tails operator()(f64 b) const {
    const Tails tails = regular_beta_tails(a, b, x, y);
    return {tails.lower, tails.upper, 0};
  }
};

// Roughly the logarithm of the odds at the target, as a ratio of two gamma variables.
GA_NOINLINE f64 rough_log_odds(f64 a, f64 b, Target target) {
  const f64 z = target.deviations();
  const f64 guess = rough_log_quantile(a, z / sqrt(1 + a / b)) -
                    rough_log_quantile(b, -z / sqrt(1 + b / a));
  if (a > 1e6 && b > 1e6) return guess;
  // The lower tail is at most odds^a / (a beta(a, b)), and the upper one likewise.
  const f64 log_beta = regular_beta(a, b).log_magnitude().high;
  const f64 least = (log(target.of(false)) + log(a) + log_beta) / a;
  const f64 most = -(log(target.of(true)) + log(b) + log_beta) / b;
  if (least + log(a + b + 1) < -3) return least;
  if (most - log(a + b + 1) > 3) return most;
  return at_least(at_most(guess, most), least);
}

GA_NOINLINE f64 beta_odds(f64 a, f64 b, Target target) {
  if (!(a > 0 && b > 0) || (target.tail != 0 && (isinf(a) || isinf(b)))) {
    return FloatTraits<f64>::nan();
  }
  if (a == b && target.tail == 0.5) return 1;
  return invert(BetaInOdds{a, b}, target, exp(rough_log_odds(a, b, target)));
}

GA_DEVICE f64 beta_quantile(f64 a, f64 b, Target target) {
  const f64 odds = beta_odds(a, b, target);
  return isinf(odds) ? 1 : (wide(odds) / (wide(odds) + 1)).high;
}

// The b at which the tails at x meet the target.
GA_NOINLINE f64 beta_second(f64 a, Wide x, Wide y, Target target) {
  if (!(a > 0 && x.high >= 0 && y.high >= 0 && target.tail >= 0)) return FloatTraits<f64>::nan();
  if (target.tail != 0 && (isinf(a) || x.high == 0 || y.high == 0)) return FloatTraits<f64>::nan();
  return invert(BetaInSecond{a, x, y}, target, a * y.high / x.high);
}

// The chances of at most k successes in n trials, and of more.
GA_DEVICE Tails binomial_tails(f64 k, f64 n, f64 p) {
  k = floor(k);
  n = trunc(n);
  if (!(k <= n && isfinite(n) && p >= 0 && p <= 1)) return no_tails();
  if (k < 0) return {FloatTraits<f64>::nan(), 1, 0};
  return k == n ? certain(true) : beta_tails(k + 1, n - k, p).swapped();
}

// The chances of at most k failures before the nth success, and of more.
GA_DEVICE Tails negative_binomial_tails(f64 k, f64 n, f64 p) {
  if (!(k > -1 && n >= 1 && isfinite(k) && isfinite(n))) return no_tails();
  return beta_tails(trunc(n), trunc(k) + 1, p);
}

GA_DEVICE Tails fisher_tails(f64 first, f64 second, f64 x) {
  if (!(first > 0 && second > 0 && x >= 0)) return no_tails();
  if (isinf(x)) return certain(true);
  if (isinf(first) || isinf(second)) return no_tails();
  const bool large = x > 1;
  return beta_tails_at_odds(first / 2, second / 2, large ? wide(first) : wide(first) * x,
                            large ? wide(second) / x : wide(second));
}

// The distribution of |t|.
GA_NOINLINE Tails student_tails(f64 freedom, f64 t) {
  if (freedom < 1e-300) return certain(isinf(t));  // 2 / freedom may overflow
  if (freedom > 1e25) {
    const f64 slope = errors::exp_of_square(t, -0.5) * t * (2 / root_two_pi);
    return {erf(t * errors::root_half<f64>), 2 * errors::normal_tail(t), slope};
  }
  if (t > 1e100 && isfinite(t)) {
    // The odds would underflow long before the tail does.
    const Wide exponent = (wide_log(wide(freedom)) * 0.5 - wide_log(wide(t))) * freedom;
    const f64 upper = (Scaled{2 / freedom, exponent} / regular_beta(freedom / 2, 0.5)).value();
    return {1 - upper, upper, freedom * upper};
  }
  const Tails tails = beta_tails_at_odds(0.5, freedom / 2, wide(t) * t, wide(freedom));
  return {tails.lower, tails.upper, 2 * tails.slope};
}

struct StudentInPoint {
  f64 freedom;
  GA_INLINE Tails operator()(f64 t) const { return student_tails(freedom, t); }
};

struct StudentInFreedom {
  f64 t;
  GA_INLINE Tails operator()(f64 freedom) const {
    const Tails tails = student_tails(freedom, t);
    return {tails.lower, tails.upper, 0};
  }
};

GA_INLINE Target both_tails(f64 p) { return upper_tail(2 * (p < 0.5 ? p : 1 - p)); }

}  // namespace ga::special::tails

namespace ga::special {

GA_DEVICE f64 betaincinv(f64 a, f64 b, f64 p) {
  return tails::beta_quantile(a, b, tails::lower_tail(p));
}
GA_DEVICE f64 betainccinv(f64 a, f64 b, f64 q) {
  return tails::beta_quantile(a, b, tails::upper_tail(q));
}
GA_DEVICE f64 btdtria(f64 p, f64 b, f64 x) {
  if (x == 0) return FloatTraits<f64>::nan();
  return tails::beta_second(b, wide(1) - x, wide(x), tails::upper_tail(p));
}
GA_DEVICE f64 btdtrib(f64 a, f64 p, f64 x) {
  if (x == 0) return FloatTraits<f64>::nan();
  return tails::beta_second(a, wide(x), wide(1) - x, tails::lower_tail(p));
}

GA_DEVICE f64 bdtr(f64 k, f64 n, f64 p) { return tails::binomial_tails(k, n, p).lower; }
GA_DEVICE f64 bdtrc(f64 k, f64 n, f64 p) { return tails::binomial_tails(k, n, p).upper; }
GA_DEVICE f64 bdtri(f64 k, f64 n, f64 y) {
  return isinf(n) ? n - n : betainccinv(floor(k) + 1, trunc(n) - floor(k), y);
}

GA_DEVICE f64 nbdtr(f64 k, f64 n, f64 p) { return tails::negative_binomial_tails(k, n, p).lower; }
GA_DEVICE f64 nbdtrc(f64 k, f64 n, f64 p) { return tails::negative_binomial_tails(k, n, p).upper; }
GA_DEVICE f64 nbdtri(f64 k, f64 n, f64 y) {
  return isinf(k) ? k - k : betaincinv(trunc(n), trunc(k) + 1, y);
}

GA_DEVICE f64 fdtr(f64 first, f64 second, f64 x) {
  return tails::fisher_tails(first, second, x).lower;
}
GA_DEVICE f64 fdtrc(f64 first, f64 second, f64 x) {
  return tails::fisher_tails(first, second, x).upper;
}
GA_DEVICE f64 fdtri(f64 first, f64 second, f64 p) {
  if (isinf(first) || isinf(second)) return FloatTraits<f64>::nan();
  const f64 odds = tails::beta_odds(first / 2, second / 2, tails::lower_tail(p));
  return odds == 0 || isinf(odds) ? odds : odds * (second / first);
}

GA_DEVICE f64 stdtr(f64 freedom, f64 t) {
  if (!(freedom > 0) || isnan(t)) return FloatTraits<f64>::nan();
  const f64 tail = tails::student_tails(freedom, fabs(t)).upper / 2;
  return t < 0 ? tail : 1 - tail;
}

GA_DEVICE f64 stdtrit(f64 freedom, f64 p) {
  using namespace tails;
  if (!(freedom > 0)) return FloatTraits<f64>::nan();
  if (freedom > 1e25) return ndtri(p);
  const Target target = both_tails(p);
  f64 start = fabs(ndtri(p));
  if (freedom < 1000) start = sqrt(freedom) * exp(rough_log_odds(0.5, freedom / 2, target) / 2);
  return copysign(invert(StudentInPoint{freedom}, target, start), p - 0.5);
}

// NaN where no Student distribution has that probability at t.
GA_DEVICE f64 stdtridf(f64 p, f64 t) {
  using namespace tails;
  if (!((p - 0.5) * t > 0 && isfinite(t) && p > 0 && p < 1)) return FloatTraits<f64>::nan();
  const f64 freedom = invert(StudentInFreedom{fabs(t)}, both_tails(p), 5);
  return isinf(freedom) ? FloatTraits<f64>::nan() : freedom;
}

}  // namespace ga::special
