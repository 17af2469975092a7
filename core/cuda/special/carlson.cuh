// Carlson's symmetric elliptic integrals, by duplication (DLMF 19.26 and 19.36).
#pragma once

#include "math/hyperbolic.cuh"
#include "special/mixed_arithmetic.cuh"

namespace ga::special::carlson {

// A step divides the arguments' differences by 4, so this many span the range of f64.
inline constexpr int most_duplications = 1100;
// The series stop at the seventh power of the arguments' relative spread.
inline constexpr f64 small_spread = 0.008;

// Whether an argument is NaN or on the cut.
GA_INLINE bool is_outside(f64 x) { return !(x >= 0); }
GA_INLINE bool is_outside(c128 z) {
  return isnan(taxicab(z)) || (z.re < 0 && (z.im == 0 || isinf(z.re)));
}

// The relative error that two roundings leave in `inverse`, which is 1 / sqrt(x).
GA_INLINE f64 root_shortfall(f64 x, f64 inverse) {
  const elementary::Twofold<f64> root = elementary::exact_product(x, inverse);
  return 0.5 * fma(-root.low, inverse, fma(-root.high, inverse, 1.0));
}
GA_INLINE f64 root_shortfall(c128, c128) { return 0; }

// Dividing by 4 to this power brings x near 1, exactly, so that products stay in range.
template <class T>
GA_INLINE int half_exponent(T x) {
  int exponent;
  frexp(taxicab(0.5 * x), exponent);
  return exponent / 2;
}

template <class T>
struct Triple {
  T x, y, z;

  GA_INLINE bool outside() const { return is_outside(x) || is_outside(y) || is_outside(z); }
  GA_INLINE int zeros() const { return (x == T{}) + (y == T{}) + (z == T{}); }
  GA_INLINE bool infinite() const {
    return isinf(taxicab(0.5 * x)) || isinf(taxicab(0.5 * y)) || isinf(taxicab(0.5 * z));
  }
  GA_INLINE f64 spread(T mean) const {
    return taxicab(x - mean) + taxicab(y - mean) + taxicab(z - mean);
  }
  // Halved, so that sums of their products cannot overflow.
  GA_INLINE Triple half_roots() const {
    return {0.5 * sqrt_of(x), 0.5 * sqrt_of(y), 0.5 * sqrt_of(z)};
  }
  GA_INLINE T pair_products() const { return x * y + z * (x + y); }
  GA_INLINE Triple duplicated(T shift) const {
    return {0.25 * x + shift, 0.25 * y + shift, 0.25 * z + shift};
  }
  GA_INLINE Triple deviations(T mean) const {
    return {(mean - x) / mean, (mean - y) / mean, (mean - z) / mean};
  }
  GA_INLINE Triple ascending() const {
    const auto order = [](T& a, T& b) {
      const T first = a;
      if (taxicab(a) > taxicab(b)) a = b, b = first;
    };
    Triple sorted = *this;
    order(sorted.x, sorted.y), order(sorted.y, sorted.z), order(sorted.x, sorted.y);
    return sorted;
  }
};

}  // namespace ga::special::carlson

namespace ga::special {

template <class T>
GA_NOINLINE T elliprf(T x, T y, T z) {
  using namespace carlson;
  Triple<T> v{x, y, z};
  if (v.outside()) return not_a_number<T>();
  if (v.infinite()) return T{};
  if (v.zeros() > 1) return cast<T>(highest<f64>());
  T mean;
  for (int step = 0; step < most_duplications; ++step) {
    mean = v.x + ((v.y - v.x) / 3.0 + (v.z - v.x) / 3.0);
    if (v.spread(mean) <= 2 * small_spread * taxicab(mean)) break;
    v = v.duplicated(v.half_roots().pair_products());
  }
  const Triple<T> d = v.deviations(mean);
  const T e2 = d.pair_products(), e3 = d.x * d.y * d.z;
  const T series = e2 * (-0.1 + e2 * (1.0 / 24 - 5.0 / 208 * e2 + e3 / 16.0) - 3.0 / 44 * e3) +
                   e3 * (1.0 / 14 + 3.0 / 104 * e3);
  // The deviations would add up to zero but for the rounding of the mean.
  const T leading = 1.0 / sqrt_of(mean);
  return leading + leading * (series + (d.x + d.y + d.z) / 6.0 + root_shortfall(mean, leading));
}

// For a negative y it is the principal value.
GA_NOINLINE f64 elliprc(f64 x, f64 y) {
  if (!(x >= 0) || y == 0 || isnan(y)) return not_a_number<f64>();
  if (isinf(x) || isinf(y)) return 0;
  if (x == y) return 1 / sqrt(x);
  const f64 gap = y < 0 ? hypot(sqrt(x), sqrt(-y)) : sqrt(fabs(x - y));
  if (x < y) return atan2(gap, sqrt(x)) / gap;
  return asinh((y < 0 ? sqrt(x) : gap) / sqrt(fabs(y))) / gap;
}

GA_NOINLINE c128 elliprc(c128 x, c128 y) {
  if (y == c128{} || carlson::is_outside(x)) return not_a_number<c128>();
  if (y.im != 0 || !(y.re < 0)) return elliprf(x, y, y);
  return sqrt_of(x / (x - y)) * elliprf(x - y, -y, -y);
}

namespace carlson {

// weight RC(1, 1 + e) / (a b c), from half the roots of x, y, z and p, and the next p.
GA_INLINE f64 third_kind_term(f64 weight, Triple<f64> r, f64 root, f64 next) {
  const f64 a = root + r.x, b = root + r.y, c = root + r.z;
  const f64 e = (root - r.x) / a * ((root - r.y) / b) * ((root - r.z) / c);
  const f64 inverse = 1 / (a / weight * b * c);  // a b c alone could underflow.
  if (fabs(e) < 0.005) {
    const f64 slope =
        elementary::horner(-e, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13);
    return inverse * fma(-e, slope, 1.0);
  }
  // Where 1 + e would cancel, it is this product.
  return inverse * elliprc(1.0, e > -0.5 ? 1 + e : 2 * (root / a) * (next / b / c));
}

// RJ, or RD if p is known to equal z. The arguments are finite, and p is not negative.
template <bool Degenerate, class T>
GA_NOINLINE T third_kind(Triple<T> v, T p) {
  T sum{}, lost{}, mean;
  f64 weight = 1;
  for (int step = 0; step < most_duplications; ++step) {
    mean = p + (0.2 * (v.x - p) + 0.2 * (v.y - p) + 0.2 * (v.z - p));
    if (v.spread(mean) + taxicab(p - mean) <= 2 * small_spread * taxicab(mean)) break;
    const Triple<T> r = v.half_roots();
    const T shift = r.pair_products(), next = 0.25 * p + shift;
    T term;
    if constexpr (Degenerate) {
      term = 0.375 * weight / (r.z * next);
    } else {
      term = 0.75 * third_kind_term(weight, r, 0.5 * sqrt(p), next);
    }
    const T total = sum + term, added = total - sum;
    if (isinf(taxicab(total))) return total;
    lost = lost + ((sum - (total - added)) + (term - added));
    sum = total;
    v = v.duplicated(shift);
    p = next;
    weight *= 0.25;
  }
  const Triple<T> d = v.deviations(mean);
  const T q = (mean - p) / mean, square = q * q, triple = d.x * d.y * d.z;
  const T e2 = d.pair_products() - 3.0 * square, e3 = triple + q * (2.0 * e2 + 4.0 * square);
  const T e4 = q * (2.0 * triple + q * (e2 + 3.0 * square)), e5 = triple * square;
  const T series =
      e2 * (-3.0 / 14 + e2 * (9.0 / 88 - e2 / 16.0 + 45.0 / 272 * e3) - 9.0 / 52 * e3 + 0.15 * e4 -
            9.0 / 68 * e5) +
      e3 * (1.0 / 6 + 0.075 * e3 - 9.0 / 68 * e4) - 3.0 / 22 * e4 + 3.0 / 26 * e5;
  const T inverse = 1.0 / sqrt_of(mean), leading = weight * inverse / mean;
  if (isinf(taxicab(leading))) return leading;
  const T correction = 0.3 * (d.x + d.y + d.z + 2.0 * q) + root_shortfall(mean, inverse);
  return sum + (leading + (lost + leading * (series + correction)));
}

}  // namespace carlson

template <class T>
GA_DEVICE T elliprd(T x, T y, T z) {
  const carlson::Triple<T> v{x, y, z};
  if (v.outside()) return not_a_number<T>();
  if (z == T{} || v.zeros() > 1) return cast<T>(highest<f64>());
  return v.infinite() ? T{} : carlson::third_kind<true>(v, z);
}

// DLMF 19.21.10. With the middle argument last, real terms are all positive.
template <class T>
GA_NOINLINE T elliprg(T x, T y, T z) {
  const carlson::Triple<T> v = carlson::Triple<T>{x, y, z}.ascending();
  if (v.outside()) return not_a_number<T>();
  if (v.infinite()) return cast<T>(highest<f64>());
  if (taxicab(v.y) <= 1e-18 * taxicab(v.z)) return 0.5 * sqrt_of(v.z);
  if (v.y == v.z) return 0.5 * (v.y * elliprc(v.x, v.y) + sqrt_of(v.x));
  const int half = carlson::half_exponent(v.z);
  x = ldexp_of(v.x, -2 * half), y = ldexp_of(v.z, -2 * half), z = ldexp_of(v.y, -2 * half);
  const T twice = z * elliprf(x, y, z) - (x - z) * (y - z) * elliprd(x, y, z) / 3.0 +
                  sqrt_of(x) * sqrt_of(y) / sqrt_of(z);
  return ldexp_of(twice, half - 1);
}

// For a negative p it is the principal value, by DLMF 19.20.14.
GA_NOINLINE f64 elliprj(f64 x, f64 y, f64 z, f64 p) {
  using namespace carlson;
  const Triple<f64> v = Triple<f64>{x, y, z}.ascending();
  if (v.outside() || p == 0 || isnan(p)) return not_a_number<f64>();
  if (v.zeros() > 1) return copysign(highest<f64>(), p);
  if (v.infinite() || isinf(p)) return 0;
  // Duplication brings a large p down only by 4 a step, and its weights would underflow.
  if (fabs(p) > 0x1p120 * v.z) return 3 * elliprf(v.x, v.y, v.z) / p;
  if (p > 0) return third_kind<false>(v, p);
  const int half = half_exponent(v.z);
  x = ldexp(v.x, -2 * half), y = ldexp(v.y, -2 * half), z = ldexp(v.z, -2 * half);
  const f64 q = ldexp(-p, -2 * half), width = z + q;
  const f64 other = fma(x, z - y, z * (y + q)) / width;
  // The term in RC, written with roots, since x y and other q can underflow.
  const f64 g = sqrt(x) * sqrt(y), h = sqrt(other) * sqrt(q);
  const f64 simple = fma(sqrt(z) / hypot(g, h), asinh(g / h), -elliprf(x, y, z));
  const f64 slope = (z - x) * (y - z) / width;
  const f64 scaled = fma(slope, third_kind<false>(Triple<f64>{x, y, z}, other), 3 * simple);
  return ldexp(scaled / width, -3 * half);
}

}  // namespace ga::special
