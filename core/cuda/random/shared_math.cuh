// The elementary functions of the samplers, as calls: inlined, they would fill the wheel.
#pragma once

#include "math.cuh"
#include "random/transforms.cuh"

namespace ga::random {

GA_NOINLINE f64 log(f64 x) { return ga::log(x); }
GA_NOINLINE f64 log1p(f64 x) { return ga::log1p(x); }
GA_NOINLINE f64 exp(f64 x) { return ga::exp(x); }
GA_NOINLINE f64 expm1(f64 x) { return ga::expm1(x); }

// Positive and finite.
GA_NOINLINE f64 exponential(u64 word) { return negative_log(open_unit(word)); }

// Two independent normal values, by Box and Muller's method.
GA_NOINLINE Point<f64> normals(Block block) {
  return on_circle(sqrt(2 * exponential(block.half(0))), block.half(1));
}

// Finite, and never zero.
GA_NOINLINE f64 cauchy(u64 word) {
  const Point<f64> point = on_circle(1.0, word);
  return point.y / point.x;
}

// In (-1/2, 1/2), and symmetric about zero.
GA_INLINE f64 centred(u64 word) { return f64((i64)word >> 11 | 1) * 0x1p-53; }

}  // namespace ga::random
