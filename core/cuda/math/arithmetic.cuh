// Polynomials, exact sums and products, and rounding to integers.
#pragma once

#include "math/float_traits.cuh"

namespace ga::elementary {

// The coefficients go from the constant term up.
template <class T, class... Higher>
GA_INLINE T horner(T x, T constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return constant;
  } else {
    return fma(horner(x, higher...), x, constant);
  }
}

// The number high + low, which has about twice the digits of T.
template <class T>
struct Twofold {
  T high, low;
};

// Exact if |a| >= |b|, or more generally if a is a multiple of the last place of b.
template <class T>
GA_INLINE Twofold<T> ordered_sum(T a, T b) {
  const T sum = a + b;
  return {sum, (a - sum) + b};
}

template <class T>
GA_INLINE Twofold<T> exact_product(T a, T b) {
  const T product = a * b;
  return {product, fma(a, b, -product)};
}

template <class T>
struct Integer {
  T value;
  int word;
};

// The integer nearest to a * b, for |a * b| < 2^(digits - 2). Adding a large number leaves it in
// the low bits, which is quicker on a GPU than a conversion and is defined for NaN too. `word` is
// the integer modulo 2^16, so that sums of words cannot overflow.
template <class T>
GA_INLINE Integer<T> nearest_integer(T a, T b) {
  using F = FloatTraits<T>;
  using Bits = typename F::Bits;
  const T shift = T(1.5) * F::power_of_two(F::fraction_bits);
  const T shifted = fma(a, b, shift);
  return {shifted - shift, i16(bit_cast<Bits>(shifted))};
}

// x * 2^n, for up to twice the exponent range. It rounds once if x * 2^(n / 2) is normal.
template <class T>
GA_INLINE T scale(T x, int n) {
  using F = FloatTraits<T>;
  const int half = n >> 1;
  return x * F::power_of_two(half) * F::power_of_two(n - half);
}

// NaN passes through both of these.
template <class T> GA_INLINE T at_most(T x, T limit) { return x > limit ? limit : x; }
template <class T> GA_INLINE T at_least(T x, T limit) { return x < limit ? limit : x; }

}  // namespace ga::elementary
