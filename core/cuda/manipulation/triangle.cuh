// The triangles of matrices: their values, and their indices.
#pragma once

#include "manipulation/independent.cuh"

namespace ga {

// Copies a band of diagonals into a dense result, and zeroes the rest without reading it.
template <int Size, class Width, int Threads, int K>
struct KeepBand : Independent<Threads> {
  using Word = WordOf<Size>;
  using Index = typename Width::Index;

  struct Params {
    const char* source;
    Word* target;
    u64 count;
    i64 low, high;  // a byte is kept if it is this far right of the main diagonal: [low, high)
    Walk<Width, 2> walk;  // the source's offset, and that distance
  };

  static GA_INLINE u64 bytes_below(i64 count) {
    return count <= 0 ? 0 : count >= 8 ? ~0ull : (1ull << 8 * count) - 1;
  }

  static GA_INLINE Word bytes_between(const Word& word, i64 low, i64 high) {
    const u64 mask = bytes_below(high) & ~bytes_below(low);
    if constexpr (Size == 16) {
      return {word.low & mask, word.high & bytes_below(high - 8) & ~bytes_below(low - 8)};
    } else {
      return (Word)(word & mask);
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const Index first = Independent<Threads>::template first_place<K, Index>(thread);
    const Index count = (Index)p.count;
    Index indices[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) indices[k] = smaller<Index>(first + k * Threads, count - 1);
    i64 offsets[K][2] = {};
    p.walk.advance(indices, offsets);
    Word words[K] = {};
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const i64 distance = offsets[k][1];
      if (distance + Size > p.low && distance < p.high) {
        words[k] = *(const Word*)(p.source + offsets[k][0]);
      }
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const i64 low = p.low - offsets[k][1], high = p.high - offsets[k][1];
      if ((low > 0 && low < Size) || (high > 0 && high < Size)) {
        words[k] = bytes_between(words[k], low, high);
      }
      if (first + k * Threads < count) p.target[first + k * Threads] = words[k];
    }
  }
};

// Lists a lower triangle: a trapezoid whose rows grow by one, and then whole rows. An upper
// triangle is a lower one turned by half a circle.
template <int Threads>
struct TriangleIndices : Independent<Threads> {
  struct Params {
    i64 *rows, *columns;
    i64 count;
    i64 top, top_width;         // the first row of the trapezoid
    i64 bottom, in_trapezoid;   // the first row after it, and the elements before that
    Divisor<u64> width;
    i64 height, turned;
  };

  static GA_INLINE i64 before(const Params& p, i64 row) {
    return row * p.top_width + row * (row - 1) / 2;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const i64 place = Independent<Threads>::template first_place<1>(thread);
    if (place >= p.count) return;
    const i64 i = p.turned ? p.count - 1 - place : place;
    i64 row, column;
    if (i < p.in_trapezoid) {
      // The root of before(row) = i, in the form that does not cancel, and then made exact.
      const f32 b = (f32)p.top_width - 0.5f, twice = 2 * (f32)i;
      row = (i64)(twice / (b + sqrt(b * b + twice)));
      while (before(p, row) > i) --row;
      while (before(p, row + 1) <= i) ++row;
      column = i - before(p, row);
      row += p.top;
    } else {
      row = p.width.divide(i - p.in_trapezoid);
      column = i - p.in_trapezoid - row * p.width.value;
      row += p.bottom;
    }
    p.rows[place] = p.turned ? p.height - 1 - row : row;
    p.columns[place] = p.turned ? p.width.value - 1 - column : column;
  }
};

}  // namespace ga
