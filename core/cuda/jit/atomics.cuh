// Atomic updates of elements. Each returns what the element held.
#pragma once

#include "dialect/swapping.cuh"
#include "ops/arithmetic.cuh"
#include "ops/comparison.cuh"

namespace ga::jit {

using dialect::BitsOf;
using dialect::swap_in;

template <class T> inline constexpr bool is_whole_word = is_integer<T> && sizeof(T) >= 4;

#if defined(__CUDA_ARCH__) && !defined(__HIP__)
inline constexpr bool adds_doubles = __CUDA_ARCH__ >= 600;
#else
inline constexpr bool adds_doubles = true;
#endif

template <class T>
GA_INLINE T atomic_add(T* address, T value) {
  if constexpr (is_whole_word<T>) {
    return (T)atomicAdd((Wrapping<T>*)address, (Wrapping<T>)value);
  } else if constexpr (is_same<T, f32> || (is_same<T, f64> && adds_doubles)) {
    return atomicAdd(address, value);
  } else if constexpr (is_half<T>) {
    return dialect::add_half_atomically(address, value);
  } else if constexpr (is_complex<T>) {
    return {atomic_add(&address->re, value.re), atomic_add(&address->im, value.im)};
  } else {
    return swap_in(address, [value](T held) { return op::add(held, value); });
  }
}

template <class T>
GA_INLINE T atomic_sub(T* address, T value) {
  return atomic_add(address, cast<T>(op::negative(widen(value))));
}

template <class T>
GA_INLINE T atomic_exch(T* address, T value) {
  if constexpr (sizeof(T) >= 4) {
    return bit_cast<T>(atomicExch((Wrapping<T>*)address, bit_cast<Wrapping<T>>(value)));
  } else {
    return swap_in(address, [value](T) { return value; });
  }
}

// It compares bits.
template <class T>
GA_INLINE T atomic_cas(T* address, T expected, T value) {
  using Bits = BitsOf<T>;
  if constexpr (sizeof(T) >= 4) {
    return bit_cast<T>(atomicCAS((Bits*)address, bit_cast<Bits>(expected), bit_cast<Bits>(value)));
  } else {
    const Bits bits = bit_cast<Bits>(expected);
    return swap_in(address, [=](T held) { return bit_cast<Bits>(held) == bits ? value : held; });
  }
}

GA_INLINE u32 atomic_inc(u32* address, u32 last) { return atomicInc(address, last); }
GA_INLINE u32 atomic_dec(u32* address, u32 last) { return atomicDec(address, last); }

#define GA_UPDATE(name, instruction, Operand, changed)                                     \
  template <class T>                                                                       \
  GA_INLINE T name(T* address, T value) {                                                  \
    if constexpr (is_whole_word<T>) return instruction((Operand*)address, (Operand)value); \
    else return swap_in(address, [value](T held) -> T { return changed; });                \
  }
GA_UPDATE(atomic_min, atomicMin, T, op::minimum(held, value))
GA_UPDATE(atomic_max, atomicMax, T, op::maximum(held, value))
GA_UPDATE(atomic_and, atomicAnd, Wrapping<T>, held & value)
GA_UPDATE(atomic_or, atomicOr, Wrapping<T>, held | value)
GA_UPDATE(atomic_xor, atomicXor, Wrapping<T>, held ^ value)
#undef GA_UPDATE

}  // namespace ga::jit
