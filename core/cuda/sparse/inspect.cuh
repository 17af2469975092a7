// One pass over the indices of a matrix, compressed or in coordinates: whether they are well
// formed, how far they reach, and whether they are in order.
#pragma once

#include "skeletons/group.cuh"

namespace ga::formats {

// gpuarray/scipy/sparse/_inspection.py reads these, and has a message for each flaw.
struct Findings {
  enum : u64 { negative_index = 1, pointers_fall, pointers_overrun, pointers_start_late };

  u64 flaw;
  u64 height, width;   // one more than the largest index on each axis
  u64 falls, repeats;  // entries that precede, or equal, their neighbour to the left
  u64 used;            // the last row pointer
};

template <class I>
struct Inspect {
  static constexpr int threads = fold_threads;
  static constexpr bool cooperative = true;

  struct Shared {
    Findings teams[threads / team_size];
  };

  // Of `indptr` and `rows`, one is null. `findings` starts as zeros.
  struct Params {
    const I *indptr, *rows, *columns;
    i64 row_count, count;
    Findings* findings;
  };

  static GA_INLINE u64 most(u64 a, u64 b) { return a > b ? a : b; }

  GA_INLINE Findings merge(const Findings& a, const Findings& b) const {
    return {most(a.flaw, b.flaw), most(a.height, b.height), most(a.width, b.width),
            a.falls + b.falls,    a.repeats + b.repeats,    a.used};
  }

  // Neighbours are compared without regard to rows, so the pairs that straddle two rows are taken
  // off again here. That spares each entry a search for its row.
  static GA_INLINE void check_row(const Params& p, i64 row, Findings& found) {
    const I start = p.indptr[row], end = p.indptr[row + 1];
    if (end < start) found.flaw = most(found.flaw, Findings::pointers_fall);
    if (0 < start && start < end && end <= p.count) {
      found.falls -= p.columns[start] < p.columns[start - 1];
      found.repeats -= p.columns[start] == p.columns[start - 1];
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const i64 first = (i64)thread.block() * threads + thread.index();
    const i64 step = (i64)thread.blocks() * threads;
    Findings found{};
    i64 used = p.count;
    if (p.indptr) {
      used = p.indptr[p.row_count];
      if (used > p.count) found.flaw = Findings::pointers_overrun, used = 0;
      if (p.indptr[0] != 0) found.flaw = Findings::pointers_start_late;
      for (i64 row = first; row < p.row_count; row += step) check_row(p, row, found);
    }
    I signs = 0, last_row = -1, last_column = -1;
    for (i64 k = first; k < used; k += step) {
      const i64 left = k ? k - 1 : 0;
      const I column = p.columns[k], left_column = p.columns[left];
      const I row = p.rows ? p.rows[k] : 0, left_row = p.rows ? p.rows[left] : 0;
      signs |= row | column;
      last_row = row > last_row ? row : last_row;
      last_column = column > last_column ? column : last_column;
      found.falls += row < left_row || (row == left_row && column < left_column);
      found.repeats += k && row == left_row && column == left_column;
    }
    if (signs < 0) found.flaw = most(found.flaw, Findings::negative_index);
    found.height = (u64)last_row + 1, found.width = (u64)last_column + 1;
    found = merge_lanes(Inspect{}, thread, found, threads, shared.teams);
    if (thread.index() != 0) return;
    if (found.flaw) raise_to(&p.findings->flaw, found.flaw);
    if (found.falls) fetch_and_add(&p.findings->falls, found.falls);
    if (found.repeats) fetch_and_add(&p.findings->repeats, found.repeats);
    raise_to(&p.findings->height, found.height);
    raise_to(&p.findings->width, found.width);
    if (thread.block() == 0) p.findings->used = used;
  }
};

}  // namespace ga::formats
