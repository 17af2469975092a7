// What follows from the pivots of an LU factorisation: the order of the rows, and the determinant.
#pragma once

#include "factors/team.cuh"
#include "fault.cuh"
#include "math.cuh"
#include "skeletons/frame.cuh"
#include "types/complex.cuh"

namespace ga {

// Each thread follows one row through all the exchanges, so none waits for another.
struct FollowExchanges {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const i64* pivots;  // From 0, `steps` for each matrix.
    i64* rows;
    u64 size, steps;
    Divisor<u64> height;
    u64 backward;  // Finds where a row came from, not where it goes.
    Fault* fault;
    u64 code;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 place = (u64)thread.block() * threads + thread.index();
    if (place >= p.size) return;
    const u64 matrix = p.height.divide(place);
    const i64* pivots = p.pivots + matrix * p.steps;
    const u32 start = (u32)(place - matrix * p.height.value), steps = (u32)p.steps;
    if (start < steps && (u64)pivots[start] >= p.height.value) p.fault->raise((FaultCode)p.code);
    u32 row = start;
    for (u32 step = 0; step < steps; ++step) {
      const u32 k = p.backward ? steps - 1 - step : step, other = (u32)pivots[k];
      row = row == k ? other : row == other ? k : row;
    }
    p.rows[place] = smaller<u64>(row, p.height.value - 1);
  }
};

// The product of each diagonal, for all four types. Its exponent is kept apart, so it overflows or
// underflows only if the result does.
struct Determinant {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  using Shared = NoSharedMemory;

  struct Params {
    const char* diagonals;
    i64 step, stride;
    const i32* pivots;  // From 1. Optional.
    u64 count, order, log_team, single, complex;
    void* value;      // The sign if there is a logarithm, and otherwise the determinant.
    void* logarithm;  // Optional.
    u64 single_result;
  };

  struct Product {
    c128 sign;
    f64 fraction;
    i32 exponent, singular;

    GA_INLINE void multiply(const Product& other) {
      int carried;
      sign = sign * other.sign;
      fraction = frexp(fraction * other.fraction, carried);
      exponent += other.exponent + carried;
      singular |= other.singular;
    }
  };

  static GA_INLINE f64 load(const char* from, u32 i, bool single) {
    return single ? ((const f32*)from)[i] : ((const f64*)from)[i];
  }

  static GA_INLINE void store(void* to, u64 i, f64 value, bool single) {
    if (single) ((f32*)to)[i] = (f32)value;
    else ((f64*)to)[i] = value;
  }

  static GA_INLINE Product factor(const Params& p, u64 matrix, u32 k) {
    const char* element = p.diagonals + (i64)matrix * p.step + k * p.stride;
    const f64 re = load(element, 0, p.single);
    f64 size = fabs(re);
    c128 sign = {re < 0 ? -1.0 : 1.0, 0};
    if (p.complex) {
      const f64 im = load(element, 1, p.single);
      size = hypot(re, im);
      sign = {re / size, im / size};
    }
    if (p.pivots && p.pivots[matrix * p.order + k] != (i32)k + 1) sign = -sign;
    int exponent;
    const f64 fraction = frexp(size, exponent);
    return {sign, fraction, exponent, size == 0};
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Team team(thread, threads, (u32)p.log_team);
    const u64 matrix = team.number;
    Product all = {{1, 0}, 1, 0, false};
    GA_NO_UNROLL
    for (u32 k = team.lane; matrix < p.count && k < p.order; k += team.size) {
      all.multiply(factor(p, matrix, k));
    }
    GA_NO_UNROLL
    for (u32 distance = 1; distance < team.size; distance *= 2) {
      all.multiply(team.from(team.lane ^ distance, all));
    }
    if (matrix >= p.count || team.lane != 0) return;

    if (all.singular) all = {{0, 0}, 0, 0, true};
    f64 size = 1;
    if (p.logarithm) {
      // With the fraction near 1, a small logarithm is not the difference of two larger ones.
      const bool low = all.fraction < sqrt2<f64> / 2;
      const f64 logarithm = log(all.fraction * (1 + low)) + (all.exponent - low) * ln2<f64>;
      store(p.logarithm, matrix, logarithm, p.single_result);
    } else {
      size = ldexp(all.fraction, all.exponent);
    }
    store(p.value, matrix << p.complex, all.sign.re * size, p.single_result);
    if (p.complex) store(p.value, 2 * matrix + 1, all.sign.im * size, p.single_result);
  }
};

}  // namespace ga
