// The unit in which kernels move bytes, whatever the dtype.
#pragma once

#include "operands/operand.cuh"

namespace ga {

struct alignas(16) DoubleWord {
  u64 low, high;
};

template <int Size>
using WordOf = choose<Size == 16, DoubleWord, typename UnsignedOf<(Size < 8 ? Size : 8)>::type>;

}  // namespace ga
