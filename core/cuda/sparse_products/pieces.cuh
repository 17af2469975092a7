// What the kernels of a product of two CSR matrices share, and the two that measure its rows.
//
// The terms a[i, k] * b[k, j] are numbered in the order of a's entries, and then of b's. A row of
// the result has a slot of scratch memory for each of its terms, and leaves its entries in the
// first of them. A *piece* is the terms that one group of lanes sorts: a whole row if that fits a
// block, and otherwise, in a *long* row, a block's worth.
#pragma once

#include "sparse_products/tiles.cuh"

namespace ga::sparse_products {

// A row's class is 0 if it has no term, 1 + log2 of the lanes that it needs, or `long_class`.
inline constexpr u32 piece_threads = 256, long_class = 10;

// The most terms of a lane.
template <class T> inline constexpr u32 lane_terms = sizeof(T) > 8 ? 4 : 8;

// For each entry of `a`, the start and length of the row of `b` that it multiplies.
template <class I>
struct MeasureEntries {
  static constexpr int threads = 256, V = 4;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Matrix<void, I> a, b;
    I *starts, *lengths;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const i64 first = (i64)thread.block() * (threads * V) + thread.index();
    i64 starts[V], ends[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const i64 row = p.a.inside(p.a.indices[smaller(first + v * threads, p.a.entries - 1)]);
      starts[v] = p.b.start(row), ends[v] = p.b.start(row + 1);
    }
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if (first + v * threads >= p.a.entries) break;
      p.starts[first + v * threads] = starts[v];
      p.lengths[first + v * threads] = ends[v] - smaller(starts[v], ends[v]);
    }
  }
};

// `Census` of gpuarray/scipy/sparse/_products/_sparse.py.
struct Census {
  u64 first_term, end_term, pieces, most_pieces, malformed, rows[long_class + 1];
};

template <class I>
struct ClassifyRows {
  static constexpr int threads = 256, V = 8;
  static constexpr bool cooperative = true;

  struct Shared {
    u32 rows[long_class + 1];
  };

  struct Params {
    Matrix<void, I> a;
    const i64* reach;  // the terms before each entry of `a`
    u8* classes;
    Census* census;  // zeroed
    i64 lane_terms;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index();
    if (t <= long_class) shared.rows[t] = 0;
    thread.barrier();
    const u32 shift = 63 - leading_zeros(p.lane_terms);
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const i64 row = ((i64)thread.block() * V + v) * threads + t;
      if (row >= p.a.rows) break;
      const i64 begin = p.a.indptr[row], end = p.a.indptr[row + 1];
      if (begin < 0 || begin > end || end > p.a.entries) {
        p.census->malformed = 1;
        break;
      }
      const i64 first = p.reach[begin], last = p.reach[end];
      if (row == 0) p.census->first_term = first;
      if (row == p.a.rows - 1) p.census->end_term = last;
      const u64 more_lanes = (last - first - 1) >> shift;
      const u32 kind = last == first ? 0 : smaller<u32>(65 - leading_zeros(more_lanes), long_class);
      p.classes[row] = kind;
      count_in_block(shared.rows + kind);
      if (kind == long_class) {
        const u64 pieces = more_lanes / piece_threads + 1;
        fetch_and_add(&p.census->pieces, pieces);
        raise_to(&p.census->most_pieces, pieces);
      }
    }
    thread.barrier();
    if (t <= long_class && shared.rows[t]) fetch_and_add(p.census->rows + t, (u64)shared.rows[t]);
  }
};

struct Piece {
  i64 row;
  i64 slot, terms;  // the first slot of the whole row, and how many it has
  i64 number;       // among the pieces of the row
  u32 log_lanes;
  bool is_long;
};

// Gives the blocks of a launch their pieces: first those of long rows, then other rows by class.
// ClassifyRows has vouched for `indptr`.
template <class I>
struct Pieces {
  const I* indptr;
  const i64* reach;
  const i64* order;   // the rows by class
  const i64* owners;  // for each piece of a long row, that row's place among the long ones
  const i64* firsts;  // for each long row, its first piece
  i64 first_term;
  // By class. Blocks before `first_block[1]` have the pieces of long rows.
  i64 first_place[long_class + 1], first_block[long_class + 1];

  // A group beyond the last row of its class gets no terms.
  GA_INLINE Piece of(const Thread& thread) const {
    const i64 block = thread.block();
    Piece piece = {0, 0, 0, 0, 8, block < first_block[1]};
    i64 place;
    if (piece.is_long) {
      const i64 owner = owners[block];
      place = first_place[long_class] + owner, piece.number = block - firsts[owner];
    } else {
      u32 kind = 1;
      while (block >= first_block[kind + 1]) ++kind;
      piece.log_lanes = kind - 1;
      const i64 lane = (block - first_block[kind]) * piece_threads + thread.index();
      place = first_place[kind] + (lane >> piece.log_lanes);
      if (place >= first_place[kind + 1]) return piece;
    }
    piece.row = order[place];
    const i64 first = reach[indptr[piece.row]];
    piece.slot = first - first_term, piece.terms = reach[indptr[piece.row + 1]] - first;
    return piece;
  }
};

template <class T, class I>
struct Slots {
  T* values;
  I* columns;
};

// The column of a slot that holds nothing. It sorts last.
template <class I> inline constexpr I vacant = (I)(~0ull >> (65 - 8 * sizeof(I)));

// The passes that merge this many pieces, two runs at a time.
GA_INLINE u32 merge_passes(i64 terms, u32 capacity) {
  return 64 - leading_zeros((u64)(terms - 1) / capacity);
}

}  // namespace ga::sparse_products
