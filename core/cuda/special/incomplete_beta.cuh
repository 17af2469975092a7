// The regularized incomplete beta functions. Throughout, y = 1 - x and gap = a y - b x, which is
// a + b times the distance of x below the mean. The slope is with respect to log(x / y).
#pragma once

#include "special/beta.cuh"
#include "special/tails.cuh"

namespace ga::special::tails {

GA_DEVICE Wide log_share(Wide x, Wide y) { return y.high < 0.25 ? wide_log1p(-y) : wide_log(x); }

// For a < 1, x <= 1/2 and b x <= 1: the series of (1 - t)^(b - 1), integrated term by term.
GA_NOINLINE Tails beta_near_origin(f64 a, f64 b, Wide x, f64 slope) {
  f64 term = 1, sum = 0;
  for (int n = 1; n < most_terms && fabs(term) > negligible * fabs(sum); ++n) {
    term *= (n - b) * x.high / n;
    sum += term / (a + n);
  }
  // gammaln(a + b) - gammaln(b), with an error in proportion to a.
  Wide start = wide(b), skipped = {0, 0};
  for (; start.high < stirling_from; start = start + 1) {
    skipped = skipped + (skipped + 1) * (wide(a) / start);
  }
  const Wide rise = stirling_difference(start, wide(a)) - wide_log1p(skipped);
  return from_logarithm(wide_log(x) * a + rise + log1p(reciprocal_excess(a)), a * sum, slope);
}

// The levels of the fraction in DLMF 8.17.22, two at a time, with x written in terms of the gap
// wherever it would cancel against 1.
struct BetaLevels {
  f64 a, b, x, y, gap;

  GA_INLINE Level operator()(f64 m) const {
    const f64 r = 1 / (a + 2 * m);
    const f64 even = m * ((b - m) * x * r) * (1 + 2 / (a + (2 * m - 1)));
    return {(a + (m - 1)) / (a + (2 * m - 2)) * fma(a + (m - 1), x, b * x) * even,
            (a + m) * r * (gap + fma(m, 2 + y, 1.0)) + m * (m + 1) * r + even};
  }
};

// For large a <= b. With r = a / b, let t = (1 + v) a / (a + b) and
// a (1 + r) z^2 / 2 = -a log(1 + v) - b log(1 - r v). The density in z has the factor f = z / v,
// whose Taylor series follows term by term from f - z f' = f (f + z) (f - r z).
GA_NOINLINE Tails beta_near_mean(f64 a, f64 b, Wide depth, bool right, f64 slope) {
  constexpr int terms = 16;
  const f64 r = a / b;
  f64 f[terms] = {1}, square[terms] = {1};
  GA_UNROLL
  for (int m = 1; m < terms; ++m) {
    f64 partial = 0, cube = m > 1 ? -r * f[m - 2] : 0;
    GA_UNROLL
    for (int k = 1; k < m; ++k) {
      partial = fma(f[k], f[m - k], partial);
      cube = fma(f[k], square[m - k], cube);
    }
    f[m] = fma(1 - r, square[m - 1], cube + partial) * (-1.0 / (m + 2));
    square[m] = fma(2.0, f[m], partial);
  }
  const f64 size = at_most(a * (1 + r), FloatTraits<f64>::max());
  return uniform_expansion<terms>(f, size, depth, right, slope);
}

// For positive, finite a and b, and for 0 <= x <= 1.
GA_NOINLINE Tails regular_beta_tails(f64 a, f64 b, Wide x, Wide y) {
  if (x.high == 0 || y.high == 0) return certain(y.high == 0);
  const Wide gap = y * a - x * b;
  const f64 smaller = at_most(a, b), larger = at_least(a, b);
  Scaled front;  // x^a y^b / beta(a, b)
  if (smaller < stirling_from) {
    front = Scaled{1, log_share(x, y) * a + log_share(y, x) * b} / regular_beta(a, b);
  } else {
    const Wide depth = deviance(a, -gap, x + x * b / a) + deviance(b, gap, y + y * a / b);
    const f64 rest = stirling_rest(a + b) - stirling_rest(a) - stirling_rest(b);
    front = {sqrt(smaller / (1 + smaller / larger)) / root_two_pi, -depth + rest};
    // The continued fraction is slow only within a few deviations of the mean.
    if (smaller >= 100 && depth.high <= smaller / 25) {
      const bool right = (gap.high < 0) == (a <= b);
      const Tails tails = beta_near_mean(smaller, larger, depth, right, front.value());
      return a <= b ? tails : tails.swapped();
    }
  }
  const f64 slope = front.value();
  const bool mirror = x.high * at_least(b, 1.0) > y.high * at_least(a, 1.0);
  // For huge parameters only the gap can tell which side x is on.
  const bool swap = smaller < 1 ? mirror : gap.high < 0;
  const f64 first = swap ? b : a, second = swap ? a : b, below = swap ? -gap.high : gap.high;
  Tails tails = certain(false);
  if (first < 1) {
    tails = beta_near_origin(first, second, swap ? y : x, slope);
  } else if (slope > 0) {
    const BetaLevels levels = {first, second, (swap ? y : x).high, (swap ? x : y).high, below};
    const f64 lower = slope * ((1 + 1 / first) / continued_fraction(below + 1, levels));
    tails = {lower, 1 - lower, slope};
  }
  return swap ? tails.swapped() : tails;
}

// A parameter of zero or infinity puts all the weight at one end.
GA_DEVICE Tails beta_tails(f64 a, f64 b, f64 x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (a == b && (a == 0 || isinf(a)))) {
    return no_tails();
  }
  if (a == 0 || isinf(b)) return certain(x > 0);
  if (b == 0 || isinf(a)) return certain(x == 1);
  return regular_beta_tails(a, b, wide(x), wide(1) - x);
}

// At x / y = above / below.
GA_NOINLINE Tails beta_tails_at_odds(f64 a, f64 b, Wide above, Wide below) {
  const bool left = above.high < below.high;
  const Wide ratio = left ? above / below : below / above;
  const Wide near = ratio / (ratio + 1), far = wide(1) - near;
  return regular_beta_tails(a, b, left ? near : far, left ? far : near);
}

}  // namespace ga::special::tails

namespace ga::special {

GA_DEVICE f64 betainc(f64 a, f64 b, f64 x) { return tails::beta_tails(a, b, x).lower; }
GA_DEVICE f64 betaincc(f64 a, f64 b, f64 x) { return tails::beta_tails(a, b, x).upper; }

}  // namespace ga::special
