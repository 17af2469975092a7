// Selection by a mask. One pass packs the mask into bits and counts them. After it, any thread can
// tell how many selected elements precede its own, so the pass that moves them needs no barrier.
#pragma once

#include "operands/word.cuh"
#include "skeletons/block_sum.cuh"
#include "skeletons/frame.cuh"

namespace ga {

inline constexpr int mask_threads = fold_threads;
inline constexpr int mask_tile = mask_threads * 32;  // TILE in gpuarray/_core/masks.pyx

// 32 elements of a mask.
struct alignas(8) MaskRun {
  u32 bits;
  u32 before;  // how many are set earlier in the tile
};

struct CountMask {
  static constexpr int threads = mask_threads;
  static constexpr bool cooperative = true;
  using Shared = BlockSum<u32>;

  struct Params {
    const u8* mask;  // aligned to 16 bytes
    MaskRun* runs;   // for whole tiles
    u64* counts;     // a zero, and then one for each tile
    u64 size;
  };

  // A bit for each of eight bytes that is not zero.
  static GA_INLINE u32 pack(u64 bytes) {
    constexpr u64 low = 0x7f7f7f7f7f7f7f7full;
    const u64 tops = (bytes | ((bytes & low) + low)) & ~low;
    return (u32)(tops * 0x0002040810204081ull >> 56);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u64 run = (u64)thread.block() * threads + thread.index(), first = run * 32;
    u32 bits = 0;
    if (first + 32 <= p.size) {
      const DoubleWord* words = (const DoubleWord*)(p.mask + first);
      const DoubleWord a = words[0], b = words[1];
      bits = pack(a.low) | pack(a.high) << 8 | pack(b.low) << 16 | pack(b.high) << 24;
    } else {
      for (u32 i = 0; first + i < p.size; ++i) bits |= (u32)(p.mask[first + i] != 0) << i;
    }
    const u32 own = count_lanes(bits), before = shared.before(thread, own);
    p.runs[run] = MaskRun{bits, before};
    if (thread.index() == threads - 1) p.counts[thread.block() + 1] = before + own;
    if (run == 0) p.counts[0] = 0;
  }
};

// One block turns the tiles' counts into running totals.
struct SumTiles {
  static constexpr int threads = mask_threads, K = 8;
  static constexpr bool cooperative = true;
  using Shared = BlockSum<u64>;

  struct Params {
    u64* counts;
    u64 size;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u64 share = (p.size + threads - 1) / threads, first = share * thread.index();
    const u64 end = smaller(first + share, p.size);
    u64 sum = 0;
    GA_NO_UNROLL
    for (u64 i = first; i < end; i += K) {
      GA_UNROLL
      for (int k = 0; k < K; ++k) sum += i + k < end ? p.counts[i + k] : 0;
    }
    sum = shared.before(thread, sum);
    GA_NO_UNROLL
    for (u64 i = first; i < end; i += K) {
      u64 counts[K];
      GA_UNROLL
      for (int k = 0; k < K; ++k) counts[k] = i + k < end ? p.counts[i + k] : 0;
      GA_UNROLL
      for (int k = 0; k < K; ++k) {
        if (i + k < end) p.counts[i + k] = sum += counts[k];
      }
    }
  }
};

enum class Compaction { select, expand, positions };

// Neighbouring threads take neighbouring elements, so both sides of the copy are coalesced.
template <Compaction Kind, int Size, int K>
struct Compact {
  static constexpr int threads = mask_threads;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Word = WordOf<Size>;
  static_assert(mask_tile % (threads * K) == 0, "a block stays within one tile");

  struct Params {
    const MaskRun* runs;
    const u64* totals;
    char* masked;  // as long as the mask
    i64 stride;
    Word* packed;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * (threads * K) + thread.index();
    const u32 own_bit = 1u << thread.index() % 32;
    const MaskRun* own_runs = p.runs + first / 32;
    Word* packed = p.packed + p.totals[thread.block() / (mask_tile / (threads * K))];
    char* masked = p.masked + (i64)first * p.stride;
    MaskRun runs[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) runs[k] = own_runs[k * (threads / 32)];
    Word words[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      runs[k].before += count_lanes(runs[k].bits & (own_bit - 1));
      words[k] = Word{};
      if (!(runs[k].bits & own_bit)) continue;
      if constexpr (Kind == Compaction::select) {
        words[k] = *(const Word*)(masked + k * threads * p.stride);
      } else if constexpr (Kind == Compaction::expand) {
        words[k] = packed[runs[k].before];
      } else {
        words[k] = first + k * threads;
      }
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (!(runs[k].bits & own_bit)) continue;
      if constexpr (Kind == Compaction::expand) {
        *(Word*)(masked + k * threads * p.stride) = words[k];
      } else {
        packed[runs[k].before] = words[k];
      }
    }
  }
};

}  // namespace ga
