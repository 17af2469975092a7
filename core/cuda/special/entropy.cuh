// Entropies, divergences and robust losses.
#pragma once

#include "special/mixed_arithmetic.cuh"

namespace ga::special {

// x log(y), or x log(1 + y) with `PlusOne`.
template <bool PlusOne, class T>
GA_INLINE T times_log(T x, T y) {
  if (x == T{} && y == y) return T{};
  if constexpr (is_complex<T>) return cast<T>(to_double(x) * complex_log(to_double(y), PlusOne));
  else return x * (PlusOne ? log1p(y) : log(y));
}

template <class T>
GA_INLINE T entr(T x) {
  return x < 0 ? -highest<T>() : x == 0 ? 0 : -x * log(x);
}

// log(x / y) of positive numbers, also where the ratio is close to 1 or out of range.
template <class T>
GA_DEVICE T log_of_ratio(T x, T y) {
  const T lesser = x < y ? x : y, excess = fabs(x - y) / lesser;
  return isinf(excess) ? log(x) - log(y) : copysign(log1p(excess), x - y);
}

template <class T>
GA_INLINE T rel_entr(T x, T y) {
  if (x > 0 && y > 0) return x * log_of_ratio(x, y);
  return isnan(x) ? x : isnan(y) ? y : x == 0 && y >= 0 ? 0 : highest<T>();
}

// Near x = y the terms cancel. There log(x / y) is expanded in s = (x - y) / (x + y).
template <class T>
GA_DEVICE T kl_div(T x, T y) {
  if (!(x > 0 && y > 0)) return x == 0 && y >= 0 ? y : rel_entr(x, y);
  const T difference = x - y, sum = x + y;
  const T s = isinf(sum) ? difference / 2 / (x / 2 + y / 2) : difference / sum, square = s * s;
  if (!(fabs(s) < T(0.1716))) return fma(x, log_of_ratio(x, y), -difference);
  const T series = fma(square, elementary::Coefficients<T>::log_ratio(square), T(2.0 / 3));
  return s * fma(x * square, series, difference);
}

template <class T>
GA_INLINE T huber(T delta, T r) {
  if (delta < 0) return highest<T>();
  return fabs(r) <= delta ? r / 2 * r : delta * (fabs(r) - delta / 2);
}

// delta^2 (sqrt(1 + (r / delta)^2) - 1), rearranged so that nothing cancels or overflows early.
template <class T>
GA_INLINE T pseudo_huber(T delta, T r) {
  if (delta < 0) return highest<T>();
  if (delta == 0 || r == 0) return 0;
  r = fabs(r);
  const bool inner = r < delta;
  const T t = inner ? r / delta : delta / r;
  return r * ((inner ? r : delta) / ((inner ? 1 : t) + sqrt(fma(t, t, T(1)))));
}

}  // namespace ga::special
