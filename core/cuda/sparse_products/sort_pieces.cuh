// Forms the terms of a piece, sorts them by column in registers, and adds up those of each column.
//
// A key is a column above the term's number, so no two are equal, and each sum is taken in the
// order of the terms. Values stay in shared memory while their keys are sorted.
#pragma once

#include "skeletons/block_sum.cuh"
#include "sparse_products/pieces.cuh"
#include "types/complex.cuh"

namespace ga::sparse_products {

// A bitonic network over groups of `lanes` threads. Each lane ends with `V` adjacent keys.
template <class Key, u32 V>
struct KeySorter {
  using Exchange = Key[V][piece_threads];

  static GA_INLINE void order(Key& low, Key& high) {
    const Key a = low, b = high;
    low = a < b ? a : b, high = a < b ? b : a;
  }

  static GA_INLINE void within_lane(Key (&keys)[V], u32 mask) {
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      if (v < (v ^ mask)) order(keys[v], keys[v ^ mask]);
    }
  }

  static GA_INLINE void finish_lane(Key (&keys)[V], u32 size) {
    GA_UNROLL
    for (u32 distance = V / 2; distance; distance /= 2) {
      if (distance < size) within_lane(keys, distance);
    }
  }

  template <bool Mirrored>
  static GA_INLINE void across_lanes(const Thread& thread, Key (&keys)[V], u32 mask,
                                     Exchange& exchange) {
    const u32 t = thread.index(), partner = t ^ mask;
    Key others[V];
    if (mask < team_size) {
      GA_UNROLL
      for (u32 v = 0; v < V; ++v) others[v] = shuffle_in_team(thread, keys[v], partner);
    } else {
      GA_UNROLL
      for (u32 v = 0; v < V; ++v) exchange[v][t] = keys[v];
      thread.barrier();
      GA_UNROLL
      for (u32 v = 0; v < V; ++v) others[v] = exchange[v][partner];
      thread.barrier();
    }
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      const Key other = others[Mirrored ? V - 1 - v : v];
      if ((other < keys[v]) == (t < partner)) keys[v] = other;
    }
  }

  static GA_INLINE void sort(const Thread& thread, Key (&keys)[V], u32 lanes, Exchange& exchange) {
    GA_UNROLL
    for (u32 size = 2; size <= V; size *= 2) {
      within_lane(keys, size - 1);
      finish_lane(keys, size / 2);
    }
    GA_NO_UNROLL
    for (u32 size = 2; size <= lanes; size *= 2) {
      across_lanes<true>(thread, keys, size - 1, exchange);
      GA_NO_UNROLL
      for (u32 distance = size / 4; distance; distance /= 2) {
        across_lanes<false>(thread, keys, distance, exchange);
      }
      finish_lane(keys, V);
    }
  }
};

template <class T, class I, class Key>
struct SortPieces {
  static constexpr int threads = piece_threads;
  static constexpr bool cooperative = true;
  static constexpr u32 V = lane_terms<T>, capacity = threads * V;
  static constexpr Key no_key = ~(Key)0;
  using Sorter = KeySorter<Key, V>;

  struct Shared {
    T values[capacity];
    union {
      typename Sorter::Exchange exchange;
      I columns[capacity];
    };
    Key last_keys[threads];
    u32 followers[threads], ranks[threads + 1];
    alignas(16) BlockSum<u32> sum;  // or a wide load of it takes in the last rank, a false race
  };

  struct Params {
    Pieces<I> pieces;
    const T* a_data;
    const I* starts;
    Matrix<T, I> b;
    Slots<T, I> slots[2];
    i64* counts;  // of the rows that are not long
  };

  // Lane `lane` forms the terms `lane`, `lane + lanes` and so on.
  static GA_INLINE void expand(const Params& p, const Piece& piece, u32 count, u32 lane, u32 shift,
                               Key (&keys)[V], T* values) {
    using Count = typename Matrix<T, I>::Column;
    const i64 begin = p.pieces.indptr[piece.row];
    const i64* reach = p.pieces.reach + begin;
    const i64 first = p.pieces.first_term + piece.slot + piece.number * capacity;
    i64 terms[V];
    Count entries[V];
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      terms[v] = first + smaller(lane + (v << piece.log_lanes), count - 1), entries[v] = 0;
    }
    GA_NO_UNROLL
    for (Count left = p.pieces.indptr[piece.row + 1] - begin; left > 1; left -= left / 2) {
      GA_UNROLL
      for (u32 v = 0; v < V; ++v) {
        if (reach[entries[v] + left / 2] <= terms[v]) entries[v] += left / 2;
      }
    }
    T products[V];
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      const u32 number = lane + (v << piece.log_lanes);
      const Count source = p.starts[begin + entries[v]] + (Count)(terms[v] - reach[entries[v]]);
      const Key column = p.b.inside(p.b.indices[source]);
      products[v] = p.a_data[begin + entries[v]] * p.b.data[source];
      keys[v] = number < count ? column << shift | number : no_key;
    }
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) values[v * threads + lane] = products[v];
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Piece piece = p.pieces.of(thread);
    const u32 t = thread.index(), lanes = 1 << piece.log_lanes, lane = t & (lanes - 1);
    const u32 leader = t - lane, shift = piece.log_lanes + (V == 8 ? 3 : 2);
    const u32 count = smaller<i64>(piece.terms - piece.number * capacity, capacity);
    Key keys[V];
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) keys[v] = no_key;
    if (count) expand(p, piece, count, lane, shift, keys, shared.values + leader);
    Sorter::sort(thread, keys, lanes, shared.exchange);
    shared.last_keys[t] = keys[V - 1];
    thread.barrier();

    // Bit v of `heads` is set if key v starts a column, or is no key.
    T sums[V];
    u32 heads = 0;
    Key previous = lane ? shared.last_keys[t - 1] : no_key;
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      const u32 number = (u32)keys[v] & (V * lanes - 1);
      const u32 maker = leader + (number & (lanes - 1));
      sums[v] = shared.values[(number >> piece.log_lanes) * threads + maker];
      if ((keys[v] ^ previous) >> shift || keys[v] == no_key) heads |= 1 << v;
      previous = keys[v];
    }
    const u32 followers = lowest_bit(heads | 1 << V);
    thread.barrier();

    // A column is summed by the lane in which it starts, so the later lanes hand it their terms.
    shared.followers[t] = followers;
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      if (v < followers) shared.values[v * threads + t] = sums[v];
    }
    thread.barrier();
    GA_UNROLL
    for (u32 v = 1; v < V; ++v) {
      if (!(heads >> v & 1)) sums[v] = sums[v - 1] + sums[v];
    }
    for (u32 next = t + 1, more = heads ? V : 0; more == V && next < leader + lanes; ++next) {
      more = shared.followers[next];
      for (u32 v = 0; v < more; ++v) sums[V - 1] = sums[V - 1] + shared.values[v * threads + next];
    }
    u32 kept = 0;
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      const bool ends = v == V - 1 || heads >> (v + 1) & 1;
      if (ends && v >= followers && keys[v] != no_key && sums[v] != T{}) kept |= 1 << v;
    }

    u32 rank = shared.sum.before(thread, count_lanes(kept));
    shared.ranks[t] = rank;
    GA_UNROLL
    for (u32 v = 0; v < V; ++v) {
      if (kept >> v & 1) shared.values[rank] = sums[v], shared.columns[rank++] = keys[v] >> shift;
    }
    if (t == threads - 1) shared.ranks[threads] = rank;
    thread.barrier();

    // A long row starts on the side from which its merges will end in the second.
    const bool second = piece.is_long && merge_passes(piece.terms, capacity) % 2 == 0;
    const Slots<T, I> slots = p.slots[second];
    const u32 first = shared.ranks[leader], found = shared.ranks[leader + lanes] - first;
    const i64 slot = piece.slot + piece.number * capacity;
    for (u32 i = lane; i < (piece.is_long ? count : found); i += lanes) {
      slots.columns[slot + i] = i < found ? shared.columns[first + i] : vacant<I>;
      slots.values[slot + i] = i < found ? shared.values[first + i] : T{};
    }
    if (lane == 0 && count && !piece.is_long) p.counts[piece.row] = found;
  }
};

}  // namespace ga::sparse_products
