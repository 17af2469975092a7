// Jacobi's elliptic functions, by the descending Landen transformation (DLMF 22.7).
#pragma once

#include "math/hyperbolic.cuh"
#include "math/trigonometric.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special {

// sn + i cn, and dn + i am.
GA_NOINLINE Pair<c128, c128> ellipj(f64 u, f64 m) {
  if (!(m >= 0 && m <= 1 && isfinite(u))) return {not_a_number<c128>(), not_a_number<c128>()};
  if (m == 1) return {{tanh(u), 1 / cosh(u)}, {1 / cosh(u), 2 * atan(tanh(u / 2))}};

  // Enough to bring the modulus from the last f64 below 1 down to nothing.
  constexpr int levels = 8;
  f64 modulus[levels], shortfall[levels];  // k, and 1 - k without cancellation.
  f64 a = 1, b = sqrt(1 - m);
  GA_UNROLL
  for (int level = 0; level < levels; ++level) {
    const f64 sum = a + b;
    modulus[level] = (a - b) / sum;
    shortfall[level] = 2 * b / sum;
    b = sqrt(a * b);
    a = sum / 2;
  }

  const f64 angle = a * u;
  f64 sn, cn, dn = 1;
  sincos(angle, sn, cn);
  GA_UNROLL
  for (int level = levels - 1; level >= 0; --level) {
    const f64 k = modulus[level], square = sn * sn, divisor = fma(k, square, 1.0);
    const f64 dividend = square < 0.5 ? fma(-k, square, 1.0) : fma(k, cn * cn, shortfall[level]);
    sn = fma(k, sn, sn) / divisor;
    cn = cn * dn / divisor;
    dn = dividend / divisor;
  }
  // The amplitude stays within a quarter turn of the angle, which tells its whole turns.
  const f64 rest = atan2(sn, cn), turn = 2 * pi<f64>;
  return {{sn, cn}, {dn, fma(rint((angle - rest) / turn), turn, rest)}};
}

}  // namespace ga::special
