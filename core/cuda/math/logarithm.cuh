// log, log2, log10 and log1p.
#pragma once

#include "math/coefficients.cuh"

namespace ga::elementary {

// x = 2^exponent (1 + fraction), with 1 + fraction between sqrt(1/2) and sqrt(2).
template <class T>
struct NearOne {
  int exponent;
  T fraction;
};

// For positive, normal x.
template <class T>
GA_INLINE NearOne<T> split_normal(T x) {
  using F = FloatTraits<T>;
  using Bits = typename F::Bits;
  // The top 32 bits place the boundary well enough, and GPUs have no 64-bit integer unit.
  constexpr int dropped = 8 * sizeof(T) - 32;
  constexpr int point = F::fraction_bits - dropped;
  const Bits bits = bit_cast<Bits>(x);
  const u32 boundary = u32(bit_cast<Bits>(sqrt2<T> / 2) >> dropped);
  const int exponent = int(u32(bits >> dropped) - boundary) >> point;
  return {exponent, bit_cast<T>(bits - (Bits(u32(exponent) << point) << dropped)) - 1};
}

// For positive, finite x.
template <class T>
GA_INLINE NearOne<T> split_near_one(T x) {
  using F = FloatTraits<T>;
  const bool subnormal = x < F::min_normal();
  const NearOne<T> parts = split_normal(subnormal ? x * F::power_of_two(F::digits) : x);
  return {parts.exponent - (subnormal ? F::digits : 0), parts.fraction};
}

// exponent ln 2 + log1p(f) + correction.
template <class T>
GA_INLINE T natural_log(T exponent, T f, T correction) {
  using C = Coefficients<T>;
  return fma(exponent, C::ln2_high, f + fma(f * f, C::log1p(f), correction));
}

// `result` if x is positive and finite, and otherwise what every logarithm gives for x.
template <class T>
GA_INLINE T with_log_limits(T x, T result) {
  using F = FloatTraits<T>;
  result = x < F::infinity() ? result : x;
  return x <= 0 ? (x == 0 ? -F::infinity() : F::nan()) : result;
}

// log(1 + x) + doublings ln 2, for finite x > -1.
template <class T>
GA_INLINE T log1p_wide(Twofold<T> x, int doublings = 0) {
  const int exponent = split_normal(1 + x.high).exponent;
  // In two steps, because 2^-exponent can be subnormal.
  const T shrink = FloatTraits<T>::power_of_two(2 - exponent) * T(0.25);
  const T f = fma(x.high, shrink, shrink - 1);
  const T lost = fma(x.low, shrink, fma(x.high, shrink, (shrink - 1) - f));
  const T e = T(exponent + doublings);
  // 1 - f stands in for the derivative 1 / (1 + f).
  return natural_log(e, f, fma(e, Coefficients<T>::ln2_low, fma(-f, lost, lost)));
}

}  // namespace ga::elementary

namespace ga {

template <class T>
GA_INLINE IfFloat<T> log(T x) {
  using namespace elementary;
  const NearOne<T> parts = split_near_one(x);
  const T e = T(parts.exponent);
  return with_log_limits(x, natural_log(e, parts.fraction, e * Coefficients<T>::ln2_low));
}

template <class T>
GA_INLINE IfFloat<T> log2(T x) {
  using namespace elementary;
  using C = Coefficients<T>;
  const NearOne<T> parts = split_near_one(x);
  const T f = parts.fraction;
  const T tail = f * fma(f * C::log2e_high, C::log1p(f), C::log2e_low);
  return with_log_limits(x, T(parts.exponent) + fma(f, C::log2e_high, tail));
}

template <class T>
GA_INLINE IfFloat<T> log10(T x) {
  using namespace elementary;
  using C = Coefficients<T>;
  const NearOne<T> parts = split_near_one(x);
  const T e = T(parts.exponent);
  const T f = parts.fraction;
  const T tail = fma(f, fma(f * C::log10e_high, C::log1p(f), C::log10e_low), e * C::log10_2_low);
  return with_log_limits(x, fma(e, C::log10_2_high, fma(f, C::log10e_high, tail)));
}

template <class T>
GA_INLINE IfFloat<T> log1p(T x) {
  using namespace elementary;
  return with_log_limits(1 + x, copysign(log1p_wide(Twofold<T>{x, 0}), x));
}

}  // namespace ga
