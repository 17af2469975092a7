// A locator says which bin a value belongs to. Any answer from `bins` up means none.
//
// Every thread of the block constructs one, passes a barrier, uses it, and calls `finish`.
#pragma once

#include "counting/stream.cuh"

namespace ga::counting {

inline constexpr u64 no_bin = ~0ull;

// Integers that are their own bins. It also finds the largest, seen as unsigned, which tells
// whether any was negative too.
struct Keys {
  using Value = i64;
  using Reader = TileReader<i64, i64, i32, i16, u16, u8>;
  using Argument = u64*;  // where the largest goes, or null
  struct Shared {
    u64 largest[block_threads / team_size];
  };

  u64 largest = 0;

  GA_INLINE Keys(Argument, u64, const Thread&, Shared&) {}

  GA_INLINE u64 merge(u64 a, u64 b) const { return a < b ? b : a; }

  GA_INLINE u64 bin_of(Value key) {
    largest = merge(largest, (u64)key);
    return (u64)key;
  }

  GA_INLINE void finish(Argument result, const Thread& thread, Shared& shared) const {
    if (!result) return;
    const u64 found = merge_lanes(*this, thread, largest, block_threads, shared.largest);
    if (thread.index() == 0) raise_to(result, found);
  }
};

// The last of `bins` bins whose left edge is at most `x`. The first one's must be.
template <class T>
GA_NOINLINE u64 search_edges(const T* edges, u64 bins, T x) {
  u64 bin = 0;
  GA_NO_UNROLL
  while (bins > 1) {
    const u64 half = bins / 2;
    if (edges[bin + half] <= x) bin += half;
    bins -= half;
  }
  return bin;
}

// Values among `bins + 1` edges that never decrease. The last bin includes its right edge.
//
// Arithmetic guesses the bin as if the edges were evenly spaced, but only comparisons with the
// edges decide, so rounding cannot move a value across one.
template <class T>
struct Edges {
  using Value = T;
  using Reader = choose<is_same<T, f32>, TileReader<f32, f32, f16>,
                        TileReader<f64, f64, f32, i64, i32, u16, u8>>;
  using Argument = const T*;
  static constexpr u32 room = 8192 / sizeof(T) + 1;
  struct Shared {
    T edges[room];
  };

  const T* edges;
  u64 bins;
  T low, high, scale, last_guess;

  GA_INLINE Edges(Argument all, u64 count, const Thread& thread, Shared& shared)
      : edges(count < room ? shared.edges : all), bins(count), low(all[0]), high(all[count]) {
    scale = (T)bins / (high - low);
    // With few enough digits to be exact in f32, so that it cannot round up past the last bin.
    const u32 last = (u32)(bins - 1 < 0x7fffffff ? bins - 1 : 0x7fffffff);
    last_guess = (T)(last < 1u << 24 ? last : last & ~0xffu);
    if (bins >= room) return;
    GA_NO_UNROLL
    for (u32 i = thread.index(); i <= bins; i += block_threads) shared.edges[i] = all[i];
  }

  GA_INLINE u64 bin_of(T x) const {
    if (!(x >= low && x <= high)) return no_bin;
    const T place = (x - low) * scale;  // a NaN if an edge is infinite
    const u32 guess = (u32)(place < last_guess ? place : last_guess);
    if ((edges[guess] <= x) & (x < edges[guess + 1])) return guess;
    return search_edges(edges, bins, x);
  }

  GA_INLINE void finish(Argument, const Thread&, Shared&) const {}
};

}  // namespace ga::counting
