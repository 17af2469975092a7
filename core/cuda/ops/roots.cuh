// Square roots.
#pragma once

#include "math/roots.cuh"
#include "types.cuh"

namespace ga {

// The cut lies along the negative real axis, where the sign of a zero picks the side.
GA_NOINLINE c128 complex_sqrt(c128 z) {
  const f64 x = fabs(z.re), y = fabs(z.im);
  if (isinf(y)) return {y, z.im};
  if (x == 0 && y == 0) return {0, z.im};
  // The larger part of the root comes from a sum, which cannot cancel, and the smaller from
  // 2 * re * im = y. Scaling keeps that sum from overflow and from the subnormals.
  const bool huge = x + y > 0x1p1000, tiny = x + y < 0x1p-1000;
  const f64 scale = huge ? 0x1p-2 : tiny ? 0x1p108 : 1;
  const f64 unscale = huge ? 2 : tiny ? 0x1p-54 : 1;
  const f64 larger = sqrt(0.5 * (x * scale + hypot(x * scale, y * scale))) * unscale;
  const f64 smaller = y / (2 * larger);
  return {z.re < 0 ? smaller : larger, copysign(z.re < 0 ? larger : smaller, z.im)};
}

}  // namespace ga

namespace ga::op {

template <class T>
GA_INLINE T sqrt(T a) {
  if constexpr (is_complex<T>) return cast<T>(complex_sqrt(cast<c128>(a)));
  else return ga::sqrt(a);
}

}  // namespace ga::op
