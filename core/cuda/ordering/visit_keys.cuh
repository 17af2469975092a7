// Reads a piece of a line at full bandwidth, in no particular order.
#pragma once

#include "operands/pack.cuh"
#include "skeletons/walk.cuh"

namespace ga {

// Calls `visit(bits)` once, in some thread of the block, for each of `count` elements.
template <int Threads, class Key, class Visit>
GA_INLINE void visit_keys(const Thread& thread, const Key* first, u32 count, Visit visit) {
  constexpr u32 V = 16 / sizeof(Key), in_flight = 4;
  const u32 t = thread.index();
  const u32 head = smaller<u32>(count, (u32)((0 - (u64)first) % 16 / sizeof(Key)));
  const u32 packs = (count - head) / V, tail = head + packs * V;
  GA_NO_UNROLL
  for (u32 pack = t; pack < packs; pack += in_flight * Threads) {
    Key loaded[in_flight][V];
    GA_UNROLL
    for (u32 u = 0; u < in_flight; ++u) {
      const u32 nearest = smaller(pack + u * Threads, packs - 1);
      Pack<Key, V>::load((const char*)(first + head + nearest * V), loaded[u]);
    }
    GA_UNROLL
    for (u32 u = 0; u < in_flight; ++u) {
      if (pack + u * Threads >= packs) break;
      GA_UNROLL
      for (u32 v = 0; v < V; ++v) visit(loaded[u][v]);
    }
  }
  if (t < head + (count - tail)) visit(first[t < head ? t : tail + t - head]);
}

}  // namespace ga
