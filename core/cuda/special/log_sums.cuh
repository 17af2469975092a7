// The steps of logsumexp before and after its sums. The largest terms are summed apart from the
// rest, so that a small rest keeps its digits.
#pragma once

#include "ops/complex_exponential.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special::log_sums {

// weight exp(x - largest), as the real part for a largest term and as the imaginary part for
// another. One complex sum then gives both totals.
template <class T>
GA_INLINE Complex<T> sorted_term(T x, T largest, T weight) {
  return x == largest ? Complex<T>{weight, 0} : Complex<T>{0, weight * exp(x - largest)};
}

// The logarithm of |top + rest| exp(largest), and the sign of that sum.
template <class T>
GA_DEVICE Pair<T, T> finish(T top, T rest, f64 largest) {
  if (isnan(taxicab(top))) return {not_a_number<T>(), not_a_number<T>()};
  if (largest == -highest<f64>()) return {cast<T>(largest), T{}};
  const T total = top + rest;
  const bool dominant = taxicab(rest) < 0.5 * taxicab(top) && isfinite(taxicab(top));
  if constexpr (is_complex<T>) {
    const f64 size = hypot(total.re, total.im);
    const f64 logarithm = dominant ? log_magnitude(top, false) + log_magnitude(rest / top, true)
                                   : log_magnitude(total, false);
    return {{logarithm + largest, atan2(total.im, total.re)}, size == 0 ? total : total / size};
  } else {
    const f64 logarithm = (dominant ? log(fabs(top)) + log1p(rest / top) : log(fabs(total)));
    const f64 result = logarithm + largest;
    return {result, isnan(result) ? result : (total > 0) - (total < 0)};
  }
}

}  // namespace ga::special::log_sums
