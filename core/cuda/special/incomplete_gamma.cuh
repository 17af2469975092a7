// The regularized incomplete gamma functions.
#pragma once

#include "special/tails.cuh"

namespace ga::special::tails {

// For a < 1 and x <= 1: the series of exp(-t), integrated term by term.
GA_DEVICE Tails gamma_near_origin(f64 a, f64 x) {
  f64 sum = 0;
  for (f64 n = 19; n > 0; --n) sum = (sum + 1 / (a + n)) * (-x / n);
  const Wide exponent = wide_log(wide(x)) * a + log1p(reciprocal_excess(a));
  return from_logarithm(exponent, a * sum, a * exp(exponent.high - x));
}

// The levels of Legendre's continued fraction for the upper tail.
struct GammaLevels {
  f64 a, gap;
  GA_INLINE Level operator()(f64 m) const { return {m * (a - m), gap + (2 * m + 1)}; }
};

GA_NOINLINE Tails gamma_tails(f64 a, f64 x) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || isinf(a)))) return no_tails();
  if (a == 0 || x == 0 || isinf(a) || isinf(x)) return certain(x > a);
  if (a < 1 && x <= 1) return gamma_near_origin(a, x);

  f64 slope;  // x^a exp(-x) / gamma(a)
  if (a < stirling_from) {
    slope = (Scaled{1, wide_log(wide(x)) * a - x} / scaled_gamma(wide(a))).value();
  } else {
    const Wide depth = deviance(a, wide(x) - a, wide(x) / a);
    slope = Scaled{sqrt(a) / root_two_pi, -depth - stirling_rest(a)}.value();
    if (a >= 16 && depth.high <= a / 2) {
      return uniform_expansion<30>(uniform_gamma_series, a, depth, x > a, slope);
    }
  }
  if (slope == 0) return certain(x > a);
  if (x >= a) {
    const f64 upper = slope / continued_fraction((x - a) + 1, GammaLevels{a, x - a});
    return {1 - upper, upper, slope};
  }
  f64 term = 1, sum = 0;
  for (int n = 1; n < most_terms && term > negligible; ++n) {
    term *= x / (a + n);
    sum += term;
  }
  const f64 lower = slope * ((1 + sum) / a);
  return {lower, 1 - lower, slope};
}

}  // namespace ga::special::tails

namespace ga::special {

GA_DEVICE f64 gammainc(f64 a, f64 x) { return tails::gamma_tails(a, x).lower; }
GA_DEVICE f64 gammaincc(f64 a, f64 x) { return tails::gamma_tails(a, x).upper; }

}  // namespace ga::special
