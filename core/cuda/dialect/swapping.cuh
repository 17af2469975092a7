// Atomic updates for which a device may have no instruction. They then swap the aligned word that
// holds the element. Each returns what the element held.
#pragma once

#include "types/cast.cuh"

namespace ga::dialect {

template <class T>
using BitsOf = choose<sizeof(T) == 1, u8, choose<sizeof(T) == 2, u16, Wrapping<T>>>;

template <class T, class Change>
GA_INLINE T swap_in(T* address, Change change) {
  using Word = Wrapping<T>;
  const u32 skipped = sizeof(T) < 4 ? (u64)address & 3 : 0, shift = 8 * skipped;
  Word* const word = (Word*)((char*)address - skipped);
  for (Word seen = *(volatile Word*)word;;) {
    const Word expected = seen;
    const BitsOf<T> held = (BitsOf<T>)(seen >> shift);
    const Word flips = (Word)(held ^ bit_cast<BitsOf<T>>(change(bit_cast<T>(held))));
    seen = compare_and_swap(word, expected, expected ^ flips << shift);
    if (seen == expected) return bit_cast<T>(held);
  }
}

template <class Half>
GA_INLINE Half add_half_atomically(Half* address, Half term) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && !defined(__HIP__)
  if constexpr (is_same<Half, f16> || __CUDA_ARCH__ >= 900) {
    u16 held;
    if constexpr (is_same<Half, f16>) {
      asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
                   : "=h"(held) : "l"(address), "h"(term.bits) : "memory");
    } else {
      asm volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                   : "=h"(held) : "l"(address), "h"(term.bits) : "memory");
    }
    return {held};
  } else
#endif
  {
    return swap_in(address, [term](Half held) { return cast<Half>(widen(held) + widen(term)); });
  }
}

}  // namespace ga::dialect
