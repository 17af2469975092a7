// Quotients, remainders and divisors. An integer divided by zero gives zero, and the lowest one
// divided by -1 wraps around to itself.
#pragma once

#include "ops/arithmetic.cuh"

namespace ga::op {

template <class T>
GA_INLINE T reciprocal(T a) {
  if constexpr (is_integer<T>) {
    // NumPy converts the float 1 / a, which is infinite for zero.
    return a == 0 ? cast<T>(highest<f32>()) : magnitude(a) == 1 ? a : (T)0;
  } else if constexpr (is_complex<T>) {
    const bool flat = ga::fabs(a.re) >= ga::fabs(a.im);
    const Real<T> larger = flat ? a.re : a.im;
    const Real<T> smaller = flat ? a.im : a.re;
    const Real<T> ratio = smaller / larger;
    const Real<T> divisor = larger + smaller * ratio;
    return {(flat ? 1 : ratio) / divisor, -(flat ? ratio : 1) / divisor};
  } else {
    return 1 / a;
  }
}

// The quotient rounded towards zero, and its remainder. Working on magnitudes avoids the one signed
// division that overflows.
template <class T>
GA_INLINE Pair<T, T> truncated_divmod(T a, T b) {
  if (b == 0) return {0, 0};
  const T quotient = (T)(magnitude(a) / magnitude(b));
  const T signed_quotient = is_negative(a) != is_negative(b) ? negative(quotient) : quotient;
  return {signed_quotient, subtract(a, multiply(signed_quotient, b))};
}

// A long loop on a GPU, so its four users share one copy.
template <class T>
GA_NOINLINE T float_fmod(T a, T b) {
  return ga::fmod(a, b);
}

template <class T>
GA_INLINE T fmod(T a, T b) {
  if constexpr (is_integer<T>) return truncated_divmod(a, b).second;
  else return float_fmod(a, b);
}

template <class T>
GA_INLINE Pair<T, T> divmod(T a, T b) {
  if constexpr (is_integer<T>) {
    const Pair<T, T> cut = truncated_divmod(a, b);
    const bool step = (cut.second != 0) & (is_negative(a) != is_negative(b));
    return {subtract(cut.first, (T)step), add(cut.second, step ? b : (T)0)};
  } else {
    // floor(a / b) would be one too high whenever the division rounds up to a whole number. The
    // remainder is exact, so the quotient comes from it and needs only snapping to a whole number.
    const T cut = float_fmod(a, b);
    const bool step = (cut != 0) & ((cut < 0) != (b < 0));
    const T near = (b == 0 ? a : a - cut) / b - (T)(step & (b != 0));
    const T below = ga::floor(near);
    const T quotient = near - below > (T)0.5 ? below + 1 : below;
    const T signed_zero = ga::copysign((T)0, a) * ga::copysign((T)1, b);
    return {near == 0 ? signed_zero : quotient,
            cut == 0 ? ga::copysign((T)0, b) : step ? cut + b : cut};
  }
}

template <class U>
GA_NOINLINE U euclid(U a, U b) {
  while (b != 0) {
    const U rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

template <class T>
GA_INLINE T gcd(T a, T b) {
  return (T)euclid(magnitude(a), magnitude(b));
}

template <class T>
GA_INLINE T lcm(T a, T b) {
  const Wrapping<T> divisor = euclid(magnitude(a), magnitude(b));
  return divisor == 0 ? (T)0 : (T)(magnitude(a) / divisor * magnitude(b));
}

}  // namespace ga::op
