// Division by a pivot, as a multiplication.
#pragma once

#include "math/float_traits.cuh"
#include "math/real_or_complex.cuh"

namespace ga {

// One over a value, of which a power of two is kept apart if the whole would overflow.
template <class T>
struct Reciprocal {
  using R = Real<T>;
  using F = FloatTraits<R>;
  R apart;
  T rest;

  GA_INLINE explicit Reciprocal(T value)
      : apart(taxicab(value) < F::min_normal() ? F::power_of_two(F::digits) : 1) {
    if constexpr (is_complex<T>) {
      // Smith's method.
      const bool flat = fabs(value.re) >= fabs(value.im);
      const R larger = apart * (flat ? value.re : value.im);
      const R other = apart * (flat ? value.im : value.re);
      const R ratio = other / larger, scale = 1 / (larger + other * ratio);
      rest = {flat ? scale : ratio * scale, flat ? -ratio * scale : -scale};
    } else {
      rest = 1 / (apart * value);
    }
  }

  GA_INLINE T times(T value) const { return scaled(apart, value) * rest; }
};

}  // namespace ga
