// Merges the sorted pieces of long rows, adds up what they have in common, and packs every row's
// entries into the result.
#pragma once

#include "skeletons/block_sum.cuh"
#include "sparse_products/pieces.cuh"
#include "types/complex.cuh"

namespace ga::sparse_products {

// One pass of a stable merge sort. An entry's place is its own, plus its rank in the other run.
template <class T, class I>
struct MergePieces {
  static constexpr int threads = piece_threads;
  static constexpr bool cooperative = false;
  static constexpr u32 capacity = threads * lane_terms<T>, U = 4;
  using Shared = NoSharedMemory;

  struct Params {
    Pieces<I> pieces;
    Slots<T, I> slots[2];
    u64 pass;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Piece piece = p.pieces.of(thread);
    const u32 passes = merge_passes(piece.terms, capacity);
    if (p.pass >= passes) return;
    const u32 side = (passes - p.pass) % 2;
    const Slots<T, I> from = p.slots[1 - side], to = p.slots[side];
    const i64 length = (i64)capacity << p.pass, run = piece.number >> p.pass;
    const i64 other = (run ^ 1) * length, others = clamp<i64>(piece.terms - other, 0, length);
    const I* rivals = from.columns + piece.slot + other;
    const I is_first = 1 - run % 2;  // ties go to the first run
    const i64 start = piece.slot + piece.number * capacity, moved = start - run % 2 * length;
    const u32 count = smaller<i64>(piece.terms - piece.number * capacity, capacity);
    GA_NO_UNROLL
    for (u32 first = thread.index(); first < count; first += U * threads) {
      I columns[U];
      T values[U];
      const I* found[U];
      GA_UNROLL
      for (u32 u = 0; u < U; ++u) {
        const i64 slot = start + smaller(first + u * threads, count - 1);
        columns[u] = from.columns[slot], values[u] = from.values[slot], found[u] = rivals;
      }
      GA_NO_UNROLL
      for (u64 left = others; left > 1; left -= left / 2) {
        GA_UNROLL
        for (u32 u = 0; u < U; ++u) {
          if (found[u][left / 2] <= columns[u] - is_first) found[u] += left / 2;
        }
      }
      GA_UNROLL
      for (u32 u = 0; u < U; ++u) {
        if (first + u * threads >= count) break;
        const i64 rank = found[u] - rivals + (others && *found[u] <= columns[u] - is_first);
        const i64 slot = moved + first + u * threads + rank;
        to.columns[slot] = columns[u], to.values[slot] = values[u];
      }
    }
  }
};

// Each block sums the columns that start in its part of a merged row.
template <class T, class I>
struct SumPieces {
  static constexpr int threads = piece_threads;
  static constexpr bool cooperative = true;
  static constexpr u32 V = lane_terms<T>, capacity = threads * V, teams = threads / team_size;

  struct Shared {
    u32 counts[teams];
  };

  struct Params {
    Pieces<I> pieces;
    Slots<T, I> slots[2];
    u64* counts;  // zeroed
    i64* piece_counts;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Piece piece = p.pieces.of(thread);
    const u32 t = thread.index(), team = t / team_size, lane = t % team_size;
    const I* merged = p.slots[1].columns + piece.slot;
    const T* values = p.slots[1].values + piece.slot;
    const i64 first = piece.number * capacity + team * (V * team_size) + lane;
    I columns[V];
    T sums[V];
    u32 heads = 0, followed = 0;
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      const i64 i = first + v * team_size;
      columns[v] = i < piece.terms ? merged[i] : vacant<I>, sums[v] = T{};
      if (columns[v] == vacant<I>) continue;
      sums[v] = values[i];
      if (i == 0 || merged[i - 1] != columns[v]) heads |= 1 << v;
      if (i + 1 < piece.terms && merged[i + 1] == columns[v]) followed |= 1 << v;
    }
    u32 kept[V], count = 0;
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      if ((heads & followed) >> v & 1) {
        i64 i = first + v * team_size + 1;
        do sums[v] = sums[v] + values[i];
        while (++i < piece.terms && merged[i] == columns[v]);
      }
      kept[v] = thread.ballot(heads >> v & 1 && sums[v] != T{});
      count += count_lanes(kept[v]);
    }
    if (lane == 0) shared.counts[team] = count;
    thread.barrier();

    u32 rank = 0;
    for (u32 earlier = 0; earlier < team; ++earlier) rank += shared.counts[earlier];
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      if (kept[v] >> lane & 1) {
        const u32 place = rank + count_lanes(kept[v] & ((1u << lane) - 1));
        const i64 slot = piece.slot + piece.number * capacity + place;
        p.slots[0].columns[slot] = columns[v], p.slots[0].values[slot] = sums[v];
      }
      rank += count_lanes(kept[v]);
    }
    if (t == threads - 1) {
      p.piece_counts[thread.block()] = rank;
      fetch_and_add(p.counts + piece.row, (u64)rank);
    }
  }
};

template <class T, class I>
struct PackPieces {
  static constexpr int threads = piece_threads;
  static constexpr bool cooperative = false;
  static constexpr u32 capacity = threads * lane_terms<T>, U = 4;
  using Shared = NoSharedMemory;

  struct Params {
    Pieces<I> pieces;
    Slots<T, I> from, to;
    const i64 *row_starts, *piece_starts;  // the running sums of the two kinds of count
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Piece piece = p.pieces.of(thread);
    if (piece.terms == 0) return;
    const i64* own = piece.is_long ? p.piece_starts + thread.block() : p.row_starts + piece.row;
    const u32 count = own[1] - own[0], lanes = 1 << piece.log_lanes;
    const u32 lane = thread.index() & (lanes - 1);
    const i64 source = piece.slot + piece.number * capacity;
    const i64 target = p.row_starts[piece.row] + own[0] - own[-piece.number];
    GA_NO_UNROLL
    for (u32 first = lane; first < count; first += U * lanes) {
      I columns[U];
      T values[U];
      GA_UNROLL
      for (u32 u = 0; u < U; ++u) {
        const i64 slot = source + smaller(first + u * lanes, count - 1);
        columns[u] = p.from.columns[slot], values[u] = p.from.values[slot];
      }
      GA_UNROLL
      for (u32 u = 0; u < U; ++u) {
        const u32 i = first + u * lanes;
        if (i < count) p.to.columns[target + i] = columns[u], p.to.values[target + i] = values[u];
      }
    }
  }
};

}  // namespace ga::sparse_products
