// Products that read their operands straight from memory, with any strides: those that are small,
// thin or of vectors, where tiles in shared memory would be mostly padding.
//
// A tile is R by C outputs, held in registers. Its rows lie `tiles_down` apart and its columns
// `tiles_across`, so that neighbouring tiles touch neighbouring addresses. Several threads, its
// *lanes*, may share a tile's sums. The order of each sum follows from the shapes and strides alone.
#pragma once

#include "products/factors.cuh"
#include "skeletons/group.cuh"

namespace ga {

struct DirectParams {
  Factors factors;
  u64 tiles;
  // A thread's index has three fields, from the lowest bit: tile, lane, and the rest of the tile.
  u32 low_bits, lane_bits;
  u32 conjugates_a, conjugates_b;
  // Only for tiles of one output:
  u32 packs;      // a lane takes 16 bytes of terms at a time
  u32 aligned;    // and may load them as one
  u32 combines;   // the terms are the partial sums of an earlier launch, and `k` counts its parts
};

template <class T, int R, int C>
struct DirectProduct {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr int depth = R * C * sizeof(T) <= 32 ? 4 : 2;  // the terms in flight
  using Params = DirectParams;
  using Sum = Total<T>;
  using Sums = Sum[R][C];

  struct Shared {
    Sum sums[R * C][threads];
  };

  static GA_INLINE Sum term(T element, bool conjugates) {
    if constexpr (is_complex<T>) return {element.re, conjugates ? -element.im : element.im};
    else return cast<Sum>(element);
  }

  // Returns the first term that is left over.
  static GA_INLINE i64 add_packs(const Params& p, const TilePlace& place, i64 begin, i64 end,
                                 u32 lane, Sum& sum) {
    constexpr int V = 16 / sizeof(T), packs = sizeof(T) < 4 ? 1 : 2;
    const char* a = place.a + place.row * p.factors.a_row;
    const char* b = place.b + place.column * p.factors.b_column;
    const i64 step = (i64)V << p.lane_bits;
    end -= (end - begin) & (V - 1);
    i64 k = begin + lane * V;
    GA_NO_UNROLL
    for (; p.aligned && k + (packs - 1) * step < end; k += packs * step) {
      T x[packs][V], y[packs][V];
      GA_UNROLL
      for (int u = 0; u < packs; ++u) {
        Pack<T, V>::load(a + (k + u * step) * sizeof(T), x[u]);
        Pack<T, V>::load(b + (k + u * step) * sizeof(T), y[u]);
      }
      GA_UNROLL
      for (int v = 0; v < packs * V; ++v) {
        const Sum left = term(x[v / V][v % V], p.conjugates_a);
        sum = add_product<T>(left, term(y[v / V][v % V], p.conjugates_b), sum);
      }
    }
    constexpr int run = V < 4 ? V : 4;
    GA_NO_UNROLL
    for (; k < end; k += step) {
      GA_NO_UNROLL
      for (int first = 0; first < V; first += run) {
        GA_UNROLL
        for (int v = 0; v < run; ++v) {
          const i64 offset = (k + first + v) * sizeof(T);
          const Sum left = term(load_element<T>(a + offset), p.conjugates_a);
          sum = add_product<T>(left, term(load_element<T>(b + offset), p.conjugates_b), sum);
        }
      }
    }
    return end;
  }

  static GA_INLINE void add_terms(const Params& p, const TilePlace& place, i64 first, i64 end,
                                  Sums& sums) {
    const Factors& f = p.factors;
    // A row or column past the edge repeats the tile's first, and is not stored.
    i64 rows[R], columns[C];
    GA_UNROLL
    for (int r = 0; r < R; ++r) {
      const i64 row = place.row + r * f.tiles_down.value;
      rows[r] = (r == 0 || row < f.m ? row : place.row) * f.a_row;
    }
    GA_UNROLL
    for (int c = 0; c < C; ++c) {
      const i64 column = place.column + c * f.tiles_across.value;
      columns[c] = (c == 0 || column < f.n ? column : place.column) * f.b_column;
    }
    const i64 lanes = 1 << p.lane_bits, a_step = f.a_inner * lanes, b_step = f.b_inner * lanes;
    const char *a = place.a + first * f.a_inner, *b = place.b + first * f.b_inner;
    GA_NO_UNROLL
    for (i32 left = (i32)((end - first + lanes - 1) >> p.lane_bits); left > 0; left -= depth) {
      T x[depth][R] = {}, y[depth][C] = {};
      GA_UNROLL
      for (int u = 0; u < depth; ++u, a += a_step, b += b_step) {
        if (u >= left) continue;
        GA_UNROLL
        for (int r = 0; r < R; ++r) x[u][r] = load_element<T>(a + rows[r]);
        GA_UNROLL
        for (int c = 0; c < C; ++c) y[u][c] = load_element<T>(b + columns[c]);
      }
      GA_UNROLL
      for (int i = 0; i < depth * R * C; ++i) {
        const int u = i / (R * C), r = i / C % R, c = i % C;
        sums[r][c] =
            add_product<T>(term(x[u][r], p.conjugates_a), term(y[u][c], p.conjugates_b), sums[r][c]);
      }
    }
  }

  // Leaves the totals in each tile's first lane.
  static GA_INLINE void merge_lanes(const Params& p, const Thread& thread, Shared& shared, u32 lane,
                                    Sums& sums) {
    const u32 t = thread.index();
    GA_NO_UNROLL
    for (u32 half = (1 << p.lane_bits) / 2; half > 0; half /= 2) {
      const u32 distance = half << p.low_bits;
      if (R * C == 1 && distance < team_size) {
        sums[0][0] = add_totals<T>(sums[0][0], shuffle_in_team(thread, sums[0][0], t + distance));
        continue;
      }
      // Each thread writes its own place once at most, so one barrier a step is enough.
      if (lane >= half && lane < 2 * half) {
        GA_UNROLL
        for (int i = 0; i < R * C; ++i) shared.sums[i][t] = sums[i / C][i % C];
      }
      thread.barrier();
      if (lane < half) {
        GA_UNROLL
        for (int i = 0; i < R * C; ++i) {
          sums[i / C][i % C] = add_totals<T>(sums[i / C][i % C], shared.sums[i][t + distance]);
        }
      }
    }
  }

  static GA_INLINE void store(const Params& p, const TilePlace& place, u64 part, const Sums& sums) {
    const Factors& f = p.factors;
    const bool partial = f.partials && !p.combines;
    const i64 down = partial ? f.n * sizeof(Sum) : f.c_row;
    const i64 across = partial ? sizeof(Sum) : f.c_column;
    char* c = partial ? f.partials + f.first_partial(part, place.matrix) * sizeof(Sum) : place.c;
    c += place.row * down + place.column * across;
    GA_UNROLL
    for (int r = 0; r < R; ++r, c += f.tiles_down.value * down) {
      if (r > 0 && place.row + r * (i64)f.tiles_down.value >= f.m) break;
      char* at = c;
      GA_UNROLL
      for (int j = 0; j < C; ++j, at += f.tiles_across.value * across) {
        if (j > 0 && place.column + j * (i64)f.tiles_across.value >= f.n) break;
        if (is_same<T, Sum> || partial) store_element(at, sums[r][j]);
        else store_element(at, cast<T>(sums[r][j]));
      }
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Factors& f = p.factors;
    const u32 t = thread.index(), lane = t >> p.low_bits & ((1 << p.lane_bits) - 1);
    const u32 slot = (t & ((1 << p.low_bits) - 1)) | t >> (p.low_bits + p.lane_bits) << p.low_bits;
    const u64 part = f.blocks_per_part.divide(thread.block());
    const u64 block = thread.block() - part * f.blocks_per_part.value;
    const u64 tile = block * (threads >> p.lane_bits) + slot;
    const TilePlace place = f.place(tile);
    Sums sums = {};
    i64 begin = part * f.part_size;
    const i64 end = smaller(begin + f.part_size, f.k);
    if (tile < p.tiles) {
      if (R * C == 1 && p.combines) {
        GA_NO_UNROLL
        for (u32 k = lane; k < (u32)f.k; k += 1 << p.lane_bits) {
          const char* address = f.partials + (k * f.outputs + tile) * sizeof(Sum);
          sums[0][0] = add_totals<T>(sums[0][0], load_element<Sum>(address));
        }
      } else {
        if (R * C == 1 && p.packs) begin = add_packs(p, place, begin, end, lane, sums[0][0]);
        add_terms(p, place, begin + lane, end, sums);
      }
    }
    merge_lanes(p, thread, shared, lane, sums);
    if (tile < p.tiles && lane == 0) store(p, place, part, sums);
  }
};

}  // namespace ga
