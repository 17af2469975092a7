// The distances between all rows of two contiguous float64 matrices.
// gpuarray/scipy/spatial/distance/_pairs.py packs the parameters.
#pragma once

#include "distance/condensed.cuh"
#include "distance/metrics.cuh"
#include "skeletons/group.cuh"

namespace ga::distance {

struct Pairs {
  const f64 *a, *b, *weights;
  f64* target;
  u64 rows, columns, width;  // the points of a, those of b, and a point's coordinates
  u64 condensed;
  Form form;
  Divisor<u64> across;  // the tiles or pairs in one row
  u64 lane_bits;

  GA_INLINE bool has(u64 row, u64 column) const {
    return row < rows && column < columns && (!condensed || row < column);
  }
  GA_INLINE void store(u64 row, u64 column, f64 value) const {
    target[condensed ? condensed_index(row, column, columns) : row * columns + column] = value;
  }
};

// A block takes a square of pairs, and each thread `Side` by `Side` of them, so that one load of a
// coordinate serves many.
template <class Metric, bool Weighted, int Side>
struct Tiled {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr int depth = 16, tile = 16 * Side;
  using Params = Pairs;

  struct Shared {
    f64 a[depth][tile + 1], b[depth][tile + 1], weights[depth];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u64 down = p.across.divide(thread.block());
    const u64 top = down * tile, left = (thread.block() - down * p.across.value) * tile;
    if (p.condensed && left < top) return;
    const u32 x = thread.index() % 16, y = thread.index() / 16;
    f64 sums[Side][Side][Metric::sums] = {};
    for (u64 first = 0; first < p.width; first += depth) {
      const u32 count = smaller<u64>(depth, p.width - first);
      if (x < count) {
        GA_UNROLL
        for (int i = 0; i < Side; ++i) {
          const u32 point = y + 16 * i;
          shared.a[x][point] = p.a[smaller(top + point, p.rows - 1) * p.width + first + x];
          shared.b[x][point] = p.b[smaller(left + point, p.columns - 1) * p.width + first + x];
        }
        if (Weighted && y == 0) shared.weights[x] = p.weights[first + x];
      }
      thread.barrier();
      for (u32 k = 0; k < count; ++k) {
        const f64 w = Weighted ? shared.weights[k] : 1;
        GA_UNROLL
        for (int i = 0; i < Side; ++i) {
          GA_UNROLL
          for (int j = 0; j < Side; ++j) {
            Metric::add(sums[i][j], shared.a[k][y + 16 * i], shared.b[k][x + 16 * j], w, p.form);
          }
        }
      }
      thread.barrier();
    }
    GA_UNROLL
    for (int i = 0; i < Side; ++i) {
      GA_UNROLL
      for (int j = 0; j < Side; ++j) {
        const u64 row = top + y + 16 * i, column = left + x + 16 * j;
        if (p.has(row, column)) p.store(row, column, Metric::finish(sums[i][j], p.form));
      }
    }
  }
};

// For pairs too few to fill tiles: 2^lane_bits threads share the coordinates of each.
template <class Metric>
struct Direct {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  using Params = Pairs;

  struct State {
    f64 sums[Metric::sums];
  };

  struct Shared {
    State teams[threads / team_size];
  };

  GA_INLINE State merge(State a, const State& b) const {
    GA_UNROLL
    for (int n = 0; n < Metric::sums; ++n) a.sums[n] = Metric::merge(a.sums[n], b.sums[n]);
    return a;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 lanes = 1 << p.lane_bits, lane = thread.index() & (lanes - 1);
    const u64 pair = ((u64)thread.block() * threads + thread.index()) >> p.lane_bits;
    const u64 row = p.across.divide(pair), column = pair - row * p.columns;
    const bool live = p.has(row, column);
    State state = {};
    for (u64 k = lane; live && k < p.width; k += lanes) {
      const f64 w = p.weights ? p.weights[k] : 1;
      Metric::add(state.sums, p.a[row * p.width + k], p.b[column * p.width + k], w, p.form);
    }
    state = merge_lanes(Direct{}, thread, state, lanes, shared.teams);
    if (live && lane == 0) p.store(row, column, Metric::finish(state.sums, p.form));
  }
};

// The quadratic form of each difference, under the matrix that `weights` holds. Multiplying the
// points by it first would be less work, but would cancel where two are close.
struct Mahalanobis {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  static constexpr int together = 8;  // rows of the matrix
  using Params = Pairs;
  using Shared = NoSharedMemory;

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 pair = (u64)thread.block() * threads + thread.index();
    const u64 row = p.across.divide(pair), column = pair - row * p.columns;
    if (!p.has(row, column)) return;
    const f64 *a = p.a + row * p.width, *b = p.b + column * p.width;
    f64 sum = 0;
    for (u64 first = 0; first < p.width; first += together) {
      f64 products[together] = {};
      for (u64 k = 0; k < p.width; ++k) {
        const f64 difference = a[k] - b[k];
        GA_UNROLL
        for (int i = 0; i < together; ++i) {
          const f64 entry = p.weights[smaller(first + i, p.width - 1) * p.width + k];
          products[i] = fma(entry, difference, products[i]);
        }
      }
      GA_UNROLL
      for (int i = 0; i < together; ++i) {
        if (first + i < p.width) sum = fma(a[first + i] - b[first + i], products[i], sum);
      }
    }
    p.store(row, column, sqrt(sum));
  }
};

}  // namespace ga::distance
