// The transpose of a CSR matrix times a vector. Each entry looks for its row among those of its
// tile, and adds its product to the result atomically.
#pragma once

#include "sparse_products/tiles.cuh"
#include "types/traits.cuh"

namespace ga::sparse_products {

// The rows within the tile of its entries `first`, `first + step` and so on.
template <class I, int V>
GA_INLINE void find_rows(const Tile& tile, const I* indptr, u32 first, u32 step, u32 (&rows)[V]) {
  indptr += tile.row;
  GA_UNROLL
  for (int v = 0; v < V; ++v) rows[v] = 0;
  GA_NO_UNROLL
  for (u32 left = tile.rows; left > 1; left -= left / 2) {
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const u32 middle = rows[v] + left / 2;
      if ((u32)indptr[middle] - (u32)tile.entry <= first + v * step) rows[v] = middle;
    }
  }
}

template <class T, class I, int V>
struct ScatterProducts {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Matrix<T, I> a;
    const Cut* cuts;
    const T* x;
    T* out;  // zeroed
  };

  static GA_INLINE void add_to(T* target, T value) {
    if constexpr (is_complex<T>) {
      add_atomically(&target->re, value.re);
      add_atomically(&target->im, value.im);
    } else if constexpr (is_integer<T>) {
      fetch_and_add(target, value);
    } else {
      add_atomically(target, value);
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Tile tile(p.cuts, thread.block(), threads * V);
    const u32 t = thread.index();
    if (t >= tile.entries) return;
    I columns[V];
    T values[V];
    u32 rows[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const i64 entry = tile.entry + smaller(t + v * threads, tile.entries - 1);
      columns[v] = streamed(p.a.indices + entry), values[v] = streamed(p.a.data + entry);
    }
    find_rows(tile, p.a.indptr, t, threads, rows);
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      values[v] = values[v] * p.x[smaller(tile.row + rows[v], p.a.rows - 1)];
    }
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if (t + v * threads >= tile.entries) break;
      add_to(p.out + p.a.inside(columns[v]), values[v]);
    }
  }
};

}  // namespace ga::sparse_products
