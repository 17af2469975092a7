// Turns a flat index into each operand's byte offset. gpuarray/_core/arguments.h builds these.
#pragma once

#include "portability.cuh"

namespace ga {

// Fewer than 2^31 elements, strides that fit 32 bits and few axes: nearly every call.
struct Narrow {
  using Index = u32;
  using Stride = i32;
  static constexpr int max_rank = 6;
};

struct Wide {
  using Index = u64;
  using Stride = i64;
  static constexpr int max_rank = 32;
};

// Division by a multiply and a shift, exact while the dividend's top bit is clear.
template <class Index>
struct Divisor {
  Index value, magic, shift;

  GA_INLINE Index divide(Index n) const { return (multiply_high(n, magic) + n) >> (u32)shift; }
};

template <class Width, int N>
struct alignas(8) Walk {
  using Index = typename Width::Index;
  using Stride = typename Width::Stride;

  struct Axis {
    Divisor<Index> extent;
    Stride strides[N];
  };

  Index rank;                  // at least 1
  Axis axes[Width::max_rank];  // the fastest first

  // Adds the offsets of K indices at once, so that one trip through the axes serves them all.
  template <int K>
  GA_INLINE void advance(const Index (&indices)[K], i64 (&offsets)[K][N]) const {
    Index rest[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) rest[k] = indices[k];
    const u32 last = (u32)rank - 1;
    GA_NO_UNROLL
    for (u32 d = 0; d < last; ++d) {
      GA_UNROLL
      for (int k = 0; k < K; ++k) {
        const Index outer = axes[d].extent.divide(rest[k]);
        step(axes[d], rest[k] - outer * axes[d].extent.value, offsets[k]);
        rest[k] = outer;
      }
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) step(axes[last], rest[k], offsets[k]);
  }

  GA_INLINE void advance(Index index, i64 (&offsets)[N]) const {
    const Index indices[1] = {index};
    i64 found[1][N] = {};
    advance(indices, found);
    GA_UNROLL
    for (int n = 0; n < N; ++n) offsets[n] += found[0][n];
  }

  static GA_INLINE void step(const Axis& axis, Index position, i64 (&offsets)[N]) {
    GA_UNROLL
    for (int n = 0; n < N; ++n) offsets[n] += (i64)(Stride)position * axis.strides[n];
  }
};

template <class T>
GA_INLINE T smaller(T a, T b) { return a < b ? a : b; }

}  // namespace ga
