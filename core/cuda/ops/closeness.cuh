// Equality within a tolerance.
#pragma once

#include "ops/comparison.cuh"
#include "ops/magnitude.cuh"

namespace ga::op {

// Each step is rounded to T, so the answer at the edge of the tolerance is NumPy's.
template <class T, class Tolerance>
GA_INLINE bool isclose(T a, T b, Tolerance atol, Tolerance rtol) {
  using R = Real<T>;
  const R distance = cast<R>(absolute(widen(subtract(a, b))));
  const R allowed = add(cast<R>(atol), multiply(cast<R>(rtol), cast<R>(absolute(widen(b)))));
  return (less_equal(distance, allowed) & op::isfinite(b)) | equal(a, b);
}

}  // namespace ga::op
