// What the spherical harmonics and the complex gamma, zeta and error functions share.
#pragma once

#include "math/trigonometric.cuh"
#include "special/mixed_arithmetic.cuh"
#include "special/wide.cuh"

namespace ga::special {

// exp(i angle).
GA_NOINLINE c128 wide_rotation(Wide angle) {
  c128 turn, correction;
  sincos(angle.high, turn.im, turn.re);
  sincos(angle.low, correction.im, correction.re);
  return turn * correction;
}

}  // namespace ga::special
