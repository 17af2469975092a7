// The element types of arrays, their traits and the conversions between them.
// gpuarray/_kernels/dtypes.py names the same types on the Python side.
#pragma once

#include "types/cast.cuh"
#include "types/complex.cuh"
#include "types/half.cuh"
#include "types/limits.cuh"
#include "types/traits.cuh"

namespace ga {

// The result of an operation with two outputs.
template <class A, class B>
struct Pair {
  A first;
  B second;
};

}  // namespace ga
