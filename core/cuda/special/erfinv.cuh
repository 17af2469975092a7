// The inverses of the error function and of the normal distribution.
#pragma once

#include "special/erf.cuh"

namespace ga::special::errors {

// A step of Halley's method on -log(erfc(y)) = depth.
GA_INLINE f64 toward_depth(f64 y, f64 depth) {
  const f64 reciprocal = 2 * erfcx_divisor(y);
  const f64 slope = reciprocal * 1.1283791670955126;  // 2 / sqrt(pi)
  const f64 step = (fma(y, y, -depth) + log(reciprocal)) / slope;
  return y - step / (1 - step * (slope / 2 - y));
}

// erfinv(x), given also w = -log(1 - x^2), which tells the tails apart where x cannot. In f32, w
// must be infinite or no more than an f32 distance from 1 can make it.
template <class T>
GA_DEVICE T inverse_error(T x, T w) {
  using C = ErrorCoefficients<T>;
  if (!(w > 5)) return x * C::erfinv_near(w - T(2.5));
  const T s = sqrt(w);
  if (w > T(1e20)) return copysign(s, x);
  T y = s * C::erfinv_far(1 / s - T(0.25));
  if constexpr (is_same<T, f64>) {
    const f64 depth = w + log(1 + fabs(x));
    // Past the end of the fit, erfc(y) is close to exp(-y^2) / (sqrt(pi) y).
    if (w > 1000) y = sqrt(depth - log(pi<f64> * w) / 2);
    y = toward_depth(y, depth);
  }
  return copysign(y, x);
}

}  // namespace ga::special::errors

namespace ga::special {

template <class T>
GA_DEVICE IfFloat<T> erfinv(T x) {
  return errors::inverse_error(x, -log(fma(-x, x, T(1))));
}

template <class T>
GA_DEVICE IfFloat<T> erfcinv(T c) {
  return errors::inverse_error(-(c - 1), -log(c * (2 - c)));
}

template <class T>
GA_DEVICE IfFloat<T> ndtri(T p) {
  return sqrt2<T> * errors::inverse_error(2 * p - 1, -log(4 * p * (1 - p)));
}

// ndtri(exp(y)).
GA_DEVICE f64 ndtri_exp(f64 y) {
  using C = elementary::Coefficients<f64>;
  const f64 x = expm1((y + C::ln2_high) + C::ln2_low);
  return sqrt2<f64> * errors::inverse_error(x, -(y + log(-4 * expm1(y))));
}

}  // namespace ga::special
