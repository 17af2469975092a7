// Cuts a CSR matrix into tiles of equal work for a product with a dense operand, and joins the rows
// that were cut.
//
// Row r stands at `indptr[r] + r / 8` on a line of work, so that long rows and stretches of empty
// ones are both shared out. Tiles start at equal steps along that line. A cut that falls within the
// first `slack` entries of a row moves back to the row's start, so a short row is never cut.
#pragma once

#include "math/integers.cuh"
#include "skeletons/frame.cuh"

namespace ga::sparse_products {

inline constexpr i64 rows_per_entry = 8;
inline constexpr i64 slack = 32;

// An element of the matrix, which should not push the dense operands out of the caches.
template <class T>
GA_INLINE T streamed(const T* address) {
  using Word = choose<sizeof(T) == 4, u32, u64>;
  Word words[sizeof(T) / sizeof(Word)];
  GA_UNROLL
  for (u32 i = 0; i < sizeof(T) / sizeof(Word); ++i) words[i] = load_once((const Word*)address + i);
  return bit_cast<T>(words);
}

// Nothing that is read from `indices` or `indptr` is trusted, since a user may write to them.
template <class T, class I>
struct Matrix {
  const T* data;
  const I* indices;
  const I* indptr;
  i64 rows, columns, entries;  // none of them 0

  using Column = choose<sizeof(I) == 4, u32, u64>;

  GA_INLINE i64 start(i64 row) const { return clamp<i64>(indptr[row], 0, entries); }
  GA_INLINE Column inside(I column) const { return smaller<Column>(column, columns - 1); }
};

struct alignas(16) Cut {
  i64 row, entry;
};

struct Span {
  u32 begin, end;
};

// A tile ends `rows - 1` rows, and holds the first part, mostly empty, of one more. That part's sum
// is the tile's carry.
struct Tile {
  i64 row, entry;
  u32 rows, entries;

  GA_INLINE Tile(const Cut* cuts, u64 tile, u32 capacity) {
    const Cut from = cuts[tile], to = cuts[tile + 1];
    row = from.row, entry = from.entry;
    rows = (u32)(to.row - from.row) + 1;
    entries = (u32)clamp<i64>(to.entry - from.entry, 0, capacity);
  }

  // Which of the tile's entries belong to its row `r`.
  template <class I>
  GA_INLINE Span span(const I* indptr, u32 r) const {
    if (r >= rows) return {0, 0};
    const I* at = indptr + row + r;
    const u32 begin = r ? (u32)at[0] - (u32)entry : 0;
    const u32 end = r + 1 < rows ? smaller((u32)at[1] - (u32)entry, entries) : entries;
    return {smaller(begin, end), end};
  }
};

// Eight lanes find each cut, an octal digit of its row at a time, since latency is all the cost.
template <class I>
struct FindCuts {
  static constexpr int threads = 128, lanes = 8;
  static constexpr bool cooperative = true;
  using Shared = NoSharedMemory;

  struct Params {
    Matrix<void, I> a;
    Cut* cuts;
    i64 tiles, step;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u32 t = thread.index(), lane = t % lanes;
    const i64 tile = (i64)thread.block() * (threads / lanes) + t / lanes, place = tile * p.step;
    // Counting the probes makes the answer rise with `place` even if `indptr` is not sorted.
    i64 row = 0;
    GA_NO_UNROLL
    for (int shift = (63 - leading_zeros(p.a.rows)) / 3 * 3; shift >= 0; shift -= 3) {
      const u64 probe = row + ((u64)lane << shift);
      const bool reached = tile && lane && probe <= (u64)p.a.rows &&
                           p.a.start(probe) + (i64)(probe / rows_per_entry) <= place;
      row += (i64)count_lanes(thread.ballot(reached) >> (t % 32 - lane) & 0xff) << shift;
    }
    if (lane || tile > p.tiles) return;
    const i64 start = p.a.start(row), entry = place - row / rows_per_entry;
    const bool whole = row == p.a.rows || entry - start <= slack;
    p.cuts[tile] = {row, whole ? start : smaller(entry, p.a.entries)};
  }
};

// One thread for each tile and column. The first tile of a cut row adds up that row's carries.
template <class T, class I>
struct AddCarries {
  static constexpr int threads = 128;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Matrix<T, I> a;
    const Cut* cuts;
    const T* carries;
    T* out;
    i64 tiles, step;
    Divisor<u64> width;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    constexpr int U = sizeof(T) > 8 ? 16 : 32;
    const u64 index = (u64)thread.block() * threads + thread.index();
    const i64 width = p.width.value, tile = p.width.divide(index), column = index - tile * width;
    if (tile >= p.tiles) return;
    const i64 row = p.cuts[tile + 1].row;
    if (row == p.a.rows || (tile && p.cuts[tile].row == row)) return;
    const i64 next = p.a.start(row + 1);
    if (next - p.a.start(row) <= slack) return;
    const i64 end = smaller((next + (row + 1) / rows_per_entry - 1) / p.step, p.tiles);
    T& out = p.out[row * width + column];
    const T last = out;
    T sum = {};
    for (i64 first = tile; first < end; first += U) {
      T parts[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        parts[u] = first + u < end ? p.carries[(first + u) * width + column] : T{};
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) sum = sum + parts[u];
    }
    out = sum + last;
  }
};

}  // namespace ga::sparse_products
