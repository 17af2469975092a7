// A CSR matrix times a vector. A block streams its tile's entries, whatever rows they are in, and
// leaves their products in shared memory. Then it adds those up by rows.
#pragma once

#include "skeletons/group.cuh"
#include "sparse_products/tiles.cuh"
#include "types/complex.cuh"

namespace ga::sparse_products {

template <class T, class I, int V>
struct TimesVector {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr u32 capacity = threads * V, teams = threads / team_size;
  static constexpr u32 most_terms = 32;  // for one lane; a row with more is left to a whole team

  struct LongRow {
    u32 row;
    Span span;
  };

  struct Shared {
    T products[capacity + capacity / 32];
    LongRow long_rows[capacity / most_terms];
    u32 long_count;
  };

  struct Params {
    Matrix<T, I> a;
    const Cut* cuts;
    const T* x;
    T* out;
    T* carries;
  };

  // Rows of 8, 16 or 32 entries would otherwise start in the same few banks.
  static GA_INLINE u32 padded(u32 i) { return i + i / 32; }

  static GA_INLINE T sum_of(const Thread& thread, const Shared& shared, Span span, u32 lanes) {
    const u32 t = thread.index();
    T sum = {};
    for (u32 i = span.begin + (t & (lanes - 1)); i < span.end; i += lanes) {
      sum = sum + shared.products[padded(i)];
    }
    GA_NO_UNROLL
    for (u32 distance = lanes / 2; distance; distance /= 2) {
      sum = sum + shuffle_in_team(thread, sum, t ^ distance);
    }
    return sum;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index();
    const Tile tile(p.cuts, thread.block(), capacity);
    const T* data = p.a.data + tile.entry + t;
    const I* indices = p.a.indices + tile.entry + t;
    I columns[V];
    T values[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      columns[v] = t + v * threads < tile.entries ? streamed(indices + v * threads) : 0;
    }
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      values[v] = t + v * threads < tile.entries ? streamed(data + v * threads) : T{};
    }
    // Few rows get several lanes each.
    const u32 log_lanes = clamp(leading_zeros(tile.rows) - leading_zeros(threads - 1), 0, 5);
    const u32 lanes = 1 << log_lanes, at_once = threads >> log_lanes;
    Span span = tile.span(p.a.indptr, t >> log_lanes);
    Span next = tile.span(p.a.indptr, (t >> log_lanes) + at_once);
    GA_UNROLL
    for (int v = 0; v < V; ++v) values[v] = values[v] * p.x[p.a.inside(columns[v])];
    GA_UNROLL
    for (int v = 0; v < V; ++v) shared.products[padded(t) + padded(v * threads)] = values[v];
    if (t == 0) shared.long_count = 0;
    thread.barrier();

    const auto store = [&](u32 row, T sum) {
      *(row + 1 < tile.rows ? p.out + tile.row + row : p.carries + thread.block()) = sum;
    };
    GA_NO_UNROLL
    for (u32 first = 0; first < tile.rows; first += at_once) {
      const u32 row = first + (t >> log_lanes);
      const bool leads = (t & (lanes - 1)) == 0 && row < tile.rows;
      const bool is_long = span.end - span.begin > most_terms * lanes;
      if (is_long && leads) {
        const u32 place = fetch_and_add(&shared.long_count, 1);
        shared.long_rows[place % (capacity / most_terms)] = {row, span};
      }
      const T sum = sum_of(thread, shared, is_long ? Span{} : span, lanes);
      if (leads && !is_long) store(row, sum);
      span = next;
      next = tile.span(p.a.indptr, row + 2 * at_once);
    }
    thread.barrier();

    const u32 count = smaller(shared.long_count, capacity / most_terms);
    GA_NO_UNROLL
    for (u32 first = 0; first < count; first += teams) {
      const u32 place = first + t / team_size;
      const LongRow row = place < count ? shared.long_rows[place] : LongRow{};
      const T sum = sum_of(thread, shared, row.span, team_size);
      if (place < count && t % team_size == 0) store(row.row, sum);
    }
  }
};

}  // namespace ga::sparse_products
