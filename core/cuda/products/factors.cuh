// The operands of `c = a @ b`, and the arithmetic of its sums. gpuarray/_core/plan_product.h packs
// the arguments of every kernel here.
#pragma once

#include "operands/pack.cuh"
#include "skeletons/walk.cuh"
#include "types.cuh"

namespace ga {

struct BatchWidth : Wide {
  static constexpr int max_rank = 4;
};

// Where a tile lies: in which matrices, and at which of the rows and columns of tiles.
struct TilePlace {
  const char *a, *b;
  char* c;
  i64 matrix, row, column;
};

// The output is cut into tiles, and the summed axis into parts. With several parts, the sums go to
// `partials`, a dense array (part, matrix, row, column), which a second launch adds up.
struct Factors {
  const char *a, *b;
  char *c, *partials;
  i64 m, n, k;
  i64 a_row, a_inner, b_inner, b_column, c_row, c_column;  // in bytes
  i64 outputs, part_size;
  Divisor<u64> blocks_per_part, tiles_across, tiles_down;
  Walk<BatchWidth, 3> batch;

  GA_INLINE TilePlace place(u64 tile) const {
    const u64 line = tiles_across.divide(tile), matrix = tiles_down.divide(line);
    i64 offsets[3] = {};
    batch.advance(matrix, offsets);
    return {a + offsets[0], b + offsets[1], c + offsets[2], (i64)matrix,
            (i64)(line - matrix * tiles_down.value), (i64)(tile - line * tiles_across.value)};
  }

  GA_INLINE i64 first_partial(u64 part, i64 matrix) const { return part * outputs + matrix * m * n; }
};

// What products of T are added up in. The low bits of an integer's sum need only those of its terms.
template <class T>
using Total = choose<is_bool<T> || is_integer<T>, Wrapping<T>, Widened<T>>;

template <class T>
GA_INLINE T load_element(const char* address) {
  T element;
  Pack<T, 1>::load(address, &element);
  return element;
}

template <class T>
GA_INLINE void store_element(char* address, T element) {
  Pack<T, 1>::store(address, &element);
}

template <class T>
GA_INLINE Total<T> add_product(Total<T> a, Total<T> b, Total<T> sum) {
  if constexpr (is_complex<T>) {
    return {fma(a.re, b.re, fma(-a.im, b.im, sum.re)), fma(a.re, b.im, fma(a.im, b.re, sum.im))};
  } else if constexpr (is_bool<T>) {
    return (a & b) | sum;
  } else if constexpr (is_integer<T>) {
    return a * b + sum;
  } else {
    return fma(a, b, sum);
  }
}

template <class T>
GA_INLINE Total<T> add_totals(Total<T> a, Total<T> b) {
  if constexpr (is_bool<T>) return a | b;
  else return a + b;
}

}  // namespace ga
