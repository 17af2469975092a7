// exp, exp2 and expm1.
#pragma once

#include "math/coefficients.cuh"

namespace ga::elementary {

// 2^n overflows above this exponent, and rounds to zero below its negative.
template <class T>
inline constexpr int saturating_exponent = FloatTraits<T>::bias + FloatTraits<T>::digits + 2;
template <class T> inline constexpr T exp_limit = saturating_exponent<T> * ln2<T>;

// x = n ln 2 + high + low, with |high + low| <= ln(2) / 2. `sum` is high + low, rounded.
template <class T>
struct Octaves {
  int n;
  T high, low, sum;
};

template <class T>
GA_INLINE Octaves<T> split_octaves(T x) {
  using C = Coefficients<T>;
  const Integer<T> n = nearest_integer(x, log2e<T>);
  const T high = fma(n.value, -C::ln2_high, x);  // Exact, because the leading bits cancel.
  return {n.word, high, n.value * -C::ln2_low, fma(n.value, -C::ln2_low, high)};
}

// For |x| <= exp_limit, or NaN.
template <class T>
GA_INLINE T exp_within_limit(T x) {
  const Octaves<T> r = split_octaves(x);
  return scale(horner(r.sum, T(1), T(1), Coefficients<T>::exp(r.sum)), r.n);
}

// 2^-n for n > -bias. It stops shrinking once it is negligible next to 1.
template <class T>
GA_INLINE T reciprocal_power_of_two(int n) {
  return FloatTraits<T>::power_of_two(-at_most(n, 2 * FloatTraits<T>::digits));
}

}  // namespace ga::elementary

namespace ga {

template <class T>
GA_INLINE IfFloat<T> exp(T x) {
  using namespace elementary;
  return exp_within_limit(at_least(at_most(x, exp_limit<T>), -exp_limit<T>));
}

template <class T>
GA_INLINE IfFloat<T> exp2(T x) {
  using namespace elementary;
  constexpr T limit = saturating_exponent<T>;
  x = at_least(at_most(x, limit), -limit);
  const Integer<T> n = nearest_integer(x, T(1));
  const T r = x - n.value;
  return scale(fma(r, Coefficients<T>::exp2(r), T(1)), n.word);
}

template <class T>
GA_INLINE IfFloat<T> expm1(T x) {
  using namespace elementary;
  constexpr T lowest = -(FloatTraits<T>::digits + 2) * ln2<T>;
  const Octaves<T> r = split_octaves(at_least(at_most(x, exp_limit<T>), lowest));
  // 2^n ((1 - 2^-n) + r + r^2 P(r)). The first two terms can cancel, so they are added exactly.
  const Twofold<T> offset = ordered_sum(T(1), -reciprocal_power_of_two<T>(r.n));
  const Twofold<T> head = ordered_sum(offset.high, r.high);
  const T tail = fma(r.sum * r.sum, Coefficients<T>::expm1(r.sum), r.low + (head.low + offset.low));
  return copysign(scale(head.high + tail, r.n), x);
}

}  // namespace ga
