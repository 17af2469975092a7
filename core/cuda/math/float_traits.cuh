// The layout of f32 and f64, and the functions that need nothing but that layout.
#pragma once

#include "portability.cuh"

namespace ga {

template <class T, class Word, int Digits>
struct BinaryFormat {
  using Float = T;
  using Bits = Word;
  static constexpr int digits = Digits;  // With the implicit leading bit.
  static constexpr int fraction_bits = Digits - 1;
  static constexpr int bias = (1 << (8 * sizeof(T) - Digits - 1)) - 1;
  static constexpr Bits sign_mask = Bits(1) << (8 * sizeof(T) - 1);
  static constexpr Bits fraction_mask = (Bits(1) << fraction_bits) - 1;
  static constexpr Bits exponent_mask = ~sign_mask & ~fraction_mask;

  // For 1 - bias <= n <= bias.
  static GA_INLINE T power_of_two(int n) { return bit_cast<T>(Bits(n + bias) << fraction_bits); }
  static GA_INLINE T infinity() { return bit_cast<T>(Bits(exponent_mask)); }
  static GA_INLINE T nan() { return bit_cast<T>(exponent_mask | Bits(1) << (fraction_bits - 1)); }
  static GA_INLINE T max() { return bit_cast<T>(exponent_mask - 1); }
  static GA_INLINE T min_normal() { return power_of_two(1 - bias); }
  static GA_INLINE T min_subnormal() { return bit_cast<T>(Bits(1)); }
  static GA_INLINE T epsilon() { return power_of_two(-fraction_bits); }
};

template <class T> struct FloatTraits {};
template <> struct FloatTraits<f32> : BinaryFormat<f32, u32, 24> {};
template <> struct FloatTraits<f64> : BinaryFormat<f64, u64, 53> {};

// As a return type, it keeps a template out of overload resolution for all but f32 and f64.
template <class T> using IfFloat = typename FloatTraits<T>::Float;

template <class T> inline constexpr T pi = T(3.14159265358979323846264338327950288);
template <class T> inline constexpr T ln2 = T(0.693147180559945309417232121458176568);
template <class T> inline constexpr T log2e = T(1.44269504088896340735992468100189214);
template <class T> inline constexpr T log10e = T(0.434294481903251827651128918916605082);
template <class T> inline constexpr T sqrt2 = T(1.41421356237309504880168872420969808);

GA_INLINE bool isnan(f32 x) { return x != x; }
GA_INLINE bool isnan(f64 x) { return x != x; }
GA_INLINE bool isinf(f32 x) { return fabs(x) == FloatTraits<f32>::infinity(); }
GA_INLINE bool isinf(f64 x) { return fabs(x) == FloatTraits<f64>::infinity(); }
GA_INLINE bool isfinite(f32 x) { return fabs(x) < FloatTraits<f32>::infinity(); }
GA_INLINE bool isfinite(f64 x) { return fabs(x) < FloatTraits<f64>::infinity(); }
GA_INLINE bool signbit(f32 x) { return bit_cast<i32>(x) < 0; }
GA_INLINE bool signbit(f64 x) { return bit_cast<i64>(x) < 0; }

// The fraction of x, of magnitude in [0.5, 1). Zeros, infinities and NaN come back as they are,
// with an exponent of 0.
template <class T>
GA_INLINE IfFloat<T> frexp(T x, int& exponent) {
  using F = FloatTraits<T>;
  using Bits = typename F::Bits;
  const bool subnormal = fabs(x) < F::min_normal();
  const Bits bits = bit_cast<Bits>(subnormal ? x * F::power_of_two(F::digits) : x);
  const int field = int((bits & F::exponent_mask) >> F::fraction_bits);
  const bool ordinary = x != 0 && isfinite(x);
  exponent = ordinary ? field - (F::bias - 1) - (subnormal ? F::digits : 0) : 0;
  return ordinary ? bit_cast<T>((bits & ~F::exponent_mask) | bit_cast<Bits>(T(0.5))) : x;
}

template <class T>
GA_INLINE IfFloat<T> ldexp(T x, int n) {
  using F = FloatTraits<T>;
  int exponent;
  const T fraction = frexp(x, exponent);
  constexpr int far = 4 * F::bias;
  constexpr int limit = F::bias + 2 * F::digits;
  n = exponent + (n < -far ? -far : n > far ? far : n);
  n = n < -limit ? -limit : n > limit ? limit : n;
  // The first product is exact, so a subnormal result is rounded only once.
  return fraction * F::power_of_two(n >> 1) * F::power_of_two(n - (n >> 1));
}

template <class T>
GA_INLINE IfFloat<T> nextafter(T x, T toward) {
  using F = FloatTraits<T>;
  if (isnan(x) || isnan(toward)) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return copysign(F::min_subnormal(), toward);
  const auto bits = bit_cast<typename F::Bits>(x);
  return bit_cast<T>((x < toward) == (x > 0) ? bits + 1 : bits - 1);
}

}  // namespace ga
