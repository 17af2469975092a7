// Turns a flat index into each operand's byte offset. gpuarray/_core/arguments.h builds these.
#pragma once

#include "portability.cuh"

namespace ga {

// Fewer than 2^31 elements, strides that fit 32 bits and few axes: nearly every call.
struct Narrow {
  using Index = u32;
  using Stride = i32;
  using Offset = i64;
  using Kept = Narrow;  // the width of a reduction's other walk
  static constexpr int max_rank = 6;
  static constexpr bool exact = false;
};

struct Wide {
  using Index = u64;
  using Stride = i64;
  using Offset = i64;
  using Kept = Wide;
  static constexpr int max_rank = 32;
  static constexpr bool exact = false;
};

// A fused kernel knows its rank, and a narrow one that its offsets fit a stride.
template <class Base, int Rank, int KeptRank>
struct Exact : Base {
  using Offset = typename Base::Stride;
  using Kept = Exact<Base, KeptRank, Rank>;
  static constexpr int max_rank = Rank;
  static constexpr bool exact = true;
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
  template <int K, class Offset>
  GA_INLINE void advance(const Index (&indices)[K], Offset (&offsets)[K][N]) const {
    Index rest[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) rest[k] = indices[k];
    const u32 last = Width::exact ? Width::max_rank - 1 : (u32)rank - 1;
    if constexpr (Width::exact) {
      GA_UNROLL
      for (int d = 0; d < Width::max_rank - 1; ++d) peel(axes[d], rest, offsets);
    } else {
      GA_NO_UNROLL
      for (u32 d = 0; d < last; ++d) peel(axes[d], rest, offsets);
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

  template <int K, class Offset>
  static GA_INLINE void peel(const Axis& axis, Index (&rest)[K], Offset (&offsets)[K][N]) {
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const Index outer = axis.extent.divide(rest[k]);
      step(axis, rest[k] - outer * axis.extent.value, offsets[k]);
      rest[k] = outer;
    }
  }

  template <class Offset>
  static GA_INLINE void step(const Axis& axis, Index position, Offset (&offsets)[N]) {
    GA_UNROLL
    for (int n = 0; n < N; ++n) offsets[n] += (Offset)(Stride)position * axis.strides[n];
  }
};

template <class T>
GA_INLINE T smaller(T a, T b) { return a < b ? a : b; }

}  // namespace ga
