// Filters with a window of any shape and rank, over an array that has been padded for it.
// gpuarray/scipy/ndimage/_windows.py packs the parameters.
#pragma once

#include "ndimage/window_filters.cuh"
#include "skeletons/frame.cuh"

namespace ga::ndimage {

// Offsets count elements of the padded array.
struct Placement {
  Walk<Wide, 1> corners;  // from the index of a result to the first tap of its window
  Walk<Wide, 1> rows;     // from there to the first tap of each row of the window
  u64 count;
  i64 row_count, row_size, row_stride;

  GA_INLINE i64 corner(u64 index) const {
    i64 offset[1] = {};
    corners.advance(smaller(index, count - 1), offset);
    return offset[0];
  }

  // Calls `visit(tap, offset)` in C order.
  template <class Visit>
  GA_INLINE void for_each_tap(const Visit& visit) const {
    i64 tap = 0;
    for (i64 row = 0; row < row_count; ++row) {
      i64 offset[1] = {};
      rows.advance(row, offset);
      for (const i64 end = tap + row_size; tap < end; ++tap, offset[0] += row_stride) {
        visit(tap, offset[0]);
      }
    }
  }
};

// A thread gives several results, which share the weights and the offsets.
template <class In, class Out, class Filter>
struct Windows {
  static constexpr int threads = 128, each = 8;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Value = typename Filter::Value;

  struct Params {
    const In* padded;
    Out* target;
    Placement placement;
    Filter filter;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * (threads * each) + thread.index();
    if (first >= p.placement.count) return;
    const In* corners[each];
    Value results[each];
    GA_UNROLL
    for (int u = 0; u < each; ++u) {
      corners[u] = p.padded + p.placement.corner(first + u * threads);
      results[u] = p.filter.start();
    }
    p.placement.for_each_tap([&](i64 tap, i64 offset) {
      if (!p.filter.takes(tap)) return;
      GA_UNROLL
      for (int u = 0; u < each; ++u) {
        results[u] = p.filter.step(results[u], Filter::enter(corners[u][offset]), tap);
      }
    });
    GA_UNROLL
    for (int u = 0; u < each; ++u) {
      const u64 index = first + u * threads;
      if (index < p.placement.count) p.target[index] = Filter::template leave<Out>(results[u]);
    }
  }
};

// The element of a given rank in each window. It needs no memory: each trip through the window
// counts the keys up to three pivots, and keeps a quarter of the range that holds the answer.
template <class T>
struct RankByCounting {
  static constexpr int threads = 128, each = 1;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Order = Ordered<T>;
  using Key = typename Order::Value;
  using Bits = typename Order::Bits;

  struct Params {
    const T* padded;
    T* target;
    Placement placement;
    u64 rank;
    Footprint footprint;
  };

  template <class Visit>
  static GA_INLINE void for_each_key(const Params& p, const T* corner, const Visit& visit) {
    p.placement.for_each_tap([&](i64 tap, i64 offset) {
      if (p.footprint.has(tap)) visit(Order::enter(corner[offset]));
    });
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index();
    if (index >= p.placement.count) return;
    const T* corner = p.padded + p.placement.corner(index);
    Key low = highest<Key>(), high = lowest<Key>();
    u32 under_low = 0, up_to_high = 0;
    for_each_key(p, corner, [&](Key key) {
      low = smaller(low, key);
      high = greater(high, key);
      ++up_to_high;
    });
    while (low < high && up_to_high - under_low > 1) {
      const Bits span = (Bits)high - (Bits)low;
      const Key pivots[3] = {(Key)(low + span / 4), (Key)(low + span / 2),
                             (Key)(low + span / 2 + span / 4)};
      u32 counts[3] = {};
      for_each_key(p, corner, [&](Key key) {
        GA_UNROLL
        for (int n = 0; n < 3; ++n) counts[n] += key <= pivots[n];
      });
      GA_UNROLL
      for (int n = 0; n < 3; ++n) {
        if (counts[n] <= p.rank) {
          low = pivots[n] + 1;
          under_low = counts[n];
        } else if (pivots[n] < high) {
          high = pivots[n];
          up_to_high = counts[n];
        }
      }
    }
    if (low < high) {
      for_each_key(p, corner, [&](Key key) { high = key >= low && key < high ? key : high; });
    }
    p.target[index] = Order::template leave<T>(high);
  }
};

}  // namespace ga::ndimage
