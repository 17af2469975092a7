// Small functions of integers that several families of kernels share.
#pragma once

#include "portability.cuh"

namespace ga {

// The place of the lowest bit that is set, or 32 if none is.
GA_INLINE u32 lowest_bit(u32 bits) { return count_lanes(~bits & (bits - 1)); }

template <class N>
GA_INLINE N clamp(N value, N low, N high) {
  return value < low ? low : value > high ? high : value;
}

}  // namespace ga
