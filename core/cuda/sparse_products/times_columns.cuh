// A CSR matrix times a dense one in C order. A block keeps its tile's entries in shared memory.
// A group of lanes takes a row, with `W` adjacent columns of the result in each lane.
#pragma once

#include "skeletons/group.cuh"
#include "sparse_products/tiles.cuh"
#include "types/complex.cuh"

namespace ga::sparse_products {

template <class T, class I, int V, int W>
struct TimesColumns {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr u32 capacity = threads * V, teams = threads / team_size;
  static constexpr u32 most_terms = 64;  // for one group; a row with more is left to the block

  struct alignas(W > 1 ? sizeof(T) * W : alignof(T)) Sums {
    T at[W];

    GA_INLINE void add(const Sums& other) {
      GA_UNROLL
      for (int w = 0; w < W; ++w) at[w] = at[w] + other.at[w];
    }
  };

  struct Shared {
    Sums parts[teams][team_size];
    T data[capacity];
    typename Matrix<T, I>::Column columns[capacity];
    u32 long_rows[capacity / most_terms], long_count;
  };

  struct Params {
    Matrix<T, I> a;
    const Cut* cuts;
    const Sums* x;
    Sums* out;
    Sums* carries;
    u64 width, log_lanes;  // the width counts `Sums`
    Divisor<u64> strips;   // the blocks of one tile
  };

  static GA_INLINE Sums sum_of(const Shared& shared, const Sums* x, u64 width, Span span,
                               u32 step) {
    constexpr int U = 4;
    Sums sums = {};
    GA_NO_UNROLL
    for (u32 first = span.begin; first < span.end; first += U * step) {
      Sums found[U];
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        const u32 i = first + u * step;
        if (i < span.end) found[u] = x[shared.columns[i] * width];
      }
      GA_UNROLL
      for (int u = 0; u < U; ++u) {
        const u32 i = first + u * step;
        if (i >= span.end) break;
        const T factor = shared.data[i];
        GA_UNROLL
        for (int w = 0; w < W; ++w) sums.at[w] = sums.at[w] + factor * found[u].at[w];
      }
    }
    return sums;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), log_lanes = p.log_lanes, lanes = 1 << log_lanes;
    const u32 group = t >> log_lanes, groups = threads >> log_lanes;
    const u64 number = p.strips.divide(thread.block());
    const u64 column = (thread.block() - number * p.strips.value) * lanes + (t & (lanes - 1));
    const Sums* x = p.x + smaller(column, p.width - 1);
    const Tile tile(p.cuts, number, capacity);
    Span span = tile.span(p.a.indptr, group);
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      const u32 i = t + v * threads;
      if (i >= tile.entries) continue;
      shared.columns[i] = p.a.inside(p.a.indices[tile.entry + i]);
      shared.data[i] = p.a.data[tile.entry + i];
    }
    if (t == 0) shared.long_count = 0;
    thread.barrier();

    const auto store = [&](u32 row, const Sums& sums) {
      if (column >= p.width) return;
      if (row + 1 < tile.rows) p.out[(tile.row + row) * p.width + column] = sums;
      else p.carries[number * p.width + column] = sums;
    };
    GA_NO_UNROLL
    for (u32 row = group; row < tile.rows; row += groups) {
      const Span next = tile.span(p.a.indptr, row + groups);
      if (span.end - span.begin <= most_terms) {
        store(row, sum_of(shared, x, p.width, span, 1));
      } else if ((t & (lanes - 1)) == 0) {
        shared.long_rows[fetch_and_add(&shared.long_count, 1) % (capacity / most_terms)] = row;
      }
      span = next;
    }
    thread.barrier();

    const u32 count = smaller(shared.long_count, capacity / most_terms);
    GA_NO_UNROLL
    for (u32 place = 0; place < count; ++place) {
      const u32 row = shared.long_rows[place];
      span = tile.span(p.a.indptr, row);
      Sums sums = sum_of(shared, x, p.width, {span.begin + group, span.end}, groups);
      GA_NO_UNROLL
      for (u32 distance = lanes; distance < team_size; distance *= 2) {
        sums.add(shuffle_in_team(thread, sums, t ^ distance));
      }
      shared.parts[t / team_size][t % team_size] = sums;
      thread.barrier();
      if (t < lanes) {
        GA_UNROLL
        for (u32 team = 1; team < teams; ++team) sums.add(shared.parts[team][t]);
        store(row, sums);
      }
      thread.barrier();
    }
  }
};

}  // namespace ga::sparse_products
