// Operations on how a float is stored: its sign, its exponent and its neighbours.
#pragma once

#include "math/float_traits.cuh"
#include "types.cuh"

namespace ga::op {

// These two read a half's bits because widening on a GPU drops the sign of a NaN.
template <class T>
GA_INLINE bool signbit(T a) {
  if constexpr (is_half<T>) return a.bits >> 15;
  else return ga::signbit(a);
}

template <class T>
GA_INLINE T copysign(T a, T sign) {
  if constexpr (is_half<T>) return {(u16)((a.bits & 0x7fff) | (sign.bits & 0x8000))};
  else return ga::copysign(a, sign);
}

template <class T>
GA_INLINE Pair<T, i32> frexp(T a) {
  int exponent;
  const T fraction = ga::frexp(a, exponent);
  return {fraction, exponent};
}

template <class T, class Exponent>
GA_INLINE T ldexp(T a, Exponent exponent) {
  constexpr Exponent far = 1 << 16;
  return ga::ldexp(a, (int)(exponent < -far ? -far : exponent > far ? far : exponent));
}

template <class T>
GA_INLINE T nextafter(T a, T toward) {
  if constexpr (is_half<T>) {
    const f32 from = widen(a), to = widen(toward);
    if (from != from) return a;
    if (to != to || from == to) return toward;
    if (from == 0) return {(u16)(to < 0 ? 0x8001 : 1)};
    return {(u16)((from < to) == (from > 0) ? a.bits + 1 : a.bits - 1)};
  } else {
    return ga::nextafter(a, toward);
  }
}

// The neighbour is the one away from zero, with two exceptions that NumPy makes: f16 always steps
// up, and so does -0.0 in every type but bf16.
template <class T>
GA_INLINE T spacing(T a) {
  const Widened<T> x = widen(a);
  const bool down = is_same<T, bf16> ? ga::signbit(x) : !is_same<T, f16> && x < 0;
  const T neighbour = op::nextafter(a, down ? lowest<T>() : highest<T>());
  return cast<T>(ga::isinf(x) ? FloatTraits<Widened<T>>::nan() : widen(neighbour) - x);
}

}  // namespace ga::op
