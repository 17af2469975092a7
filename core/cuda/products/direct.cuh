// Products that read their operands straight from memory, with any strides: those that are small,
// thin or of vectors, where tiles in shared memory would be mostly padding.
//
// A tile is R by C outputs, held in registers. Its rows lie `tiles_down` apart and its columns
// `tiles_across`, so that neighbouring tiles touch neighbouring addresses. Several threads, its
// *lanes*, may share a tile's sums. Shapes and strides alone decide the order of each sum.
#pragma once

#include "products/factors.cuh"
#include "skeletons/group.cuh"

namespace ga {

struct DirectParams {
  Factors factors;
  i64 a_turn, b_turn;                  // from one of a lane's terms to its next
  i64 a_down, b_across, c_down, c_across;  // from one of a tile's rows or columns to its next
  u32 tiles;
  // A thread's index has three fields, from the lowest bit: tile, lane, and the rest of the tile.
  u32 low_bits, lane_bits;
  u32 conjugates_a, conjugates_b;
  u32 stores_totals;  // as they are, for a second launch
  // Only for tiles of one output:
  u32 packs;     // a lane takes 16 bytes of terms at a time
  u32 aligned;   // and may load them as one
  u32 combines;  // the terms are the totals in `a`
};

template <class T, int R, int C>
struct DirectProduct {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr int depth = R * C * sizeof(T) <= 16 ? 4 : 2;  // the terms in flight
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

  static GA_INLINE bool has_row(const Factors& f, const TilePlace& place, int r) {
    return r == 0 || place.row + r * f.tiles_down.value < f.m;
  }

  static GA_INLINE bool has_column(const Factors& f, const TilePlace& place, int c) {
    return c == 0 || place.column + c * f.tiles_across.value < f.n;
  }

  template <int N>
  static GA_INLINE void add_run(const Params& p, const T* x, const T* y, Sum& sum) {
    GA_UNROLL
    for (int v = 0; v < N; ++v) {
      sum = add_product<T>(term(x[v], p.conjugates_a), term(y[v], p.conjugates_b), sum);
    }
  }

  // Takes all the whole packs out of `place`.
  static GA_INLINE void add_packs(const Params& p, TilePlace& place, u32 lane, Sum& sum) {
    constexpr int V = 16 / sizeof(T), packs = sizeof(T) < 4 ? 1 : 2, run = V < 4 ? V : 4;
    const i32 step = V << p.lane_bits, end = place.terms & -V;
    const T *a = (const T*)place.a, *b = (const T*)place.b;
    i32 k = lane * V;
    GA_NO_UNROLL
    for (; p.aligned && k + (packs - 1) * step < end; k += packs * step) {
      T x[packs * V], y[packs * V];
      GA_UNROLL
      for (int u = 0; u < packs; ++u) {
        Pack<T, V>::load((const char*)(a + k + u * step), x + u * V);
        Pack<T, V>::load((const char*)(b + k + u * step), y + u * V);
      }
      add_run<packs * V>(p, x, y, sum);
    }
    GA_NO_UNROLL
    while (k < end) {
      T x[run], y[run];
      GA_UNROLL
      for (int v = 0; v < run; ++v) {
        x[v] = load_element<T>((const char*)(a + k + v));
        y[v] = load_element<T>((const char*)(b + k + v));
      }
      add_run<run>(p, x, y, sum);
      k += run;
      if (k % V == 0) k += step - V;
    }
    place.a = (const char*)(a + end);
    place.b = (const char*)(b + end);
    place.terms -= end;
  }

  static GA_INLINE void add_terms(const Params& p, const TilePlace& place, u32 lane, Sums& sums) {
    const Factors& f = p.factors;
    // A row or column past the edge repeats the one before it, and is not stored.
    const char *a[R] = {place.a + lane * f.a_inner}, *b[C] = {place.b + lane * f.b_inner};
    GA_UNROLL
    for (int r = 1; r < R; ++r) a[r] = a[r - 1] + (has_row(f, place, r) ? p.a_down : 0);
    GA_UNROLL
    for (int c = 1; c < C; ++c) b[c] = b[c - 1] + (has_column(f, place, c) ? p.b_across : 0);
    i32 left = (place.terms - (i32)lane + (1 << p.lane_bits) - 1) >> p.lane_bits;
    GA_NO_UNROLL
    for (; left > 0; left -= depth) {
      T x[depth][R] = {}, y[depth][C] = {};
      GA_UNROLL
      for (int u = 0; u < depth; ++u) {
        GA_UNROLL
        for (int r = 0; r < R; a[r++] += p.a_turn) {
          if (u < left) x[u][r] = load_element<T>(a[r]);
        }
        GA_UNROLL
        for (int c = 0; c < C; b[c++] += p.b_turn) {
          if (u < left) y[u][c] = load_element<T>(b[c]);
        }
      }
      GA_UNROLL
      for (int i = 0; i < depth * R * C; ++i) {
        const int u = i / (R * C), r = i / C % R, c = i % C;
        add_run<1>(p, &x[u][r], &y[u][c], sums[r][c]);
      }
    }
  }

  static GA_INLINE void add_earlier_totals(const Params& p, const TilePlace& place, u32 lane,
                                           Sum& sum) {
    const char* address = place.a + place.column * p.factors.b_column + lane * p.factors.a_inner;
    GA_NO_UNROLL
    for (i32 k = lane; k < place.terms; k += 1 << p.lane_bits, address += p.a_turn) {
      sum = add_totals<T>(sum, load_element<Sum>(address));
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

  static GA_INLINE void store(const Params& p, const TilePlace& place, const Sums& sums) {
    const Factors& f = p.factors;
    char* row = place.c + place.row * f.c_row + place.column * f.c_column;
    GA_UNROLL
    for (int r = 0; r < R; ++r, row += p.c_down) {
      char* address = row;
      GA_UNROLL
      for (int c = 0; c < C; ++c, address += p.c_across) {
        if (!has_row(f, place, r) || !has_column(f, place, c)) continue;
        if (is_same<T, Sum> || p.stores_totals) store_element(address, sums[r][c]);
        else store_element(address, cast<T>(sums[r][c]));
      }
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Factors& f = p.factors;
    const u32 t = thread.index(), lane = t >> p.low_bits & ((1 << p.lane_bits) - 1);
    const u32 slot = (t & ((1 << p.low_bits) - 1)) | t >> (p.low_bits + p.lane_bits) << p.low_bits;
    const u32 part = f.blocks_per_part.divide(thread.block());
    const u32 block = thread.block() - part * f.blocks_per_part.value;
    const u32 tile = block * (threads >> p.lane_bits) + slot;
    TilePlace place = f.place(tile, part);
    place.a += place.row * f.a_row;
    place.b += place.column * f.b_column;
    if (tile >= p.tiles) place.terms = 0;
    Sums sums = {};
    if (R * C == 1 && p.combines) {
      add_earlier_totals(p, place, lane, sums[0][0]);
    } else {
      if (R * C == 1 && p.packs) add_packs(p, place, lane, sums[0][0]);
      add_terms(p, place, lane, sums);
    }
    merge_lanes(p, thread, shared, lane, sums);
    if (tile < p.tiles && lane == 0) store(p, place, sums);
  }
};

}  // namespace ga
