// The limiting distribution of the two-sided Kolmogorov-Smirnov statistic.
#pragma once

#include "special/inversion.cuh"

namespace ga::special::tails {

// Each tail is a theta series, and a few terms of the smaller one are enough.
struct Kolmogorov {
  GA_DEVICE Tails operator()(f64 x) const {
    if (x < 0.03) return certain(false);
    if (x < 0.83) {
      const Wide angle = Wide{Coefficients<f64>::half_pi_high, Coefficients<f64>::half_pi_low} / x;
      const Wide depth = angle * angle * 0.5;
      const f64 front = root_two_pi / x * wide_exp(-depth), q = exp(-8 * depth.high);
      const f64 lower = front * horner(q, 1.0, 1.0, 0.0, 1.0);
      return {lower, 1 - lower, 2 * depth.high * front * horner(q, 1.0, 9.0, 0.0, 25.0) - lower};
    }
    const f64 q = errors::exp_of_square(x, -2.0), q3 = q * q * q, q5 = q3 * q * q, q7 = q5 * q * q;
    const f64 upper = 2 * q * (1 - q3 * (1 - q5 * (1 - q7 * (1 - q7 * q * q))));
    return {1 - upper, upper, 8 * x * x * q * (1 - q3 * (4 - q5 * (9 - 16 * q7)))};
  }
};

}  // namespace ga::special::tails

namespace ga::special {

GA_DEVICE f64 kolmogorov(f64 x) { return tails::Kolmogorov{}(x).upper; }

GA_DEVICE f64 kolmogi(f64 q) {
  const f64 start = q <= 0.5 ? sqrt((ln2<f64> - log(q)) / 2) : pi<f64> / sqrt(10 - 8 * log(1 - q));
  return tails::invert(tails::Kolmogorov{}, tails::upper_tail(q), start);
}

}  // namespace ga::special
