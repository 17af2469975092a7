// Reduces an angle modulo pi / 2.
#pragma once

#include "math/coefficients.cuh"

namespace ga::elementary {

// angle = count pi/2 + high + low, modulo 2 pi, with |high + low| at most a little over pi / 4.
// `sum` is high + low, rounded. A caller pays only for the members it reads.
template <class T>
struct Quadrants {
  int count;
  T high, low, sum;
};

// Payne and Hanek's method, for angles from 2^17 up. The angle is an integer times 2^exponent, so
// early bits of 2 / pi add only whole turns. The next 192 are enough: no f64 lies within 2^-62 of
// a non-zero multiple of pi / 2.
GA_NOINLINE Quadrants<f64> split_huge_angle(f64 angle) {
  using F = FloatTraits<f64>;
  using C = Coefficients<f64>;
  if (isinf(angle)) return {0, F::nan(), F::nan(), F::nan()};
  const u64 bits = bit_cast<u64>(angle);
  const u64 integer = (bits & F::fraction_mask) | (F::fraction_mask + 1);
  const int exponent = int(bits >> F::fraction_bits) - F::bias - F::fraction_bits;

  const int first_bit = exponent + 62;
  const u64* words = two_over_pi_bits + (first_bit >> 6);
  const int shift = first_bit & 63;
  // Two right shifts, because one of 64 places is undefined.
  const u64 first = words[0] << shift | words[1] >> 1 >> (63 - shift);
  const u64 second = words[1] << shift | words[2] >> 1 >> (63 - shift);
  const u64 third = words[2] << shift | words[3] >> 1 >> (63 - shift);

  // Quadrants in fixed point, with 2 bits before the point and 126 after it.
  const u64 partial = integer * second;
  const u64 bottom = partial + multiply_high(integer, third);
  const u64 top = integer * first + multiply_high(integer, second) + (bottom < partial);
  const int count = int((top + (1ull << 61)) >> 62);

  // The signed fraction, in three pieces that each convert exactly.
  const f64 leading = f64(i64(top << 2) >> 14) * F::power_of_two(-50);
  const f64 middle = f64((top & 0xfff) << 40 | bottom >> 24) * F::power_of_two(-102);
  const f64 trailing = f64(u32(bottom & 0xffffff)) * F::power_of_two(-126);
  const Twofold<f64> fraction = ordered_sum(leading, middle);
  const Twofold<f64> product = exact_product(fraction.high, C::half_pi_high);
  const f64 low = fma(fraction.high, C::half_pi_low, product.low);
  const Twofold<f64> r =
      ordered_sum(product.high, fma(fraction.low + trailing, C::half_pi_high, low));
  return {count, r.high, r.low, r.high};
}

// For angle >= 0, or NaN.
template <class T>
GA_INLINE Quadrants<T> split_quadrants(T angle) {
  using C = Coefficients<T>;
  if (angle >= FloatTraits<T>::power_of_two(is_same<T, f32> ? 17 : 40)) {
    const Quadrants<f64> r = split_huge_angle(angle);
    const T high = T(r.high);
    return {r.count, high, T(is_same<T, f32> ? r.high - high : r.low), high};
  }
  const Integer<T> n = nearest_integer(angle, T(2 / pi<f64>));
  const T rough = fma(n.value, -C::half_pi_high, angle);  // Exact: the leading bits cancel.
  const Twofold<T> step = exact_product(n.value, -C::half_pi_low);
  const Twofold<T> r = ordered_sum(rough, step.high);
  return {n.word, r.high, fma(n.value, -C::half_pi_lowest, r.low + step.low),
          fma(n.value, -C::half_pi_lowest, fma(n.value, -C::half_pi_low, rough))};
}

}  // namespace ga::elementary
