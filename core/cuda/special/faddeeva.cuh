// The Faddeeva function w(z) = exp(-z^2) erfc(-iz), and the error functions that come from it.
//
// Above the real axis w(z) is the integral of (i / pi) exp(-t^2) / (z - t). The trapezoidal rule
// with a step of 1/2 gives that to 1e-17, once the residue at t = z is allowed for:
//   w(z) = sum + exp(-z^2) (1 + i tan(angle)),  angle = 2 pi z, less a quarter turn on even nodes.
// The nodes are the odd or the even multiples of 1/4, whichever are farther from z. Each function
// below is rearranged around those terms, so that a small real or imaginary part keeps its digits.
#pragma once

#include "special/erf.cuh"
#include "special/half_turns.cuh"
#include "special/wide_complex.cuh"

namespace ga::special::errors {

struct Trapezoid {
  c128 sum, tangent, residue;  // residue = 1 + i tangent
};

// For Im z >= 0.
GA_NOINLINE Trapezoid trapezoid(c128 z) {
  const f64 x = z.re, y = z.im;
  Trapezoid rule = {{0, 0}, {0, 1}, {0, 0}};
  const f64 size = at_least(fabs(x), y);
  if (size > 1e4 && !isnan(y)) {
    if (y == 0) rule = {{0, 0}, {0, 0}, {1, 0}};
    if (isinf(size)) return rule;
    const c128 r = c128{0.5, 0} / c128{x / 2, y / 2}, square = r * r;
    const c128 series = r + r * square * c128{0.5 + 0.75 * square.re, 0.75 * square.im};
    rule.sum = {(0 - series.im) / root_pi, series.re / root_pi};
    return rule;
  }
  const Integer<f64> nearest = nearest_integer(x, 4.0);
  const f64 norm = fma(x, x, y * y);
  for (int k = 26 + (~nearest.word & 1); k >= 0; k -= 2) {
    const f64 t = k * 0.25, below = x - t, above = x + t;
    const f64 weight = faddeeva_weights[k] / (fma(below, below, y * y) * fma(above, above, y * y));
    rule.sum.re = fma(weight, fma(t, t, norm), rule.sum.re);
    rule.sum.im = fma(weight, fma(below, above, y * y), rule.sum.im);
  }
  rule.sum = {y * rule.sum.re, x * rule.sum.im};
  // The rule's error is an integral along Im t = 2 pi, so a pole beyond that does not count.
  if (y < 2 * pi<f64>) {
    const f64 turns = 4 * x - nearest.value, sine = sin_pi(turns), cosine = cos_pi(turns);
    const f64 decay = exp(-4 * pi<f64> * y), divisor = 1 + decay * (2 * cosine + decay);
    const f64 share = 2 * decay / divisor;
    rule.tangent = {share * sine, -expm1(-8 * pi<f64> * y) / divisor};
    rule.residue = {share * (decay + cosine), share * sine};
  }
  return rule;
}

// factor exp(-scale z^2), whose parts overflow only if they must. The scale is a power of two.
GA_NOINLINE c128 times_gaussian(c128 factor, c128 z, f64 scale) {
  if (factor.re == 0 && factor.im == 0) return factor;
  const Wide size = (wide(z.im) - z.re) * (wide(z.im) + z.re) * scale;
  if (size.high < -1500) return {0, 0};
  if (z.re != 0 && z.im != 0) factor = factor * wide_rotation(wide(z.re) * z.im * (-2 * scale));
  const f64 root = wide_exp({size.high / 2, size.low / 2});
  return {factor.re == 0 ? factor.re : factor.re * root * root,
          factor.im == 0 ? factor.im : factor.im * root * root};
}

GA_INLINE bool near_origin(c128 z) { return z.re * z.re + z.im * z.im < 0.25; }

// The Taylor series of Dawson's integral, for where the sum and the tangent cancel.
GA_NOINLINE c128 dawson_series(c128 z) {
  const c128 square = z * z;
  c128 sum = {0, 0};
  for (int n = 13; n > 0; --n) sum = (square + square * sum) * (-2.0 / (2 * n + 1));
  return z + z * sum;
}

// erfc(z sqrt(scale)), without the error of rounding the argument.
GA_NOINLINE c128 scaled_erfc(c128 z, f64 scale) {
  const bool left = z.re < 0;
  if (left) z = -z;
  const Trapezoid rule = trapezoid(turned_left(z * sqrt(scale)));
  const c128 right = times_gaussian(rule.sum, z, scale) + rule.residue;
  if (z.re == 0) return {1, isinf(z.im) ? -z.im : right.im};
  if (isinf(z.im)) return {z.im - z.im, z.im - z.im};
  return left ? c128{2 - right.re, -right.im} : right;
}

}  // namespace ga::special::errors

namespace ga::special {

GA_NOINLINE c128 wofz(c128 z) {
  using namespace errors;
  if (z.re == 0) return {erfcx(z.im), z.re};
  const bool lower = z.im < 0;
  const Trapezoid rule = trapezoid(lower ? -z : z);
  const c128 residue = lower ? c128{2, 0} - rule.residue : rule.residue;
  return times_gaussian(residue, z, 1) + (lower ? -rule.sum : rule.sum);
}

GA_NOINLINE f64 dawsn(f64 x) {
  using namespace errors;
  if (fabs(x) < 1) return x * fma(x * x, ErrorCoefficients<f64>::dawsn(x * x), 1.0);
  const Trapezoid rule = trapezoid({x, 0});
  return copysign(fma(exp_of_square(x, -1.0), rule.tangent.re, rule.sum.im) * (root_pi / 2), x);
}

GA_DEVICE f64 erfi(f64 x) {
  if (isinf(x)) return x;
  const f64 root = errors::exp_of_square(x, 0.5);
  return dawsn(x) * (2 / root_pi) * root * root;
}

GA_NOINLINE c128 dawsn(c128 z) {
  using namespace errors;
  if (z.im == 0) return {dawsn(z.re), fabs(z.re) < 0.9241388730045918 ? z.im : -z.im};
  if (z.re == 0 && isinf(z.im)) return z;
  if (near_origin(z)) return dawson_series(z);
  const bool lower = z.im < 0;
  const Trapezoid rule = trapezoid(lower ? -z : z);
  const c128 value = times_gaussian(rule.tangent * (root_pi / 2), z, 1) +
                     turned_right(rule.sum * (root_pi / 2));
  return lower ? -value : value;
}

GA_NOINLINE c128 erf(c128 z) {
  using namespace errors;
  if (z.im == 0) return {erf(z.re), z.im};
  if (z.re == 0) return {z.re, erfi(z.im)};
  if (isinf(z.im)) return {z.im - z.im, z.im - z.im};
  if (near_origin(z)) {
    return times_gaussian(turned_right(dawson_series(turned_left(z)) * (2 / root_pi)), z, 1);
  }
  const bool left = z.re < 0;
  const Trapezoid rule = trapezoid(turned_left(left ? -z : z));
  const c128 value = turned_right(rule.tangent) - times_gaussian(rule.sum, z, 1);
  return left ? -value : value;
}

GA_DEVICE c128 erfi(c128 z) { return turned_right(erf(turned_left(z))); }
GA_DEVICE c128 erfcx(c128 z) { return wofz(turned_left(z)); }

GA_DEVICE c128 erfc(c128 z) {
  return z.im == 0 ? c128{erfc(z.re), -z.im} : errors::scaled_erfc(z, 1);
}

GA_DEVICE c128 ndtr(c128 z) {
  return z.im == 0 ? c128{ndtr(z.re), z.im} : errors::scaled_erfc(-z, 0.5) * 0.5;
}

// The principal logarithm.
GA_NOINLINE c128 log_ndtr(c128 z) {
  using namespace errors;
  if (z.im == 0) return {log_ndtr(z.re), z.im};
  if (z.re > 0) {
    const c128 tail = ndtr(-z);
    if (taxicab(tail) < 1e300) return log1p_of(-tail);
  }
  // ndtr(z) = exp(-z^2 / 2) erfcx(-z / sqrt 2) / 2, where the first factor may underflow.
  const c128 scaled = erfcx(z * -root_half<f64>) * 0.5;
  return log_of(scaled * wide_rotation(wide(-z.re) * z.im)) + (z.im - z.re) * (z.im + z.re) / 2;
}

// A normal density of deviation `sigma` convolved with a Cauchy density of half-width `width`.
GA_DEVICE f64 voigt_profile(f64 x, f64 sigma, f64 width) {
  if (isnan(x) || isnan(sigma) || isnan(width)) return x + sigma + width;
  if (sigma == 0 && width == 0) return x == 0 ? FloatTraits<f64>::infinity() : 0;
  if (sigma == 0) return width / (pi<f64> * (x * x + width * width));
  if (width == 0) return errors::exp_of_square(x / sigma, -0.5) / sigma / root_two_pi;
  const c128 z = c128{x / sigma, width / sigma} * errors::root_half<f64>;
  return wofz(z).re / sigma / root_two_pi;
}

}  // namespace ga::special
