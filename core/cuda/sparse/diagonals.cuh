// The product of a matrix stored by diagonals and a dense one, with a thread for each result.
#pragma once

#include "ops/arithmetic.cuh"
#include "skeletons/walk.cuh"
#include "sparse/pointers.cuh"

namespace ga::formats {

template <class T, class I>
struct DiagonalProduct : Simple {
  struct Params {
    const T* data;
    const I* offsets;
    u64 diagonals, length;  // the shape of `data`
    u64 reach;              // the columns that both `data` and the matrix have
    const T* x;
    T* y;
    Divisor<u64> width;  // of `x` and `y`, which are in C order
    u64 count;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 k = (u64)thread.block() * threads + thread.index();
    if (k >= p.count) return;
    const u64 row = p.width.divide(k), within = k - row * p.width.value;
    T total{};
    for (u64 d = 0; d < p.diagonals; ++d) {
      const u64 column = row + (u64)(i64)p.offsets[d];
      if (column >= p.reach) continue;
      const T factor = p.x[column * p.width.value + within];
      total = op::add(total, op::multiply(p.data[d * p.length + column], factor));
    }
    p.y[k] = total;
  }
};

}  // namespace ga::formats
