// The operands of `c = a @ b`, and the arithmetic of its sums. gpuarray/_core/plan_product.h packs
// the arguments of every kernel here.
#pragma once

#include "math/real_or_complex.cuh"
#include "operands/pack.cuh"
#include "skeletons/walk.cuh"
#include "types.cuh"

namespace ga {

// A launch has fewer than 2^31 outputs, but strides and the number of terms have no such limit.
struct BatchWidth {
  using Index = u32;
  using Stride = i64;
  static constexpr int max_rank = 4;
};

// One tile's share of one part: its matrices from the part's first term, and its place among tiles.
struct TilePlace {
  const char *a, *b;
  char* c;
  u32 row, column;
  i32 terms;
};

// The output is cut into tiles, and the summed axis into parts. With several parts, `c` is a
// temporary array with a stack for each of them, which a second launch adds up.
struct Factors {
  const char *a, *b;
  char* c;
  i64 a_row, a_inner, b_inner, b_column, c_row, c_column;  // strides are in bytes
  i64 a_part, b_part, c_part;
  u32 m, n;
  u32 last_part;
  i32 part_terms, last_terms;
  Divisor<u32> blocks_per_part, tiles_across, tiles_down;
  Walk<BatchWidth, 3> batch;

  GA_INLINE TilePlace place(u32 tile, u32 part) const {
    const u32 line = tiles_across.divide(tile);
    u32 rest = tiles_down.divide(line);
    TilePlace found = {a + part * a_part,
                       b + part * b_part,
                       c + part * c_part,
                       line - rest * tiles_down.value,
                       tile - line * tiles_across.value,
                       part == last_part ? last_terms : part_terms};
    GA_NO_UNROLL
    for (u32 d = 0; rest != 0 && d < batch.rank; ++d) {
      const auto& axis = batch.axes[d];
      const u32 outer = axis.extent.divide(rest), position = rest - outer * axis.extent.value;
      found.a += position * axis.strides[0];
      found.b += position * axis.strides[1];
      found.c += position * axis.strides[2];
      rest = outer;
    }
    return found;
  }
};

// What products of T are added up in. The low bits of a sum need only those of its terms.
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
  if constexpr (is_bool<T>) return (a & b) | sum;
  else if constexpr (is_integer<T>) return a * b + sum;
  else return multiply_add(a, b, sum);
}

template <class T>
GA_INLINE Total<T> add_totals(Total<T> a, Total<T> b) {
  if constexpr (is_bool<T>) return a | b;
  else return a + b;
}

}  // namespace ga
