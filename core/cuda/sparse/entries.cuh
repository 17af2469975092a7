// Kernels that find or move the entries of a compressed matrix without computing with them, so one
// of each serves every dtype.
#pragma once

#include "sparse/pointers.cuh"

namespace ga::formats {

template <class Word>
GA_INLINE void copy_word(char* to, const char* from) {
  *(Word*)to = from ? *(const Word*)from : 0;
}

// A value of `size` bytes, or zero if `from` is null.
GA_INLINE void copy_value(char* to, const char* from, i64 size) {
  if (size == 1) copy_word<u8>(to, from);
  else if (size == 2) copy_word<u16>(to, from);
  else if (size == 4) copy_word<u32>(to, from);
  else copy_word<u64>(to, from);
  if (size == 16) copy_word<u64>(to + 8, from ? from + 8 : from);
}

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

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    p.pointers.for_each_entry(thread, [&](I entry, I row) {
      const i64 column = p.indices[entry];
      if ((u64)column >= p.columns) return;
      char* to = p.dense + row * p.row_stride + column * p.column_stride;
      copy_value(to, p.data + entry * p.size, p.size);
    });
  }
};

// Copies out a diagonal, with a thread to read each row through, so the rows may be unsorted. A
// duplicate on the diagonal, or a row of more than `longest` entries, leaves it unsettled.
template <class I>
struct ScanDiagonal : Simple {
  struct Params {
    Pointers<I> pointers;
    const I* indices;
    const char* data;
    char* diagonal;
    u64* unsettled;
    i64 first_row, first_column, length, longest, size;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const i64 k = (i64)thread.block() * threads + thread.index();
    if (k >= p.length) return;
    const I row = (I)(p.first_row + k), column = (I)(p.first_column + k);
    const I start = p.pointers.start(row), end = p.pointers.start(row + 1);
    const bool is_long = end - start > p.longest;
    I found = 0, hits = 0;
    for (I entry = is_long ? end : start; entry < end; ++entry) {
      if (p.indices[entry] == column) found = entry, ++hits;
    }
    if (is_long || hits > 1) store_relaxed(p.unsettled, (u64)1);
    copy_value(p.diagonal + k * p.size, hits ? p.data + found * p.size : nullptr, p.size);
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
