// The recurrences of polynomials, whose coefficients run from the highest power down. Every product
// and sum is rounded to T, as in NumPy.
#pragma once

#include "ops/arithmetic.cuh"
#include "skeletons/frame.cuh"

namespace ga {

// Horner's rule at each of `count` adjacent points. `output` may be `points`.
template <class T, int K>
struct EvaluatePolynomial {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const T* coefficients;
    i64 step, terms;
    const T* points;
    T* output;
    u64 count;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * (threads * K) + thread.index();
    if (first >= p.count) return;
    T x[K], y[K] = {};
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      x[k] = first + k * threads < p.count ? p.points[first + k * threads] : T{};
    }
    GA_NO_UNROLL
    for (i64 term = 0; term < p.terms; ++term) {
      const T coefficient = p.coefficients[term * p.step];
      GA_UNROLL
      for (int k = 0; k < K; ++k) y[k] = op::add(op::multiply(y[k], x[k]), coefficient);
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * threads < p.count) p.output[first + k * threads] = y[k];
    }
  }
};

// Long division, in one block: each term of the quotient needs the one before.
template <class T>
struct DividePolynomial {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  using Shared = NoSharedMemory;

  struct Params {
    T* rest;  // the dividend, which becomes the remainder
    const T* divisor;
    i64 step, divisor_terms;
    const T* scale;  // one over the divisor's first coefficient
    T* quotient;
    i64 quotient_terms;
  };

  static GA_INLINE void take_away(const Params& p, i64 k, i64 j, T term) {
    p.rest[k + j] = op::subtract(p.rest[k + j], op::multiply(term, p.divisor[j * p.step]));
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const T scale = *p.scale;
    GA_NO_UNROLL
    for (i64 k = 0; k < p.quotient_terms; ++k) {
      const T term = op::multiply(scale, p.rest[k]);
      GA_NO_UNROLL
      for (i64 j = 1 + thread.index(); j < p.divisor_terms; j += threads) take_away(p, k, j, term);
      thread.barrier();
      // Every thread has now read this coefficient, and none will again.
      if (thread.index() == 0) take_away(p, k, 0, p.quotient[k] = term);
    }
  }
};

// The product of (x - root) over the roots, in one block. Each factor reads one of two rows of
// `count + 1` coefficients and writes the other; the last writes `rows[0]`.
template <class T>
struct ExpandRoots {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  using Shared = NoSharedMemory;

  struct Params {
    const T* roots;
    i64 step, count;
    T* rows[2];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    T* from = p.count % 2 ? p.rows[1] : p.rows[0];
    T* to = p.count % 2 ? p.rows[0] : p.rows[1];
    if (thread.index() == 0) from[0] = to[0] = cast<T>(1);
    GA_NO_UNROLL
    for (i64 degree = 1; degree <= p.count; ++degree) {
      thread.barrier();
      const T root = p.roots[(degree - 1) * p.step];
      GA_NO_UNROLL
      for (i64 j = 1 + thread.index(); j <= degree; j += threads) {
        to[j] = (j < degree ? from[j] : T{}) - from[j - 1] * root;
      }
      T* const written = to;
      to = from;
      from = written;
    }
  }
};

}  // namespace ga
