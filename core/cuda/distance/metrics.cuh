// What each distance sums over the coordinates of two points, and what it makes of the sums.
// A metric has
//   sums, merge(a, b)          how many sums it keeps, and how two parts of one combine
//   add(sums, a, b, w, form)   one coordinate's terms, at weight w
//   finish(sums, form)
#pragma once

#include "math/logarithm.cuh"
#include "math/power.cuh"
#include "types/limits.cuh"

namespace ga::distance {

// What tells apart the metrics that share a struct.
struct Form {
  f64 p;  // an exponent, or the total weight
  u64 variant;
};

template <int Sums>
struct Summed {
  static constexpr int sums = Sums;

  static GA_INLINE f64 merge(f64 a, f64 b) { return a + b; }
  static GA_INLINE f64 finish(const f64* s, const Form&) { return s[0]; }
};

// Variant 1 takes the root.
struct Squares : Summed<1> {
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    s[0] = fma(w * (a - b), a - b, s[0]);
  }
  static GA_INLINE f64 finish(const f64* s, const Form& form) {
    return form.variant ? sqrt(s[0]) : s[0];
  }
};

struct Cityblock : Summed<1> {
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) { s[0] += w * fabs(a - b); }
};

// It passes over NaN, as SciPy's does.
struct Chebyshev : Summed<1> {
  static GA_INLINE f64 merge(f64 a, f64 b) { return b > a ? b : a; }
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    if (w > 0) s[0] = merge(s[0], fabs(a - b));
  }
};

struct Minkowski : Summed<1> {
  static GA_NOINLINE f64 raised(f64 x, f64 p) { return pow(x, p); }
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form& form) {
    s[0] += w * raised(fabs(a - b), form.p);
  }
  static GA_INLINE f64 finish(const f64* s, const Form& form) { return raised(s[0], 1 / form.p); }
};

// Of points of length 1.
struct Cosine : Summed<1> {
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    s[0] = fma(w * a, b, s[0]);
  }
  static GA_INLINE f64 finish(const f64* s, const Form&) {
    return s[0] > 1 ? 0 : s[0] < -1 ? 2 : 1 - s[0];
  }
};

struct Canberra : Summed<1> {
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    const f64 size = fabs(a) + fabs(b);
    s[0] += w * fabs(a - b) / (size == 0 ? 1 : size);
  }
};

struct BrayCurtis : Summed<2> {
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    s[0] += w * fabs(a - b);
    s[1] += w * fabs(a + b);
  }
  static GA_INLINE f64 finish(const f64* s, const Form&) { return s[0] / s[1]; }
};

struct Hamming : Summed<1> {
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    if (a != b) s[0] += w;
  }
  static GA_INLINE f64 finish(const f64* s, const Form& form) { return s[0] / form.p; }
};

// Of points whose coordinates add up to 1.
struct JensenShannon : Summed<1> {
  static GA_NOINLINE f64 divergence(f64 x, f64 mean) { return x == 0 ? 0 : x * log(x / mean); }
  static GA_INLINE void add(f64* s, f64 a, f64 b, f64, const Form&) {
    const f64 mean = (a + b) / 2;
    s[0] += a < 0 || b < 0 ? highest<f64>() : divergence(a, mean) + divergence(b, mean);
  }
  static GA_INLINE f64 finish(const f64* s, const Form&) { return s[0] < 0 ? 0 : sqrt(s[0] / 2); }
};

// The metrics of truth values, which come as 0 and 1.
struct Counts : Summed<4> {
  // In the order of _BOOLEAN in gpuarray/scipy/spatial/distance/_metrics.py.
  enum Variant { dice, jaccard, rogerstanimoto, russellrao, sokalsneath, yule };

  static GA_INLINE void add(f64* s, f64 a, f64 b, f64 w, const Form&) {
    s[0] = fma(w * a, b, s[0]);
    s[1] = fma(w * a, 1 - b, s[1]);
    s[2] = fma(w * (1 - a), b, s[2]);
    s[3] = fma(w * (1 - a), 1 - b, s[3]);
  }
  static GA_INLINE f64 finish(const f64* s, const Form& form) {
    const f64 both = s[0], one = s[1] + s[2], neither = s[3], crossed = s[1] * s[2];
    switch (form.variant) {
      case dice: return one / (2 * both + one);
      case jaccard: return one == 0 ? 0 : one / (both + one);
      case rogerstanimoto: return 2 * one / (both + neither + 2 * one);
      case russellrao: return (one + neither) / (both + one + neither);
      case sokalsneath: return 2 * one / (both + 2 * one);
      default: return crossed == 0 ? 0 : 2 * crossed / (both * neither + crossed);
    }
  }
};

}  // namespace ga::distance
