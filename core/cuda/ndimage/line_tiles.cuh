// Runs a filter along the last axis through shared memory, and in the same pass perhaps one along
// the axis before it. gpuarray/scipy/ndimage/_line_plans.py packs the parameters.
#pragma once

#include "ndimage/lines.cuh"

namespace ga::ndimage {

inline constexpr int tile_width = 256;

// V rows of `tile_width` results and the `Halo` more elements that their windows reach.
template <class Value, int V, int Halo>
struct Tile {
  // With a pitch of 32 n + 1, the lanes that take V rows at every Vth column meet no bank twice.
  Value cells[V][tile_width + Halo + 1];

  // Filters the first `width` columns in place. Every thread of the block must call it.
  template <class Across>
  GA_INLINE void filter_rows(const Across& pass, const Thread& thread, int width) {
    const int t = thread.index(), first = t / V * V;
    Value* row = cells[t % V] + first;
    Value results[V];
    thread.barrier();
    if (first < width) {
      const auto load = [&](int i) { return row[i]; };
      pass.filter.template slide<Across::known_size>((int)pass.axis.size, load, results);
    }
    thread.barrier();
    if (first < width) {
      GA_UNROLL
      for (int v = 0; v < V; ++v) row[v] = results[v];
    }
    thread.barrier();
  }
};

// Down the columns from global memory, a thread to a column, and then along the rows.
template <class In, class Out, class Index, int V, int Halo, class Down, class Across>
struct Planes {
  static constexpr int threads = tile_width + Halo;
  static constexpr bool cooperative = true;
  using Value = typename Across::Value;
  using Shared = Tile<Value, V, Halo>;

  struct Params {
    const In* source;
    Out* target;
    Divisor<u32> across_tiles, down_tiles;
    Down down;
    Across across;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& tile) {
    const u32 rest = p.across_tiles.divide(thread.block()), outer = p.down_tiles.divide(rest);
    const Index left = (Index)(thread.block() - rest * p.across_tiles.value) * tile_width;
    const Index top = (Index)(rest - outer * p.down_tiles.value) * V;
    const Index rows = p.down.axis.length, columns = p.across.axis.length;
    const Index plane = outer * rows * columns;
    const int t = thread.index(), width = smaller<Index>(columns - left, tile_width);
    const auto& filter = p.across.filter;

    if (t < width + p.across.axis.size - 1) {
      const Index column = p.across.axis.near(left - p.across.axis.before + t);
      Value results[V];
      p.down.along(p.source + (plane + greater<Index>(column, 0)), columns, top, results);
      GA_UNROLL
      for (int v = 0; v < V; ++v) {
        // SciPy stores each pass in the output's dtype.
        tile.cells[v][t] = filter.enter(filter.template leave<Out>(results[v]));
      }
      if (column < 0) {
        GA_UNROLL
        for (int v = 0; v < V; ++v) tile.cells[v][t] = filter.constant();
      }
    }
    tile.filter_rows(p.across, thread, width);
    if (t >= width) return;
    Out* to = p.target + (plane + top * columns + left + t);
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if (top + v < rows) to[v * columns] = filter.template leave<Out>(tile.cells[v][t]);
    }
  }
};

// Along the rows alone. The tile holds V successive pieces of them, so one long row fills it too.
template <class In, class Out, class Index, int V, int Halo, class Across>
struct Rows {
  static constexpr int threads = tile_width + (Halo < 256 ? Halo : 256);
  static constexpr bool cooperative = true;
  using Value = typename Across::Value;
  using Shared = Tile<Value, V, Halo>;
  using Unsigned = Wrapping<Index>;

  struct Params {
    const In* source;
    Out* target;
    Divisor<Unsigned> pieces_of_row;
    Unsigned pieces;
    Across across;
  };

  struct Piece {
    Index row, left;
  };

  // Beyond the last piece it is the last again, which is then written twice by the same threads.
  static GA_INLINE Piece piece(const Params& p, const Thread& thread, int v) {
    const Unsigned index = smaller<Unsigned>((Unsigned)thread.block() * V + v, p.pieces - 1);
    const Unsigned row = p.pieces_of_row.divide(index);
    return {(Index)row * p.across.axis.length,
            (Index)(index - row * p.pieces_of_row.value) * tile_width};
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& tile) {
    const Axis<Index>& axis = p.across.axis;
    const auto& filter = p.across.filter;
    const int t = thread.index(), width = smaller<Index>(axis.length, tile_width);
    GA_NO_UNROLL
    for (int c = t; c < width + axis.size - 1; c += threads) {
      GA_UNROLL
      for (int v = 0; v < V; ++v) {
        const Piece at = piece(p, thread, v);
        const Index reach = smaller<Index>(at.left + c, axis.length + axis.size - 2);
        const Index column = axis.near(reach - axis.before);
        const Value value = filter.enter(p.source[at.row + greater<Index>(column, 0)]);
        tile.cells[v][c] = column < 0 ? filter.constant() : value;
      }
    }
    tile.filter_rows(p.across, thread, width);
    if (t >= width) return;
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const Piece at = piece(p, thread, v);
      if (at.left + t < axis.length) {
        p.target[at.row + at.left + t] = filter.template leave<Out>(tile.cells[v][t]);
      }
    }
  }
};

}  // namespace ga::ndimage
