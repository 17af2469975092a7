// Turns the bits of a real element into an unsigned key that sorts as NumPy sorts the element.
// The dtype and the direction are arguments, so one kernel serves every dtype of a size.
#pragma once

#include "portability.cuh"

namespace ga {

// gpuarray/_routines/ordering/keys.py fills this.
struct KeyOrder {
  u64 magnitude;  // a float's bits but its sign; all bits of an integer
  u64 sign;       // a float's sign; 0 for an integer
  u64 reverse;    // `sign` to sort floats in descending order, or 0
  u64 flip;       // the bits to invert at the end
  u64 infinity;   // larger magnitudes are NaN, which comes last in either direction
  u64 gap;        // 1 puts -0.0 before 0.0, and 0 makes them equal

  template <class Key>
  GA_INLINE Key key(Key bits) const {
    const Key size = bits & (Key)magnitude;
    const bool below = ((bits ^ (Key)reverse) & (Key)sign) != 0;
    const Key number = (below ? 0 - size - (Key)gap : size) ^ (Key)flip;
    return number | (0 - (Key)(size > (Key)infinity));
  }

  // The element of a key in ascending order with a gap. Every NaN comes back as the same one.
  template <class Key>
  GA_INLINE Key bits(Key key) const {
    key ^= (Key)flip;
    return (key & (Key)sign) ? ~key | (Key)sign : key;
  }

  // An element whose key has every bit set.
  template <class Key>
  GA_INLINE Key last() const { return (Key)(sign ? magnitude : ~flip); }
};

inline constexpr u32 radix = 256;

template <class Key>
GA_INLINE u32 digit_of(Key key, u32 place) { return (u32)(key >> 8 * place) & (radix - 1); }

}  // namespace ga
