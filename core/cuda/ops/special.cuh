// The special functions that NumPy has.
#pragma once

#include "math/bessel.cuh"
#include "ops/arithmetic.cuh"
#include "ops/trigonometric.cuh"

namespace ga::op {

// The angle is rounded to T first, as in NumPy, so whole numbers give not quite zero.
template <class T>
GA_INLINE T sinc(T a) {
  const Widened<T> angle = widen(multiply(cast<T>(pi<f64>), a));
  if (!cast<bool>(angle)) return cast<T>(1.0f);
  return cast<T>(widen(cast<T>(op::sin(angle))) / angle);
}

}  // namespace ga::op
