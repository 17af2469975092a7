// The orthogonal polynomials and Legendre functions at a degree that is not whole, where their
// hypergeometric forms (DLMF 18.5 and 14.3) define them. T is f64 or c128.
#pragma once

#include "ops/complex_exponential.cuh"
#include "special/gamma.cuh"
#include "special/hypergeometric.cuh"
#include "special/orthogonal.cuh"

namespace ga::special::fractional {

using hypergeometric::Place;
using orthogonal::Point;

// It is a constant for an integer, whose kernel then holds none of this code.
template <class N>
GA_INLINE bool is_fraction(N n) {
  if constexpr (is_same<N, f32> || is_same<N, f64>) return n != trunc(n) && !isnan(n);
  else return false;
}

GA_INLINE Scaled plain(f64 x) { return {x, {0, 0}}; }

GA_NOINLINE Scaled gamma_of(Wide x) {
  if (!isfinite(x.high)) return plain(not_a_number<f64>());
  return gammas::is_pole(x) ? plain(highest<f64>()) : gammas::scaled_gamma(x);
}

// gamma(n + c) / (gamma(c) n!), the value at the end of the interval where the series starts.
GA_DEVICE Scaled binomial(f64 n, Wide c) {
  // Within a rounding of the pole, the roundings would decide what it is multiplied by.
  if (gammas::is_pole(c.high + n) || gammas::is_pole(c + n)) return plain(not_a_number<f64>());
  return gamma_of(c + n) / gamma_of(c) / gamma_of(wide(n) + 1);
}

template <class T>
GA_DEVICE T times(Scaled weight, Recurrence<T> f) {
  using C = elementary::Coefficients<f64>;
  const f64 octaves = rint(weight.exponent.high * log2e<f64>);
  const Wide rest = weight.exponent - wide(C::ln2_high) * octaves - C::ln2_low * octaves;
  f.rescale(taxicab(f.current));
  f.current = f.current * (weight.factor * wide_exp(rest));
  f.exponent += octaves;
  return f.value();
}

template <class T>
GA_INLINE Place<T> place_of(Point<T> at) {
  const T near = -0.5 * at.gap, far = 1.0 - near;
  return real_part(at.x) < 0 ? Place<T>{far, near} : Place<T>{near, far};
}

// weight F(a, b; c; z), for an `a` that is not whole.
template <class T>
GA_NOINLINE T gauss(Scaled weight, f64 a, f64 b, f64 c, Place<T> at) {
  const hypergeometric::Equation<false> equation{a, b, c};
  if (!isfinite(b + c + weight.factor) || gammas::is_pole(c)) return not_a_number<T>();
  const f64 size = taxicab(at.z);
  if (isnan(size) || (is_complex<T> && isinf(size))) return not_a_number<T>();
  const bool beyond = real_part(at.w) < 0;
  Recurrence<T> f{};
  if (real_part(at.z) == -highest<f64>()) {
    // The larger of the powers in DLMF 15.8.2.
    const f64 low = a < b ? a : b, high = a < b ? b : a;
    const Scaled sign = weight * gamma_of(wide(c)) / gamma_of(wide(high)) / gamma_of(wide(c - low));
    return cast<T>(low == 0 ? weight.value() : sign.factor * (low < 0 ? highest<f64>() : 0));
  } else if (gammas::is_pole(b) && (beyond || at.w == T{})) {
    equation.series(at.z, f);  // It ends, so that there is no singular point.
  } else if (at.w == T{}) {
    // DLMF 15.4(ii).
    const Wide excess = wide(c) - a - b;
    const Scaled top = weight * gamma_of(wide(c));
    if (excess.high > 0) {
      const Scaled bottom = gamma_of(wide(c) - a) * gamma_of(wide(c) - b);
      return cast<T>((top * gamma_of(excess) / bottom).value());
    }
    return cast<T>(top.factor * gammasgn(a) * gammasgn(b) * highest<f64>());
  } else if (!beyond) {
    f = equation.solve(at);
  } else if constexpr (is_complex<T>) {
    // It rounds the singular point no closer than it ends, since errors grow on the way out.
    // As in SciPy, the cut belongs to the upper side, whatever the sign of the zero.
    const f64 distance = hypot(at.w.re, at.w.im), height = at.z.im < 0 ? -distance : distance;
    const Place<T> corner{{1, height}, {0, -height}};
    f = equation.solve(corner);
    equation.follow(f, corner, at);
  } else {
    return weight.factor * highest<f64>();  // SciPy's answer on the cut.
  }
  return times(weight, f);
}

template <class T>
GA_INLINE T legendre(f64 n, Point<T> at) {
  return gauss(plain(1), -n, n + 1, 1, place_of(at));
}

template <class T>
GA_INLINE T chebyt(f64 n, Point<T> at) {
  return gauss(plain(1), -n, n, 0.5, place_of(at));
}

template <class T>
GA_INLINE T chebyu(f64 n, Point<T> at) {
  return gauss(plain(n + 1), -n, n + 2, 1.5, place_of(at));
}

template <class T>
GA_INLINE T chebyc(f64 n, Point<T> at) {
  return 2.0 * fractional::chebyt(n, at);
}

template <class T>
GA_NOINLINE T gegenbauer(f64 n, f64 alpha, T x) {
  const Place<T> at = place_of(orthogonal::centred(x));
  return gauss(binomial(n, wide(2 * alpha)), -n, n + 2 * alpha, alpha + 0.5, at);
}

template <class T>
GA_NOINLINE T jacobi(f64 n, f64 alpha, f64 beta, T x) {
  const Place<T> at = place_of(orthogonal::centred(x));
  return gauss(binomial(n, wide(alpha) + 1), -n, n + (alpha + beta + 1), alpha + 1, at);
}

template <class T>
GA_NOINLINE T shifted_jacobi(f64 n, f64 p, f64 q, T x) {
  const Wide c = wide(p) - q + 1;
  return gauss(binomial(n, c) / binomial(n, wide(n) + p), -n, n + p, c.high, Place<T>{1.0 - x, x});
}

template <class T>
GA_NOINLINE T laguerre(f64 n, f64 alpha, T x) {
  const Scaled weight = binomial(n, wide(alpha) + 1);
  if (!(alpha > -1) || isnan(weight.factor + taxicab(x))) return not_a_number<T>();
  const f64 size = fabs(n) + fabs(alpha) + 1, far = 2000 + 2 * size * size;
  if (real_part(x) > far) return cast<T>(weight.factor * gammasgn(-n) * highest<f64>());
  if (real_part(x) > -far) {
    const hypergeometric::Equation<true> equation{-n, 0, alpha + 1};
    return times(weight, equation.solve(Place<T>{x, 1.0 - x}));
  }
  // Far to the left only the power is left of DLMF 13.7.2.
  const T logarithm = log_of(-x);
  const Scaled factorial = gamma_of(wide(n) + 1);
  if (isinf(taxicab(x))) return cast<T>((n > 0 ? highest<f64>() : 0) / factorial.factor);
  T sum = cast<T>(1.0);
  for (f64 k = 20; k >= 0; --k) sum = 1.0 - sum * ((k - n) * (k - n - alpha) / (k + 1)) / x;
  Wide exponent = wide(real_part(logarithm));
  if constexpr (is_complex<T>) sum = sum * complex_exp(c128{0, n * logarithm.im});
  else exponent = wide_log(wide(-x));
  return times(Scaled{1, exponent * n} / factorial, Recurrence<T>{T{}, sum});
}

// DLMF 14.3.1 at the order -|m|, and 14.9.3 from there.
GA_NOINLINE f64 lpmv(f64 m, f64 n, f64 x) {
  if (!orthogonal::is_degree(m) || !(x >= -1) || (m != 0 && x > 1)) return not_a_number<f64>();
  if (x == 1) return m == 0;
  const f64 order = fabs(m);
  Scaled weight = plain(m > 0 && is_odd(m) ? -1 : 1) / gamma_of(wide(order + 1));
  if (m > 0) weight = weight * gamma_of(wide(n) + (1 + m)) / gamma_of(wide(n) + (1 - m));
  // An infinity, with the sign that F has as it nears 1.
  if (x == -1) {
    const f64 sign = m == 0 ? gammasgn(-n) * gammasgn(n + 1)
                            : gammasgn(order + 1 + n) * gammasgn(order - n);
    return weight.factor * sign * highest<f64>();
  }
  if (m != 0) weight = weight * Scaled{1, wide_log((wide(1) - x) / (wide(1) + x)) * (order / 2)};
  return gauss(weight, -n, n + 1, order + 1, place_of(orthogonal::centred(x)));
}

}  // namespace ga::special::fractional
