// The element of a given rank in windows too large for a network. A block sorts the cells of a
// tile once, and cuts that order into buckets. For each bucket it keeps a bit for every cell that
// is in it or in a lower one, so a few population counts tell how many of those a window holds.
// A result then takes a bisection over the buckets and a walk through one.
// gpuarray/scipy/ndimage/_rank_tiles.py packs the parameters.
#pragma once

#include "ndimage/filter_values.cuh"
#include "skeletons/walk.cuh"

namespace ga::ndimage {

// The array has the axes (outer, z, y, x, inner).
template <class T>
struct RankTiles {
  // `each` is odd so that the threads' runs start in different banks.
  static constexpr int threads = 256, each = 15, cells = threads * each, words = cells / 32;
  static constexpr int buckets = 64, bucket_size = cells / buckets;
  static constexpr bool cooperative = true;
  using Order = Ordered<T>;
  using Key = typename Order::Value;

  // The taps among 32 successive cells, counted from the corner of a window.
  struct Piece {
    u32 start, taps;
  };

  struct Params {
    const T* source;
    T* target;
    Divisor<u32> inner, tiles[3], extents[3], results[3];  // the last two are of one tile
    Axis<i64> axes[3];
    alignas(8) T outside;
    alignas(8) u32 rank;
    u32 piece_count;
    u32 taps[words];  // a bit for each cell, if the window's corner is the tile's
    Piece pieces[words];
  };

  struct Shared {
    union {
      Key keys[cells + 1];
      u32 marks[buckets][words + 1];
    };
    u16 order[cells];
    u32 taps[words + 1];
  };

  struct Place {
    i64 base, corner[3];
  };

  static GA_INLINE void split(u32 index, const Divisor<u32> (&extents)[3], u32 (&at)[3]) {
    const u32 row = extents[2].divide(index);
    at[0] = extents[1].divide(row);
    at[1] = row - at[0] * extents[1].value;
    at[2] = index - row * extents[2].value;
  }

  static GA_INLINE T element(const Params& p, const Place& place, u32 cell) {
    u32 at[3];
    split(cell, p.extents, at);
    i64 offset = 0;
    GA_UNROLL
    for (int d = 0; d < 3; ++d) {
      const i64 found = p.axes[d].anywhere(place.corner[d] + at[d] - p.axes[d].before);
      if (found < 0) return p.outside;
      offset = offset * p.axes[d].length + found;
    }
    return p.source[place.base + offset * p.inner.value];
  }

  // Each thread sorts a run of `keys`, and then gives its part of each merge of two runs.
  static GA_INLINE void sort(const Thread& thread, Shared& shared) {
    const int first = thread.index() * each;
    Key keys[each];
    u32 order[each];
    GA_UNROLL
    for (int i = 0; i < each; ++i) keys[i] = shared.keys[order[i] = first + i];
    GA_UNROLL
    for (int round = 0; round < each; ++round) {
      GA_UNROLL
      for (int i = round % 2; i + 1 < each; i += 2) {
        const bool swap = keys[i + 1] < keys[i];
        const Key key = keys[i];
        const u32 cell = order[i];
        keys[i] = swap ? keys[i + 1] : key;
        order[i] = swap ? order[i + 1] : cell;
        keys[i + 1] = swap ? key : keys[i + 1];
        order[i + 1] = swap ? cell : order[i + 1];
      }
    }
    GA_NO_UNROLL
    for (int team = 1;; team *= 2) {
      GA_UNROLL
      for (int i = 0; i < each; ++i) {
        shared.keys[first + i] = keys[i];
        shared.order[first + i] = order[i];
      }
      thread.barrier();
      if (team == threads) return;
      const int run = team * each, start = (thread.index() & -(2 * team)) * each;
      const int middle = start + run, end = middle + run, sum = first + middle;
      int a = greater(start, first - run);
      for (int most = smaller(first, middle); a < most;) {
        const int trial = (a + most) / 2;
        if (shared.keys[trial] <= shared.keys[sum - 1 - trial]) a = trial + 1;
        else most = trial;
      }
      int b = sum - a;
      Key left = shared.keys[a], right = shared.keys[b];
      GA_UNROLL
      for (int i = 0; i < each; ++i) {
        const bool from_left = b == end || (a < middle && left <= right);
        const int taken = from_left ? a++ : b++;
        keys[i] = from_left ? left : right;
        order[i] = shared.order[taken];
        const Key next = shared.keys[taken + 1];
        left = from_left ? next : left;
        right = from_left ? right : next;
      }
      thread.barrier();
    }
  }

  static GA_INLINE void mark(const Thread& thread, Shared& shared) {
    const int t = thread.index();
    for (int i = t; i < buckets * (words + 1); i += threads) (&shared.marks[0][0])[i] = 0;
    thread.barrier();
    for (int slot = t; slot < cells; slot += threads) {
      const u32 cell = shared.order[slot];
      fetch_and_add(&shared.marks[slot / bucket_size][cell / 32], 1u << cell % 32);
    }
    thread.barrier();
    if (t < words) {
      u32 so_far = 0;
      for (int n = 0; n < buckets; ++n) shared.marks[n][t] = so_far |= shared.marks[n][t];
    }
    thread.barrier();
  }

  // The cell that has the rank in the window whose first cell is `corner`.
  static GA_INLINE u32 select(const Params& p, const Shared& shared, u32 corner) {
    u32 bucket = 0, under = 0;
    GA_NO_UNROLL
    for (u32 step = buckets / 2; step; step /= 2) {
      const u32* marks = shared.marks[bucket + step - 1];
      u32 count = 0;
      for (u32 n = 0; n < p.piece_count; ++n) {
        const u32 start = corner + p.pieces[n].start;
        const u64 both = (u64)marks[start / 32 + 1] << 32 | marks[start / 32];
        count += count_lanes((u32)(both >> start % 32) & p.pieces[n].taps);
      }
      if (count <= p.rank) {
        bucket += step;
        under = count;
      }
    }
    for (const u16* slot = shared.order + bucket * bucket_size;; ++slot) {
      const u32 tap = smaller<u32>(*slot - corner, cells);
      under += shared.taps[tap / 32] >> tap % 32 & 1;
      if (under > p.rank) return *slot;
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index();
    Place place;
    u32 rest = p.inner.divide(thread.block());
    const u32 inner = thread.block() - rest * p.inner.value;
    GA_UNROLL
    for (int d = 2; d >= 0; --d) {
      const u32 outer = p.tiles[d].divide(rest);
      place.corner[d] = (i64)(rest - outer * p.tiles[d].value) * p.results[d].value;
      rest = outer;
    }
    const i64 volume = p.axes[0].length * p.axes[1].length * p.axes[2].length;
    place.base = rest * volume * p.inner.value + inner;

    const u32 used = p.extents[0].value * p.extents[1].value * p.extents[2].value;
    GA_NO_UNROLL
    for (u32 cell = t; cell < cells; cell += threads) {
      shared.keys[cell] = cell < used ? Order::enter(element(p, place, cell)) : 0;
    }
    if (t <= words) shared.taps[t] = t < words ? p.taps[t] : 0;
    thread.barrier();
    sort(thread, shared);
    mark(thread, shared);

    const u32 count = p.results[0].value * p.results[1].value * p.results[2].value;
    GA_NO_UNROLL
    for (u32 index = t; index < count; index += threads) {
      u32 at[3], corner = 0;
      split(index, p.results, at);
      i64 offset = 0;
      bool inside = true;
      GA_UNROLL
      for (int d = 0; d < 3; ++d) {
        corner = corner * p.extents[d].value + at[d];
        offset = offset * p.axes[d].length + place.corner[d] + at[d];
        inside &= place.corner[d] + at[d] < p.axes[d].length;
      }
      if (!inside) continue;
      p.target[place.base + offset * p.inner.value] = element(p, place, select(p, shared, corner));
    }
  }
};

}  // namespace ga::ndimage
