// An elementwise operation on two compressed matrices whose rows are sorted and free of duplicates.
//
// Think of one list with, for each row, the entries of both matrices in order and then a mark for
// the row's end. Each thread finds its own few items of that list by bisection and walks them, so
// the work is even whatever the rows' lengths. The kernel runs twice: first it counts each block's
// results that are not zero, and once those counts are summed it writes them.
#pragma once

#include "ops/arithmetic.cuh"
#include "ops/comparison.cuh"
#include "skeletons/block_sum.cuh"
#include "sparse/pointers.cuh"

namespace ga::formats {

// gpuarray/scipy/sparse/_merging.py lists these in the same order.
enum class Merged : u64 { add, subtract, multiply, maximum, minimum, not_equal, less, greater };

template <class T, class I>
struct Merge {
  static constexpr int threads = fold_threads, items = 7, tile = threads * items;
  static constexpr bool cooperative = true;

  struct Shared {
    T values[tile];
    I columns[tile];
    BlockSum<u32> sum;
    I first_row, last_row;
  };

  struct Side {
    Pointers<I> pointers;
    const I* indices;
    const T* data;
  };

  struct Params {
    Side a, b;
    Merged operation;
    i64* totals;  // each block's count in the first run, and their running sum in the second
    I* indptr;    // null in the first run
    I* indices;
    T* data;
  };

  // Where a thread stands in one matrix's part of a row.
  struct Cursor {
    I start, at, end;

    GA_INLINE void enter(const Side& side, I row, I from) {
      const I next = side.pointers.start(row + 1);
      start = at = from, end = next < from ? from : next;
    }
  };

  static GA_INLINE T apply(Merged operation, T x, T y) {
    switch (operation) {
      case Merged::add: return op::add(x, y);
      case Merged::subtract: return op::subtract(x, y);
      case Merged::multiply: return op::multiply(x, y);
      case Merged::maximum: return op::maximum(x, y);
      case Merged::minimum: return op::minimum(x, y);
      case Merged::not_equal: return cast<T>(x != y);
      case Merged::less: return cast<T>(op::less(x, y));
      default: return cast<T>(op::less(y, x));
    }
  }

  static GA_INLINE i64 first_item(const Params& p, I row) {
    return (i64)((u64)p.a.pointers.indptr[row] + (u64)p.b.pointers.indptr[row] + (u64)row);
  }

  static GA_INLINE I row_of(const Params& p, i64 item, I low, I high) {
    while (low < high) {
      const I middle = high - ((high - low) >> 1);
      if (first_item(p, middle) <= item) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // Moves past the row's first `passed` entries. On a tie, that of `a` comes first.
  static GA_INLINE void skip(const Params& p, i64 passed, Cursor& a, Cursor& b) {
    const I a_length = a.end - a.start, b_length = b.end - b.start;
    const i64 length = (i64)a_length + b_length;
    const I both = (I)(passed < 0 ? 0 : passed > length ? length : passed);
    I low = both > b_length ? both - b_length : 0, high = both < a_length ? both : a_length;
    while (low < high) {
      const I middle = low + ((high - low) >> 1);
      const I other = b.start + (both - 1 - middle);
      if (p.a.indices[a.start + middle] <= p.b.indices[other]) low = middle + 1;
      else high = middle;
    }
    a.at += low, b.at += both - low;
  }

  // Takes the next entry. False if it gives zero, or was taken with its twin in `a`.
  static GA_INLINE bool step(const Params& p, Cursor& a, Cursor& b, I& column, T& value) {
    const bool has_a = a.at < a.end, has_b = b.at < b.end;
    const I a_column = has_a ? p.a.indices[a.at] : 0, b_column = has_b ? p.b.indices[b.at] : 0;
    const bool from_a = has_a && (!has_b || a_column <= b_column);
    const bool spent = !from_a && a.at > a.start && p.a.indices[a.at - 1] == b_column;
    column = from_a ? a_column : b_column;
    const T x = from_a ? p.a.data[a.at] : T{};
    const T y = has_b && b_column == column ? p.b.data[b.at] : T{};
    value = apply(p.operation, x, y);
    a.at += from_a, b.at += !from_a;
    return !spent && value != T{};
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), block = thread.block();
    const I rows = (I)p.a.pointers.rows;
    const i64 first = (i64)block * tile, mine = first + t * items;
    if (t == 0) shared.first_row = row_of(p, first, 0, rows - 1);
    if (t == threads - 1) shared.last_row = row_of(p, mine, 0, rows - 1);
    thread.barrier();

    const I first_row = row_of(p, mine, shared.first_row, shared.last_row);
    I row = mine < p.a.pointers.count + p.b.pointers.count + rows ? first_row : rows;
    Cursor a, b;
    a.enter(p.a, first_row, p.a.pointers.start(first_row));
    b.enter(p.b, first_row, p.b.pointers.start(first_row));
    skip(p, mine - a.start - b.start - first_row, a, b);

    T values[items];
    I columns[items];
    u32 kept = 0, ends = 0;  // a bit for each item
    GA_UNROLL
    for (int u = 0; u < items; ++u) {
      if (row == rows) continue;
      if (a.at < a.end || b.at < b.end) {
        kept |= (u32)step(p, a, b, columns[u], values[u]) << u;
      } else {
        ends |= 1u << u;
        if (++row < rows) a.enter(p.a, row, a.end), b.enter(p.b, row, b.end);
      }
    }

    u32 place = shared.sum.before(thread, count_lanes(kept));
    if (!p.indptr) {
      if (t == threads - 1) p.totals[block] = place + count_lanes(kept);
      return;
    }
    const i64 base = block ? p.totals[block - 1] : 0, count = p.totals[block] - base;
    if (mine == 0) p.indptr[0] = 0;
    row = first_row;
    GA_UNROLL
    for (int u = 0; u < items; ++u) {
      if (kept >> u & 1) shared.values[place] = values[u], shared.columns[place++] = columns[u];
      if (ends >> u & 1) p.indptr[++row] = (I)(base + place);
    }
    thread.barrier();
    for (u32 k = t; k < count; k += threads) {
      p.data[base + k] = shared.values[k];
      p.indices[base + k] = shared.columns[k];
    }
  }
};

}  // namespace ga::formats
