// The gamma function of a real number, its reciprocal, its sign and its logarithm.
#pragma once

#include "special/gamma_coefficients.cuh"
#include "special/half_turns.cuh"
#include "special/wide.cuh"

namespace ga::special::gammas {

using namespace elementary;

// Stirling's series serves from here on.
inline constexpr f64 stirling_from = 8;

template <class T> GA_INLINE bool is_pole(T x) { return x <= 0 && x == floor(x); }
GA_INLINE bool is_pole(Wide x) { return is_pole(x.high) && x.low == floor(x.low); }

// gammaln(x) - ((x - 1/2) log x - x + log(2 pi) / 2), for x >= stirling_from.
template <class T>
GA_INLINE T stirling_rest(T x) {
  const T r = 1 / x;
  return r * GammaCoefficients<T>::stirling(r * r);
}

// 1 / gamma(1 + a) - 1, which keeps its digits next to a = 0, for -1/2 <= a <= 3/2.
GA_DEVICE f64 reciprocal_excess(f64 a) {
  const f64 t = a > 0.5 ? a - 1 : a;
  const f64 p = GammaCoefficients<f64>::reciprocal(t);
  return a > 0.5 ? t * (p - 1) / a : t * p;
}

// sin(pi x).
GA_NOINLINE f64 wide_sin_pi(Wide x) {
  const Wide rest = wide(x.high - 2 * rint(x.high / 2)) + (x.low - 2 * rint(x.low / 2));
  const f64 n = rint(rest.high), sine = sin_pi((rest.high - n) + rest.low);
  return fabs(n) == 1 ? -sine : sine;
}

// gamma(x) for a finite x other than a pole. The factor lies between 1e-100 and 1e100, unless x is
// closer than that to a negative pole.
GA_NOINLINE Scaled scaled_gamma(Wide x) {
  using C = GammaCoefficients<f64>;
  const f64 n = rint(x.high);
  const Wide size = x.high < 0 ? -x : x;
  if (size.high < 1e-100) return {copysign(1.0, x.high), -wide_log(size)};
  // The factorials that f64 holds exactly come out so.
  if (size.high < stirling_from || (x.high == n && n > 0 && n <= 23)) {
    const f64 t = (x.high - n) + x.low;
    f64 above = 1, below = 1 + reciprocal_excess(t);
    for (f64 k = 1; k < n; ++k) above *= t + k;
    for (f64 k = 0; k >= n; --k) below *= t + k;
    return {above / below, {0, 0}};
  }
  const Wide constant = Wide{C::half_log_two_pi, C::half_log_two_pi_low} - 0.5;
  const Wide logarithm = wide_log(size) - 1;
  if (x.high > 0) return {1, (size - 0.5) * logarithm + constant + stirling_rest(size.high)};
  // gamma(x) = pi / (sin(pi x) gamma(1 - x)).
  const Wide exponent = (size + 0.5) * logarithm + constant + 1 + stirling_rest(size.high);
  return {pi<f64> / wide_sin_pi(x), -exponent};
}

// gammaln(x) for x >= -3/4, with one logarithm whichever way x goes.
template <class T>
GA_INLINE T log_gamma_right(T x) {
  using C = GammaCoefficients<T>;
  const bool far = !(x < T(stirling_from));
  T t = x, product = x;
  if (x < T(0.25)) {
    product = fabs(fma(x, x, x));
  } else if (x < T(1.25)) {
    t = x - 1;
  } else if (!far) {
    product = 1;
    for (t = x - 2; t > T(0.25); t -= 1) product *= t + 1;
  }
  const T logarithm = log(product);
  if (far) return fma(x - T(0.5), logarithm - 1, stirling_rest(x) + (C::half_log_two_pi - T(0.5)));
  return fma(t, C::log_near_two(t), x < T(1.25) ? 0 - logarithm : logarithm);
}

// gammaln(x) for x < -3/4.
GA_NOINLINE f64 log_gamma_left(f64 x) {
  if (is_pole(x)) return isinf(x) ? x : FloatTraits<f64>::infinity();
  return scaled_gamma(wide(x)).log_magnitude().high;
}

}  // namespace ga::special::gammas

namespace ga::special {

GA_DEVICE f64 gamma(f64 x) {
  if (x == 0) return 1 / x;
  if (gammas::is_pole(x)) return FloatTraits<f64>::nan();
  return isfinite(x) ? gammas::scaled_gamma(wide(x)).value() : x;
}

GA_DEVICE f64 rgamma(f64 x) {
  if (x == 0 || isnan(x)) return x;
  if (gammas::is_pole(x) || isinf(x)) return 0;
  return (Scaled{1, {0, 0}} / gammas::scaled_gamma(wide(x))).value();
}

template <class T>
GA_INLINE IfFloat<T> gammasgn(T x) {
  if (x >= 0) return copysign(T(1), x);
  if (isnan(x) || x == floor(x)) return FloatTraits<T>::nan();
  const T half = floor(x) * T(0.5);
  return half == floor(half) ? 1 : -1;
}

// The logarithm of the absolute value. Its zeros on the left need f64.
template <class T>
GA_DEVICE IfFloat<T> gammaln(T x) {
  return x < T(-0.75) ? T(gammas::log_gamma_left(x)) : gammas::log_gamma_right(x);
}

template <class T>
GA_DEVICE IfFloat<T> loggamma(T x) {
  return x < 0 ? FloatTraits<T>::nan() : gammas::log_gamma_right(x);
}

GA_DEVICE f64 multigammaln(f64 a, f64 dimension) {
  f64 sum = dimension * (dimension - 1) / 4 * log(pi<f64>);
  for (f64 j = dimension - 1; j >= 0; --j) sum += gammas::log_gamma_right(a - j / 2);
  return sum;
}

}  // namespace ga::special
