// Copies an array into a larger one, with the margins that a window reaches.
// gpuarray/scipy/ndimage/_windows.py packs the parameters.
#pragma once

#include "ndimage/filter_values.cuh"
#include "skeletons/frame.cuh"

namespace ga::ndimage {

// `Word` is any type of the elements' size and alignment.
template <class Word, int MostAxes>
struct Margins {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Side {
    Divisor<u64> extent;  // with the margins
    Axis<i64> axis;
  };

  struct Params {
    const Word* source;
    Word* target;
    Word outside;
    u64 count, rank;
    Side sides[MostAxes];  // the fastest first
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index();
    if (index >= p.count) return;
    u64 rest = index;
    i64 offset = 0, stride = 1;
    bool inside = true;
    GA_NO_UNROLL
    for (u32 d = 0; d < (u32)p.rank; ++d) {
      const Side& side = p.sides[d];
      const u64 outer = side.extent.divide(rest);
      const i64 place = side.axis.anywhere(rest - outer * side.extent.value - side.axis.before);
      inside &= place >= 0;
      offset += place * stride;
      stride *= side.axis.length;
      rest = outer;
    }
    Word word = p.outside;
    if (inside) word = p.source[offset];
    p.target[index] = word;
  }
};

}  // namespace ga::ndimage
