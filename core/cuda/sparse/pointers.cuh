// The row pointers of a compressed matrix. A user can overwrite them at any time, so whatever they
// hold, these functions give only rows and places that exist.
#pragma once

#include "math/integers.cuh"

namespace ga::formats {

// What the kernels of the formats have in common.
struct Simple {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  struct Shared {
    char unused;
  };
};

template <class I>
struct Pointers {
  static constexpr int tile = 8 * Simple::threads;  // entries for each block

  const I* indptr;
  i64 rows, count;  // `count` is the length of the arrays that they point into

  GA_INLINE I start(I row) const { return clamp<I>(indptr[row], 0, (I)count); }

  // The row among `low` to `high` that holds an entry.
  GA_INLINE I row_of(I entry, I low, I high) const {
    while (low < high) {
      const I middle = high - ((high - low) >> 1);
      if (indptr[middle] <= entry) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // Calls `visit(entry, row)` for this block's tile. Entries are shared out, not rows, so a long
  // row costs no more than many short ones.
  template <class Visit>
  GA_INLINE void for_each_entry(const Thread& thread, Visit visit) const {
    const i64 first = (i64)thread.block() * tile, end = first + tile < count ? first + tile : count;
    if (first + thread.index() >= end) return;
    I row = row_of((I)first, 0, (I)rows - 1);
    const I last = row_of((I)(end - 1), row, (I)rows - 1);
    for (i64 entry = first + thread.index(); entry < end; entry += Simple::threads) {
      row = row_of((I)entry, row, last);
      visit((I)entry, row);
    }
  }
};

}  // namespace ga::formats
