// cbrt and hypot.
#pragma once

#include "math/coefficients.cuh"

namespace ga {

template <class T>
GA_DEVICE IfFloat<T> cbrt(T x) {
  using namespace elementary;
  using F = FloatTraits<T>;
  int exponent;
  const T fraction = frexp(fabs(x), exponent);
  constexpr int offset = F::bias;  // Keeps the dividend positive, so the quotient rounds down.
  const int thirds = int(u32(exponent + 3 * offset) / 3) - offset;
  const int rest = exponent - 3 * thirds;
  const T a = fraction * F::power_of_two(rest);

  // Newton's method needs no division if it goes through w = 1 / cbrt(a).
  constexpr T third = T(1) / 3;
  T w = Coefficients<T>::inverse_cbrt(fraction) *
        (rest == 0 ? T(1) : rest == 1 ? T(0.793700526) : T(0.629960525));  // 2^(-rest / 3)
  if constexpr (is_same<T, f64>) w = fma(w * third, fma(-a * w, w * w, T(1)), w);
  const T root = a * (w * w);
  const Twofold<T> square = exact_product(root, root);
  const T residual = fma(-square.low, root, fma(-square.high, root, a));
  const T result = fma(residual, w * w * third, root) * F::power_of_two(thirds);
  return x != 0 && isfinite(x) ? copysign(result, x) : x;
}

template <class T>
GA_DEVICE IfFloat<T> hypot(T x, T y) {
  using namespace elementary;
  using F = FloatTraits<T>;
  const bool ordered = fabs(x) > fabs(y);
  const T larger = fabs(ordered ? x : y);
  const T smaller = fabs(ordered ? y : x);
  // Scaled so that the larger square neither overflows nor underflows.
  const int field = int(bit_cast<typename F::Bits>(larger) >> F::fraction_bits);
  const int exponent = at_least(at_most(field - F::bias, F::bias - 1), 1 - F::bias);
  const T a = larger * F::power_of_two(-exponent);
  const T b = smaller * F::power_of_two(-exponent);
  const T result = sqrt(fma(a, a, b * b)) * F::power_of_two(exponent);
  return isinf(x) || isinf(y) ? F::infinity() : result;
}

}  // namespace ga
