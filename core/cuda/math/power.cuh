// pow, as exp(y log |x|) with enough extra digits that a representable power comes out exact.
#pragma once

#include "math/exponential.cuh"
#include "math/logarithm.cuh"

namespace ga::elementary {

// For positive, finite x. It keeps some 11 extra bits, since exp multiplies the relative error
// of its argument by up to exp_limit.
template <class T>
GA_INLINE Twofold<T> log_wide(T x) {
  using C = Coefficients<T>;
  const NearOne<T> parts = split_near_one(x);
  const T e = T(parts.exponent);
  const T f = parts.fraction;

  // With s = f / (2 + f), log1p(f) = 2s + s^3 (2/3 + s^2 P(s^2)).
  const T reciprocal = 1 / (2 + f);
  const T s = f * reciprocal;
  const T s_low = fma(-s, f, fma(T(-2), s, f)) * reciprocal;
  const Twofold<T> square = exact_product(s, s);
  const T z = square.high;
  Twofold<T> cube = exact_product(z, s);
  cube.low = fma(square.low, s, cube.low);

  const T p = C::log_ratio(z);
  const T factor = fma(z, p, C::two_thirds_high);
  const T factor_low =
      fma(z, p, C::two_thirds_high - factor) + fma(square.low, p, C::two_thirds_low);
  const Twofold<T> term = exact_product(cube.high, factor);
  T low = fma(cube.high, factor_low, fma(cube.low, factor, term.low));
  low = fma(2 * s_low, horner(z, T(1), T(1), T(1)), low);  // The derivative is 2 / (1 - z).

  const Twofold<T> series = ordered_sum(2 * s, term.high);
  const Twofold<T> total = ordered_sum(e * C::short_ln2_high, series.high);
  return ordered_sum(total.high, fma(e, C::short_ln2_low, total.low + (series.low + low)));
}

// The error before the last rounding is a few hundredths of an ULP.
template <class T>
GA_INLINE T exp_wide(Twofold<T> x) {
  if (fabs(x.high) > exp_limit<T>) x = {copysign(exp_limit<T>, x.high), 0};
  const Octaves<T> octaves = split_octaves(x.high);
  const T r = octaves.high;
  const T half = r * T(0.5);
  const Twofold<T> linear = ordered_sum(T(1), r);
  const T head = fma(half, r, linear.high);
  const T lost = fma(half, r, linear.high - head) + linear.low;
  const T tail = fma(r * r * r, Coefficients<T>::exp_precise(r), lost);
  return scale(head + fma(octaves.low + x.low, head + tail, tail), octaves.n);
}

}  // namespace ga::elementary

namespace ga {

template <class T>
GA_DEVICE IfFloat<T> pow(T x, T y) {
  using namespace elementary;
  using F = FloatTraits<T>;
  const T base = fabs(x);
  const Twofold<T> logarithm = log_wide(base);
  const Twofold<T> product = exact_product(y, logarithm.high);
  T result = exp_wide(Twofold<T>{product.high, fma(y, logarithm.low, product.low)});
  if (x > 0 && isfinite(x) && isfinite(y)) return result;

  if (y == 0 || x == 1) return 1;
  if (isnan(x) || isnan(y)) return x + y;
  if (base == 0 || isinf(base) || isinf(y)) {
    result = base == 1 ? T(1) : (base > 1) == (y > 0) ? F::infinity() : T(0);
  } else if (y != rint(y)) {
    return F::nan();
  }
  const bool odd = fabs(fma(T(-2), rint(y * T(0.5)), y)) == 1;
  return odd ? copysign(result, x) : result;
}

}  // namespace ga
