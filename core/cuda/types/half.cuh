// The two 16-bit float formats. They only store: arithmetic happens in f32.
#pragma once

#include "portability.cuh"

namespace ga {

struct f16 {
  u16 bits;
};

struct bf16 {
  u16 bits;
};

#if defined(GA_NATIVE_HALF)

GA_INLINE f32 widen(f16 x) { return half_bits_to_float(x.bits); }
GA_INLINE f16 round_to_f16(f32 x) { return {float_to_half_bits(x)}; }

#else

// f32's exponent bias less f16's, in the position of f32's exponent.
inline constexpr u32 half_rebias = (127 - 15) << 23;

GA_INLINE f32 widen(f16 x) {
  const u32 magnitude = x.bits & 0x7fffu;
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00u ? 2 * half_rebias : half_rebias);
  const u32 subnormal = bit_cast<u32>((f32)(i32)magnitude * 0x1p-24f);
  return bit_cast<f32>((magnitude < 0x400u ? subnormal : normal) | (x.bits & 0x8000u) << 16);
}

GA_INLINE f16 round_to_f16(f32 x) {
  const f32 size = fabs(x);
  const u32 magnitude = bit_cast<u32>(size);
  const u32 normal = (magnitude - half_rebias + 0xfffu + (magnitude >> 13 & 1)) >> 13;
  // Floats just above 0.5 are 2^-24 apart, like f16's subnormals, so this sum does the rounding.
  const u32 subnormal = bit_cast<u32>(size + 0.5f) - bit_cast<u32>(0.5f);
  const u32 finite = size < 0x1p-14f ? subnormal : normal;
  const u32 bits = size < 0x1p16f ? finite : size == size ? 0x7c00u : 0x7e00u;
  return {(u16)(bits | (bit_cast<u32>(x) >> 16 & 0x8000u))};
}

#endif

GA_INLINE f32 widen(bf16 x) { return bit_cast<f32>((u32)x.bits << 16); }

GA_INLINE bf16 round_to_bf16(f32 x) {
  const u32 bits = bit_cast<u32>(x);
  // A NaN is made quiet instead of rounded, which could turn it into an infinity or a zero.
  return {(u16)((x == x ? bits + 0x7fffu + (bits >> 16 & 1) : bits | 0x400000u) >> 16)};
}

// Every other type computes as itself.
template <class T>
GA_INLINE T widen(T x) {
  return x;
}

}  // namespace ga
