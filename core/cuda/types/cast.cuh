// `astype` for one element. Every conversion rounds once and depends only on the value, so passing
// through a wider type on the way changes nothing.
#pragma once

#include "types/limits.cuh"
#include "types/traits.cuh"

namespace ga {

// C++ leaves NaN and values out of range undefined, and GPUs saturate. These are the answers of
// x86-64, and so of NumPy there: a conversion to i32 or i64 that yields the lowest value when it
// fails, of which narrower types keep the low bits.
template <class To, class From>
GA_INLINE To truncate_to_integer(From x) {
  if constexpr (is_same<To, u64>) {
    const bool upper = x >= (From)0x1p63;
    return (u64)truncate_to_integer<i64>(upper ? x - (From)0x1p63 : x) ^ (u64)upper << 63;
  } else if constexpr (is_one_of<To, i64, u32>) {
    return (To)(fabs(x) < (From)0x1p63 ? (i64)x : lowest<i64>());
  } else {
    return (To)(fabs(x) < (From)0x1p31 ? (i32)x : lowest<i32>());
  }
}

// Truncates to f32 and sets the last bit if anything was lost ("round to odd"). Rounding that to a
// 16-bit format gives what rounding `x` itself would: it cannot land on a tie that `x` was not on.
template <class From>
GA_INLINE f32 round_to_odd(From x) {
  if constexpr (is_same<From, f64>) {
    const f32 nearest = (f32)x;
    const u32 truncated = bit_cast<u32>(nearest) - (fabs((f64)nearest) > fabs(x));
    return bit_cast<f32>(truncated | ((f64)nearest != x));
  } else if constexpr (is_integer<From> && sizeof(From) >= 4) {
    const bool negative = is_signed<From> && (i64)x < 0;
    const u64 magnitude = negative ? 0 - (u64)x : (u64)x;
    const u64 lost = (~0ull >> 24) >> leading_zeros(magnitude | 1);
    const f32 size = (f32)((magnitude | ((magnitude & lost) + lost)) & ~lost);
    return negative ? -size : size;
  } else {
    return (f32)x;
  }
}

template <class To, class From>
GA_INLINE To cast(From x) {
  if constexpr (is_same<To, From>) {
    return x;
  } else if constexpr (is_half<From>) {
    return cast<To>(widen(x));
  } else if constexpr (is_complex<From>) {
    if constexpr (is_complex<To>) return {(Real<To>)x.re, (Real<To>)x.im};
    else if constexpr (is_bool<To>) return (x.re != 0) | (x.im != 0);
    else return cast<To>(x.re);
  } else if constexpr (is_complex<To>) {
    return {(Real<To>)x, 0};
  } else if constexpr (is_same<To, f16>) {
    // An integer that f32 has to round is far beyond f16's range.
    if constexpr (is_same<From, f64>) return round_to_f16(round_to_odd(x));
    else return round_to_f16((f32)x);
  } else if constexpr (is_same<To, bf16>) {
    return round_to_bf16(round_to_odd(x));
  } else if constexpr (is_bool<To>) {
    return x != 0;
  } else if constexpr (is_integer<To> && is_float<From>) {
    return truncate_to_integer<To>(x);
  } else {
    return (To)x;
  }
}

}  // namespace ga
