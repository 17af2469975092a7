// The product of large integer matrices, which BLAS does not have. A block owns a square of 16 R
// outputs a side, and each of its threads R by R of them. While the block multiplies one slab of
// each operand in shared memory, the next is on its way through the registers.
#pragma once

#include "products/factors.cuh"

namespace ga {

struct TiledParams {
  Factors factors;
  // The kernel for 32 bits also serves the narrower types. For booleans, it counts.
  u32 size, output_size, boolean;
};

template <class T, int R>
struct TiledProduct {
  static constexpr int threads = 256, side = 16 * R;
  static constexpr int fetched = 4;                        // by a thread, of each slab
  static constexpr int depth = threads * fetched / side;  // the terms in a slab
  static constexpr int V = 16 / sizeof(T);                // neighbours that are read as one
  static constexpr bool cooperative = true;
  using Params = TiledParams;

  // The padding spreads a slab that arrives along its terms over the banks.
  static constexpr int pitch = side + V;
  struct Shared {
    alignas(16) T slabs[2][2][depth * pitch];
  };

  // One thread's share of the slabs of one operand. Neighbouring threads follow its faster axis.
  struct Feed {
    const char* address;
    i64 step;
    u32 place, place_step, term, term_step;
    u32 present;  // bit `i` says that the line of element `i` exists
    T held[fetched];

    GA_INLINE Feed(u32 t, const char* first, u32 lines, i64 line_stride, i64 term_stride) {
      const bool along_terms = (term_stride < 0 ? -term_stride : term_stride) <=
                               (line_stride < 0 ? -line_stride : line_stride);
      const u32 line = along_terms ? t / depth : t % side;
      const u32 line_step = along_terms ? threads / depth : 0;
      term = along_terms ? t % depth : t / side;
      term_step = along_terms ? 0 : threads / side;
      address = first + line * line_stride + term * term_stride;
      step = line_step * line_stride + term_step * term_stride;
      place = term * pitch + line;
      place_step = term_step * pitch + line_step;
      present = 0;
      GA_UNROLL
      for (int i = 0; i < fetched; ++i) present |= (line + i * line_step < lines) << i;
    }

    template <class Stored>
    GA_INLINE void fetch(i32 terms, i64 term_stride) {
      const char* at = address;
      GA_UNROLL
      for (int i = 0; i < fetched; ++i, at += step) {
        const bool exists = (present >> i & 1) && (i32)(term + i * term_step) < terms;
        held[i] = exists ? *(const Stored*)at : 0;
      }
      address += depth * term_stride;
    }

    GA_INLINE void deliver(T* slab) const {
      GA_UNROLL
      for (int i = 0; i < fetched; ++i) slab[place + i * place_step] = held[i];
    }
  };

  template <class Stored>
  static GA_INLINE void fetch(const Factors& f, Feed& a, Feed& b, i32 terms) {
    a.template fetch<Stored>(terms, f.a_inner);
    b.template fetch<Stored>(terms, f.b_inner);
  }

  static GA_INLINE void store(const Params& p, char* address, T sum) {
    if (sizeof(T) == 8 || p.output_size == 4) *(T*)address = sum;
    else if (p.output_size == 2) *(u16*)address = sum;
    else *(u8*)address = p.boolean ? sum != 0 : sum;
  }

  // A thread's rows, or columns, come in runs of V, so that a warp reads shared memory in order.
  static GA_INLINE u32 line_of(u32 position, int r) { return (r / V * 16 + position) * V + r % V; }

  static GA_INLINE void multiply(const T* a, const T* b, u32 down, u32 across, T (&sums)[R][R]) {
    constexpr int unrolled = sizeof(T) == 4 ? 8 : 4;
    GA_NO_UNROLL
    for (int first = 0; first < depth; first += unrolled) {
      GA_UNROLL
      for (int u = 0; u < unrolled; ++u) {
        T x[R], y[R];
        GA_UNROLL
        for (int r = 0; r < R; r += V) {
          Pack<T, V>::load((const char*)(a + (first + u) * pitch + line_of(down, r)), x + r);
          Pack<T, V>::load((const char*)(b + (first + u) * pitch + line_of(across, r)), y + r);
        }
        GA_UNROLL
        for (int i = 0; i < R * R; ++i) sums[i / R][i % R] += x[i / R] * y[i % R];
      }
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Factors& f = p.factors;
    const u32 t = thread.index(), down = t / 16, across = t % 16;
    const u32 part = f.blocks_per_part.divide(thread.block());
    const TilePlace place = f.place(thread.block() - part * f.blocks_per_part.value, part);
    const u32 top = place.row * side, left = place.column * side;
    const u32 rows = f.m - top, columns = f.n - left;

    Feed a(t, place.a + top * f.a_row, rows, f.a_row, f.a_inner);
    Feed b(t, place.b + left * f.b_column, columns, f.b_column, f.b_inner);
    T sums[R][R] = {};
    // The first turn has nothing to multiply yet, and the last nothing to fetch.
    GA_NO_UNROLL
    for (i32 terms = place.terms, turn = 0;; terms -= depth, turn ^= 1) {
      if (sizeof(T) == 8 || p.size == 4) fetch<T>(f, a, b, terms);
      else if (p.size == 2) fetch<u16>(f, a, b, terms);
      else fetch<u8>(f, a, b, terms);
      if (terms != place.terms) {
        multiply(shared.slabs[turn ^ 1][0], shared.slabs[turn ^ 1][1], down, across, sums);
      }
      if (terms <= 0) break;
      a.deliver(shared.slabs[turn][0]);
      b.deliver(shared.slabs[turn][1]);
      thread.barrier();
    }

    // Each turn stores the first row of sums and moves the others up, which keeps the code short.
    GA_NO_UNROLL
    for (int r = 0; r < R && line_of(down, r) < rows; ++r) {
      char* address = place.c + (top + line_of(down, r)) * f.c_row;
      address += (left + across * V) * f.c_column;
      GA_UNROLL
      for (int c = 0; c < R; ++c, address += (c % V ? 1 : 15 * V + 1) * f.c_column) {
        if (line_of(across, c) < columns) store(p, address, sums[0][c]);
      }
      GA_UNROLL
      for (int i = 0; i < (R - 1) * R; ++i) sums[i / R][i % R] = sums[i / R + 1][i % R];
    }
  }
};

}  // namespace ga
