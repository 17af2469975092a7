// Samplers of continuous distributions. Each ends whatever its parameters are, NaN included.
#pragma once

#include "random/shared_math.cuh"

namespace ga::random {

// Marsaglia and Tsang (2000), for a shape of 1 or more. The squeeze does not involve the shape, so
// it ends the loop for any.
GA_NOINLINE f64 gamma_from_one(Source& source, f64 shape) {
  const f64 d = shape - 1.0 / 3, c = 1 / (3 * sqrt(d));
  while (true) {
    const Point<f64> pair = normals(source.next());
    const Block block = source.next();
    GA_NO_UNROLL
    for (int attempt = 0; attempt < 2; ++attempt) {
      const f64 x = attempt ? pair.y : pair.x, y = c * x, square = x * x;
      const u64 word = block.half(attempt);
      if (y <= -1) continue;
      // The exact test is written in y, since 1 - v + log v cancels for a large shape.
      if (open_unit(word) < 1 - 0.0331 * square * square ||
          -exponential(word) < square / 2 + d * (3 * (log1p(y) - y) - y * y * (3 + y))) {
        return d * ((1 + y) * (1 + y) * (1 + y));
      }
    }
  }
}

// A gamma value is `base * exp(-decay / shape)`. For a small shape that underflows, but ratios of
// such values can still be had from the parts.
struct GammaParts {
  f64 base, decay;
};

GA_INLINE GammaParts gamma_parts(Source& source, f64 shape) {
  const f64 base = gamma_from_one(source, shape < 1 ? shape + 1 : shape);
  return {base, shape < 1 ? exponential(source.next().half(0)) : 0};
}

GA_NOINLINE f64 gamma(Source& source, f64 shape) {
  const GammaParts parts = gamma_parts(source, shape);
  return shape < 1 ? parts.base * exp(-parts.decay / fabs(shape)) : parts.base;
}

// A gamma value of shape `a` over one of shape `b`.
GA_NOINLINE f64 gamma_ratio(Source& source, f64 a, f64 b) {
  const GammaParts top = gamma_parts(source, a), bottom = gamma_parts(source, b);
  const f64 ratio = top.base / bottom.base, least = a < b ? a : b;
  if (!(least < 1)) return ratio;
  // Scaled by the lesser shape, so that the two terms cannot both overflow.
  return ratio * exp((bottom.decay * (least / b) - top.decay * (least / a)) / least);
}

GA_INLINE f64 beta(Source& source, f64 a, f64 b) {
  const f64 odds = gamma_ratio(source, a, b);
  const f64 lesser = (odds > 1 ? 1 : odds) / (1 + odds);
  return odds > 1 ? 1 - lesser : lesser;
}

// Best and Fisher (1979), in the tangent of half the angle: that loses no digits for any kappa.
GA_INLINE f64 von_mises(Source& source, f64 mu, f64 kappa) {
  f64 angle = isnan(kappa) ? kappa : 0;
  if (kappa >= 0 && isfinite(kappa)) {
    const f64 half_gap = 0.25 + 0.125 / (sqrt(kappa * kappa + 0.25) + kappa);
    const f64 spread = sqrt(half_gap) / sqrt(half_gap + kappa);
    while (true) {
      const Block block = source.next();
      const f64 t = spread * cauchy(block.half(0));
      const f64 c = 2 * (half_gap + kappa * t * t / (1 + t * t));
      if (open_unit(block.half(1)) > c * exp(1 - c)) continue;
      angle = 2 * atan(t);
      break;
    }
  }
  constexpr f64 turn = 2 * pi<f64>;
  angle += fmod(mu, turn);
  return fma(rint(angle / turn), -turn, angle);
}

// Michael, Schucany and Haas (1976). The two roots are the mean over and times one factor.
GA_INLINE f64 wald(Source& source, f64 mean, f64 scale) {
  const f64 z = normals(source.next()).x, w = mean / scale * (z * z / 2);
  const f64 factor = 1 + w + sqrt(w) * sqrt(w + 2);
  return unit(source.next().half(0)) * (1 + 1 / factor) < 1 ? mean / factor : mean * factor;
}

GA_INLINE f64 triangular(u64 word, f64 left, f64 mode, f64 right) {
  const f64 u = unit(word), width = right - left, rising = (mode - left) / width;
  const bool before = u < rising;
  const f64 reach = width * sqrt(before ? u * rising : (1 - u) * ((right - mode) / width));
  return before ? left + reach : elementary::at_least(right - reach, left);
}

GA_INLINE f64 logistic(u64 word) {
  const f64 u = centred(word);
  return copysign(log1p(2 * fabs(u) / (0.5 - fabs(u))), u);
}

}  // namespace ga::random
