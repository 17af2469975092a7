// sin, cos, sincos and tan.
#pragma once

#include "math/quadrants.cuh"

namespace ga::elementary {

// sin(r + count pi/2). Evaluating both polynomials costs less than a divergent branch.
template <class T>
GA_INLINE T sin_in_quadrant(T r, int count) {
  using C = Coefficients<T>;
  const T z = r * r;
  const T sine = fma(r * z, C::sin(z), r);
  const T cosine = fma(z, C::cos(z), T(1));
  const T value = count & 1 ? cosine : sine;
  return count & 2 ? -value : value;
}

// value * copysign(1, x).
template <class T>
GA_INLINE T times_sign(T value, T x) {
  using Bits = typename FloatTraits<T>::Bits;
  return bit_cast<T>(bit_cast<Bits>(value) ^ (bit_cast<Bits>(x) & FloatTraits<T>::sign_mask));
}

}  // namespace ga::elementary

namespace ga {

template <class T>
GA_INLINE IfFloat<T> sin(T x) {
  using namespace elementary;
  const Quadrants<T> r = split_quadrants(fabs(x));
  return times_sign(sin_in_quadrant(r.sum, r.count), x);
}

template <class T>
GA_INLINE IfFloat<T> cos(T x) {
  using namespace elementary;
  const Quadrants<T> r = split_quadrants(fabs(x));
  return sin_in_quadrant(r.sum, r.count + 1);
}

// The same bits as sin(x) and cos(x).
template <class T>
GA_INLINE void sincos(T x, IfFloat<T>& sine, IfFloat<T>& cosine) {
  using namespace elementary;
  const Quadrants<T> r = split_quadrants(fabs(x));
  sine = times_sign(sin_in_quadrant(r.sum, r.count), x);
  cosine = sin_in_quadrant(r.sum, r.count + 1);
}

template <class T>
GA_DEVICE IfFloat<T> tan(T x) {
  using namespace elementary;
  const Quadrants<T> r = split_quadrants(fabs(x));
  const T z = r.high * r.high;
  const T tail = fma(r.high * z, Coefficients<T>::tan(z), fma(r.low, z, r.low));
  const Twofold<T> t = ordered_sum(r.high, tail);
  if (!(r.count & 1)) return times_sign(t.high, x);
  // -1 / t, with a Newton step that takes in the low part.
  const T q = -1 / t.high;
  return times_sign(fma(q, fma(q, t.low, fma(q, t.high, T(1))), q), x);
}

}  // namespace ga
