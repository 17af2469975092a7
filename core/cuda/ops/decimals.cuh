// Rounding to a number of decimal places.
#pragma once

#include "ops/arithmetic.cuh"

namespace ga::op {

// Scales `a` up or down by `factor`, rounds to a whole number and scales back. As in NumPy, the
// scaled value is itself rounded to T, and may overflow.
template <bool Up, class T>
GA_INLINE T round_scaled(T a, Real<T> factor) {
  if constexpr (is_complex<T>) {
    return {round_scaled<Up>(a.re, factor), round_scaled<Up>(a.im, factor)};
  } else {
    const Widened<T> x = widen(a), by = widen(factor);
    const Widened<T> whole = ga::rint(widen(cast<T>(Up ? x * by : x / by)));
    return cast<T>(Up ? whole / by : whole * by);
  }
}

}  // namespace ga::op
