// A binary image as bits. Each row of the last axis starts a new word of 32, and the bits past its
// end are 0. gpuarray/scipy/ndimage/_bits.py packs the parameters.
#pragma once

#include "skeletons/group.cuh"
#include "skeletons/frame.cuh"

namespace ga::regions {

struct Rows {
  u64 words, width;
  Divisor<u64> across;  // the words of one row

  GA_INLINE u32 pixels_in(u64 column) const { return (u32)smaller<u64>(32, width - column * 32); }
  GA_INLINE u32 valid_bits(u64 column) const { return ~0u >> (32 - pixels_in(column)); }
};

// Rows that are numbered by `Rank` more axes, the fastest first.
template <int Rank>
struct Stack : Rows {
  Divisor<u64> axes[Rank];

  // Returns the word's column.
  GA_INLINE u64 locate(u64 word, u64 (&position)[Rank]) const {
    u64 rest = across.divide(word);
    const u64 column = word - rest * across.value;
    GA_UNROLL
    for (int d = 0; d < Rank; ++d) {
      const u64 outer = d + 1 < Rank ? axes[d].divide(rest) : 0;
      position[d] = rest - outer * axes[d].value;
      rest = outer;
    }
    return column;
  }
};

// Where the pixels of a word lie in the image. A team visits its 32 words with a lane for each bit.
struct alignas(16) Span {
  u64 first;
  u32 pixels;

  static GA_INLINE Span of(const Rows& rows, u64 word) {
    if (word >= rows.words) return {0, 0};
    const u64 row = rows.across.divide(word), column = word - row * rows.across.value;
    return {row * rows.width + column * 32, rows.pixels_in(column)};
  }
};

// Sets a bit for each element that has one of the `significant` bits, which leave out the sign of
// a float. `flip` is all ones for the complement.
template <class Element>
struct PackBits {
  static constexpr int threads = 256, batch = 16;
  static constexpr bool cooperative = true;
  struct Shared {
    Span spans[threads];
  };

  struct Params {
    const Element* source;
    u32* target;
    u64 significant, flip;
    Rows rows;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), lane = t % team_size;
    const u64 word = (u64)thread.block() * threads + t;
    const u32 pixels = (shared.spans[t] = Span::of(p.rows, word)).pixels;
    thread.warp_barrier();
    u32 bits = 0;
    GA_UNROLL
    for (u32 first = 0; first < team_size; first += batch) {
      Element elements[batch];
      GA_UNROLL
      for (u32 k = 0; k < batch; ++k) {
        const Span span = shared.spans[t - lane + first + k];
        elements[k] = lane < span.pixels ? p.source[span.first + lane] : 0;
      }
      GA_UNROLL
      for (u32 k = 0; k < batch; ++k) {
        const u32 found = thread.ballot((elements[k] & (Element)p.significant) != 0);
        if (lane == first + k) bits = found;
      }
    }
    if (pixels) p.target[word] = (bits ^ (u32)p.flip) & ~0u >> (32 - pixels);
  }
};

struct alignas(16) SixteenBytes {
  u32 fours[4];
};

// `PackBits<u8>` for an image whose rows are aligned to 16 bytes.
struct PackAlignedBytes {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Params = PackBits<u8>::Params;

  static GA_INLINE u32 nonzero(const SixteenBytes bytes) {
    u32 bits = 0;
    GA_UNROLL
    for (int k = 0; k < 4; ++k) {
      const u32 four = bytes.fours[k];
      const u32 tops = (((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) & 0x80808080;
      bits |= tops * 0x00204081 >> 28 << 4 * k;  // the product gathers the four in its top
    }
    return bits;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 word = (u64)thread.block() * threads + thread.index();
    const Span span = Span::of(p.rows, word);
    if (span.pixels == 0) return;
    const SixteenBytes* halves = (const SixteenBytes*)(p.source + span.first);
    const u32 bits = nonzero(halves[0]) | nonzero(halves[span.pixels / 32]) << 16;
    p.target[word] = (bits ^ (u32)p.flip) & ~0u >> (32 - span.pixels);
  }
};

// Bits to booleans, 16 for each thread. The target is aligned to 16 bytes.
struct UnpackBits {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const u32* source;
    u8* target;
    u64 flip, count, across;
    Divisor<u64> width;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = ((u64)thread.block() * threads + thread.index()) * 16;
    if (first >= p.count) return;
    const u32 wanted = (u32)smaller<u64>(16, p.count - first);
    u64 row = p.width.divide(first), x = first - row * p.width.value;
    u32 bits = 0;
    GA_NO_UNROLL
    for (u32 held = 0; held < wanted;) {
      bits |= p.source[row * p.across + x / 32] >> x % 32 << held;
      const u32 taken = (u32)smaller<u64>(32 - x % 32, p.width.value - x);
      held += taken;
      x += taken;
      if (x == p.width.value) x = 0, ++row;
    }
    bits ^= (u32)p.flip;
    if (wanted < 16) {
      for (u32 k = 0; k < wanted; ++k) p.target[first + k] = bits >> k & 1;
      return;
    }
    SixteenBytes bytes;
    GA_UNROLL
    for (int k = 0; k < 4; ++k) bytes.fours[k] = (bits >> 4 * k & 15) * 0x00204081 & 0x01010101;
    *(SixteenBytes*)(p.target + first) = bytes;
  }
};

}  // namespace ga::regions
