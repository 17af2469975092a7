// Kernels that find or move the entries of a compressed matrix without computing with them, so one
// of each serves every dtype.
#pragma once

#include "sparse/pointers.cuh"

namespace ga::formats {

// The row of each entry. With `origins`, that row's origin plus the entry's place in the row.
template <class I>
struct Expand : Simple {
  struct Params {
    Pointers<I> pointers;
    const I* origins;
    I* result;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    p.pointers.for_each_entry(thread, [&](I entry, I row) {
      p.result[entry] =
          p.origins ? (I)((u64)p.origins[row] + (u64)(entry - p.pointers.start(row))) : row;
    });
  }
};

// Copies each entry to its place in a dense array. No two entries have the same place.
template <class I>
struct Scatter : Simple {
  struct Params {
    Pointers<I> pointers;
    const I* indices;
    const char* data;
    char* dense;
    u64 columns;
    i64 row_stride, column_stride, size;  // in bytes
  };

  template <class Word>
  static GA_INLINE void move(char* to, const char* from) {
    *(Word*)to = *(const Word*)from;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    p.pointers.for_each_entry(thread, [&](I entry, I row) {
      const i64 column = p.indices[entry];
      if ((u64)column >= p.columns) return;
      char* to = p.dense + row * p.row_stride + column * p.column_stride;
      const char* from = p.data + entry * p.size;
      if (p.size == 1) move<u8>(to, from);
      else if (p.size == 2) move<u16>(to, from);
      else if (p.size == 4) move<u32>(to, from);
      else move<u64>(to, from);
      if (p.size == 16) move<u64>(to + 8, from + 8);
    });
  }
};

// The entry at each pair of coordinates, or -1. The rows are sorted.
template <class I>
struct Locate : Simple {
  struct Params {
    Pointers<I> pointers;
    const I* indices;
    const i64 *rows, *columns;
    i64* entries;
    i64 count;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const i64 k = (i64)thread.block() * threads + thread.index();
    if (k >= p.count) return;
    const i64 row = p.rows[k], column = p.columns[k];
    I low = 0, end = 0;
    if ((u64)row < (u64)p.pointers.rows) {
      low = p.pointers.start((I)row), end = p.pointers.start((I)row + 1);
    }
    for (I high = end; low < high;) {
      const I middle = low + ((high - low) >> 1);
      if (p.indices[middle] < column) low = middle + 1;
      else high = middle;
    }
    p.entries[k] = low < end && p.indices[low] == column ? low : -1;
  }
};

}  // namespace ga::formats
