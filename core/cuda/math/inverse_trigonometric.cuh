// asin, acos, atan and atan2. Each is a multiple of pi / 2 plus an odd series.
#pragma once

#include "math/coefficients.cuh"

namespace ga::elementary {

// quadrants pi/2 + v + v z p.
template <class T>
GA_INLINE T add_quadrants(T quadrants, T v, T z, T p) {
  using C = Coefficients<T>;
  const Twofold<T> head = ordered_sum(quadrants * C::half_pi_high, v);
  return head.high + fma(v * z, p, fma(quadrants, C::half_pi_low, head.low));
}

// quadrants pi/2 + atan(t), for |t| <= 1.
template <class T>
GA_INLINE T atan_from(T quadrants, T t) {
  const T z = t * t;
  const T p = Coefficients<T>::atan(z);
  // In f32, rounding errors in the polynomial would leave atan(1) one place short of pi / 4.
  return add_quadrants(quadrants, t, z, is_same<T, f32> && z == 1 ? T(pi<f64> / 4 - 1) : p);
}

}  // namespace ga::elementary

namespace ga {

// Above 1/2, asin(a) = pi/2 - 2 asin(sqrt(z)) with z = (1 - a) / 2.
template <class T>
GA_DEVICE IfFloat<T> asin(T x) {
  using namespace elementary;
  const T a = fabs(x);
  const bool steep = a > T(0.5);
  const T z = steep ? fma(a, T(-0.5), T(0.5)) : a * a;
  const T v = steep ? -2 * sqrt(z) : a;
  return copysign(add_quadrants(steep ? T(1) : T(0), v, z, Coefficients<T>::asin(z)), x);
}

template <class T>
GA_DEVICE IfFloat<T> acos(T x) {
  using namespace elementary;
  const T a = fabs(x);
  const bool steep = a > T(0.5);
  const T z = steep ? fma(a, T(-0.5), T(0.5)) : a * a;
  const T v = steep ? copysign(2 * sqrt(z), x) : -x;
  const T quadrants = steep ? (x > 0 ? T(0) : T(2)) : T(1);
  return add_quadrants(quadrants, v, z, Coefficients<T>::asin(z));
}

template <class T>
GA_DEVICE IfFloat<T> atan(T x) {
  const T a = fabs(x);
  const bool steep = a > 1;
  return copysign(elementary::atan_from(steep ? T(1) : T(0), steep ? -(1 / a) : a), x);
}

template <class T>
GA_DEVICE IfFloat<T> atan2(T y, T x) {
  const T rise = fabs(y);
  const T run = fabs(x);
  const bool steep = rise > run;
  T t = (steep ? run : rise) / (steep ? rise : run);
  if (rise == run) t = run == 0 ? 0 : 1;  // Settles 0 / 0 and inf / inf.
  const bool left = signbit(x);
  const T quadrants = steep ? T(1) : left ? T(2) : T(0);
  return copysign(elementary::atan_from(quadrants, steep != left ? -t : t), y);
}

}  // namespace ga
