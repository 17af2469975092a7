// One pass of a complex transform down the columns of a dense array, which it leaves in place of
// the transposes that a library needs. gpuarray/fft/_columns.py plans the passes.
//
// The source is (outer, points, rest, inner), and the target is (outer, rest, points, inner). With
// a `rest` of 1 that is the whole transform, and it may work in place. Otherwise the results are
// turned, so that a transform along `rest` completes one of `points * rest` points.
//
// A block has `width` neighbouring columns. Its stages decimate in frequency and work in place in
// shared memory, except that the first reads the source and the last writes the target.
#pragma once

#include "fourier/butterflies.cuh"

namespace ga::fourier {

template <class T, int Bytes, int Stages>
struct Columns {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;

  // The tile, then the roots of order `points`, and then the turns, if there are any.
  struct Shared {
    Bin<T> cells[Bytes / sizeof(Bin<T>)];
  };

  // At least 2. It divides numbers below 2^16.
  struct Small {
    u32 value, magic;
    GA_INLINE u32 divide(u32 n) const { return multiply_high(n, magic); }
  };

  struct Stage {
    Small radix, step;  // `step` cells lie between the points of a butterfly
    u32 root_step, butterflies;
  };

  struct Params {
    const Bin<T>* source;
    Bin<T>* target;
    Divisor<u64> tiles, rest;
    u64 inner;
    f64 scale;
    u64 inverse;
    Small width;
    u32 points, stages;
    T quarters, all_quarters;  // 4 / points, and 4 / (points * rest)
    Stage stage[Stages];
  };

  struct Tile {
    const Bin<T>* source;
    Bin<T>*target, *cells, *roots, *turns;
    u32 columns;
  };

  // With the parts of its input and of its result exchanged, a forward transform is the inverse.
  static GA_INLINE Bin<T> directed(const Params& p, Bin<T> z) {
    const T re = p.inverse ? z.im : z.re, im = p.inverse ? z.re : z.im;
    return {re, im};
  }

  // The stages leave the frequencies in the order of their reversed digits.
  static GA_INLINE u32 cell_of_frequency(const Params& p, u32 k) {
    u32 cell = 0;
    GA_NO_UNROLL
    for (u32 s = 0; s + 1 < p.stages; ++s) {
      const u32 higher = p.stage[s].radix.divide(k);
      cell += (k - higher * p.stage[s].radix.value) * p.stage[s].step.value;
      k = higher;
    }
    return cell;
  }

  template <int R>
  static GA_INLINE void run_stage(const Params& p, const Tile& tile, u32 s, u32 index) {
    const Stage stage = p.stage[s];
    const u32 width = p.width.value, step = stage.step.value, rows = p.points / R;
    const bool last = s + 1 == p.stages;
    GA_NO_UNROLL
    for (u32 item = index; item < stage.butterflies; item += threads) {
      const u32 row = p.width.divide(item), column = item - row * width;
      if (column >= tile.columns) continue;
      const u32 before = stage.step.divide(item) * step;
      Bin<T>* cells =
          tile.cells + (last ? cell_of_frequency(p, row) + column : item + before * (R - 1));
      Bin<T> x[R];
      if (s == 0) {
        const u64 pitch = p.rest.value * p.inner;
        const Bin<T>* from = tile.source + row * pitch + column;
        GA_UNROLL
        for (int q = 0; q < R; ++q) x[q] = from[q * (rows * pitch)];
        GA_UNROLL
        for (int q = 0; q < R; ++q) x[q] = directed(p, x[q]);
      } else {
        GA_UNROLL
        for (int q = 0; q < R; ++q) x[q] = cells[q * step];
      }
      butterfly(x);
      if (last) {
        if (p.rest.value > 1) {
          GA_UNROLL
          for (int q = 0; q < R; ++q) x[q] = product(x[q], tile.turns[row + q * rows]);
        }
        Bin<T>* to = tile.target + row * p.inner + column;
        GA_UNROLL
        for (int q = 0; q < R; ++q) {
          to[q * (rows * p.inner)] = directed(p, {x[q].re * (T)p.scale, x[q].im * (T)p.scale});
        }
      } else {
        const u32 root = p.width.divide(item - before) * stage.root_step;
        cells[0] = x[0];
        GA_UNROLL
        for (int q = 1; q < R; ++q) cells[q * step] = product(x[q], tile.roots[q * root]);
      }
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u64 line = p.tiles.divide(thread.block()), outer = p.rest.divide(line);
    const u64 left = (thread.block() - line * p.tiles.value) * p.width.value;
    const u64 part = line - outer * p.rest.value, length = p.points * p.rest.value;
    Bin<T>* roots = shared.cells + p.points * p.width.value;
    const Tile tile = {p.source + (outer * length + part) * p.inner + left,
                       p.target + line * p.points * p.inner + left,
                       shared.cells,
                       roots,
                       roots + p.points,
                       (u32)smaller<u64>(p.width.value, p.inner - left)};
    GA_NO_UNROLL
    for (u32 k = thread.index(); k < (p.rest.value > 1 ? 2 : 1) * p.points; k += threads) {
      const bool turn = k >= p.points;
      roots[k] = root_of_unity(turn ? (k - p.points) * part : k, turn ? length : p.points,
                               turn ? p.all_quarters : p.quarters);
    }
    GA_NO_UNROLL
    for (u32 s = 0; s < p.stages; ++s) {
      thread.barrier();
      switch (p.stage[s].radix.value) {
        case 2: run_stage<2>(p, tile, s, thread.index()); break;
        case 3: run_stage<3>(p, tile, s, thread.index()); break;
        case 4: run_stage<4>(p, tile, s, thread.index()); break;
        case 5: run_stage<5>(p, tile, s, thread.index()); break;
        case 7: run_stage<7>(p, tile, s, thread.index()); break;
        default: run_stage<8>(p, tile, s, thread.index());
      }
    }
  }
};

}  // namespace ga::fourier
