// The condensed form of a symmetric matrix: the part above the diagonal, row by row.
#pragma once

#include "skeletons/frame.cuh"

namespace ga::distance {

// For row < column.
GA_INLINE u64 condensed_index(u64 row, u64 column, u64 side) {
  return row * (2 * side - row - 3) / 2 + column - 1;
}

// Copies either way between the two forms. `T` is any type of the elements' size.
template <class T>
struct SquareForm {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const T* source;
    T* target;
    Divisor<u64> side;
    u64 expands;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 at = (u64)thread.block() * threads + thread.index(), side = p.side.value;
    const u64 row = p.side.divide(at), column = at - row * side;
    if (row >= side) return;
    const u64 low = smaller(row, column);
    const u64 condensed = condensed_index(low, row + column - low, side);
    if (p.expands) p.target[at] = row == column ? T{} : p.source[condensed];
    else if (row < column) p.target[condensed] = p.source[at];
  }
};

}  // namespace ga::distance
