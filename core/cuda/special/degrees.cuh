// Trigonometric functions of an angle in degrees, which can be reduced without any rounding.
#pragma once

#include "math/trigonometric.cuh"

namespace ga::special::degrees {

// angle = 90 count + rest, modulo 360, with |rest| <= 45.
struct Reduced {
  int count;
  f64 rest;

  // The sine, after more quarter turns.
  GA_INLINE f64 sine(int more) const {
    return elementary::sin_in_quadrant(rest * (pi<f64> / 180), count + more);
  }
};

GA_INLINE Reduced reduce(f64 angle) {
  if (fabs(angle) > 1e9) angle = fmod(angle, 360.0);
  const elementary::Integer<f64> n = elementary::nearest_integer(angle, 1.0 / 90);
  return {n.word, angle == 0 ? angle : fma(n.value, -90.0, angle)};
}

GA_DEVICE f64 sine(f64 angle) { return angle == 0 ? angle : reduce(angle).sine(0); }
GA_DEVICE f64 cosine(f64 angle) { return reduce(angle).sine(1); }

// The tangent, or its reciprocal. As in SciPy, every pole is +inf.
GA_DEVICE f64 tangent(f64 angle, bool reciprocal) {
  const Reduced r = reduce(angle);
  const bool odd = r.count & 1;
  const f64 t = fabs(r.rest) == 45 ? r.rest / 45 : tan(r.rest * (pi<f64> / 180));
  if (odd == reciprocal) return odd ? -t : t;
  return t == 0 ? FloatTraits<f64>::infinity() : (odd ? -1 : 1) / t;
}

}  // namespace ga::special::degrees
