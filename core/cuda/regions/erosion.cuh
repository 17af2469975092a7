// One erosion of an image of bits, a word for each thread. A dilation is the erosion of the
// complement. gpuarray/scipy/ndimage/_erosion.py packs the parameters.
#pragma once

#include "math/integers.cuh"
#include "regions/bits.cuh"

namespace ga::regions {

template <int Rank>
struct Erode {
  static constexpr int threads = 256, most_taps = 256 / (Rank + 2);
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  // The elements of one row of the structure that lie `32 * columns + s` pixels on, for each bit
  // `s` of `shifts`.
  struct Tap {
    i32 steps[Rank];
    i32 columns;
    u32 shifts;
  };

  struct Params {
    const u32* source;
    const u32* partial;  // the result for earlier taps, if they took more than one launch
    const u32* mask;     // the pixels that may change, if not all
    u32* target;
    u32* changed;  // if not null, set to 1 if the target differs from the source
    u64 flip;      // all ones to dilate
    u64 border;    // all ones if the outside is set, as seen after flipping
    Stack<Rank> stack;
    u64 count;
    Tap taps[most_taps];
  };

  static GA_INLINE u32 read(const Params& p, u64 row, u64 column) {
    if (column >= p.stack.across.value) return (u32)p.border;
    const u32 bits = p.source[row * p.stack.across.value + column] ^ (u32)p.flip;
    const u32 valid = p.stack.valid_bits(column);
    return (bits & valid) | ((u32)p.border & ~valid);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 word = (u64)thread.block() * threads + thread.index();
    if (word >= p.stack.words) return;
    u64 position[Rank];
    const u64 column = p.stack.locate(word, position);
    u32 kept = p.partial ? p.partial[word] ^ (u32)p.flip : ~0u;
    for (u32 k = 0; k < (u32)p.count && kept; ++k) {
      const Tap& tap = p.taps[k];
      u64 row = 0;
      bool inside = true;
      GA_UNROLL
      for (int d = Rank - 1; d >= 0; --d) {
        const u64 at = position[d] + (i64)tap.steps[d];
        inside &= at < p.stack.axes[d].value;
        row = row * p.stack.axes[d].value + at;
      }
      if (!inside) {
        kept &= (u32)p.border;
        continue;
      }
      const u64 first = column + (i64)tap.columns;
      const u64 pair = (u64)read(p, row, first + 1) << 32 | read(p, row, first);
      for (u32 rest = tap.shifts; rest; rest &= rest - 1) {
        kept &= (u32)(pair >> lowest_bit(rest));
      }
    }
    const u32 old = p.source[word], open = p.mask ? p.mask[word] : p.stack.valid_bits(column);
    const u32 bits = ((kept ^ (u32)p.flip) & open) | (old & ~open);
    p.target[word] = bits;
    if (p.changed && bits != old && *p.changed == 0) store_relaxed(p.changed, 1);
  }
};

}  // namespace ga::regions
