// The ends of each type's order: the identities of maximum and minimum.
#pragma once

#include "types/traits.cuh"

namespace ga {

template <class T>
GA_INLINE T highest() {
  if constexpr (is_bool<T>) return true;
  else if constexpr (is_integer<T>) return (T)(~0ull >> (64 - 8 * sizeof(T) + is_signed<T>));
  else if constexpr (is_same<T, f16>) return {0x7c00};
  else if constexpr (is_same<T, bf16>) return {0x7f80};
  else if constexpr (is_float<T>) return bit_cast<f32>(0x7f800000u);
  else return {highest<Real<T>>(), highest<Real<T>>()};
}

template <class T>
GA_INLINE T lowest() {
  if constexpr (is_bool<T>) return false;
  else if constexpr (is_integer<T>) return (T)~highest<T>();
  else if constexpr (is_half<T>) return {(u16)(highest<T>().bits | 0x8000)};
  else return -highest<T>();
}

}  // namespace ga
