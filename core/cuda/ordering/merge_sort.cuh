// A stable sort of lines that fit in shared memory, as many to a block as do. Each thread sorts a
// few keys in its registers, and then runs are merged in pairs until one covers the line.
#pragma once

#include "ordering/key_order.cuh"
#include "skeletons/walk.cuh"

namespace ga {

// `Items` is odd, so that threads that step through their own runs use different banks.
template <class Key, int Threads, int Items>
struct MergeSort {
  static constexpr int threads = Threads;
  static constexpr bool cooperative = true;
  static constexpr u32 tile_size = Threads * Items;

  struct Params {
    KeyOrder order;
    const Key* source;
    Key* sorted;     // may be null
    i64* positions;  // may be null
    u64 lines, length;
    u64 lane_bits;  // a line gets 2^lane_bits threads, and is padded with keys that sort last
  };

  struct Shared {
    Key keys[tile_size + 1];  // a merge reads one past its run
    u16 origins[tile_size];
  };

  static GA_INLINE void sort_own(Key (&keys)[Items], u32 (&origins)[Items]) {
    GA_UNROLL
    for (int round = 0; round < Items; ++round) {
      GA_UNROLL
      for (int i = round % 2; i + 1 < Items; i += 2) {
        const Key a = keys[i], b = keys[i + 1];
        const u32 from_a = origins[i], from_b = origins[i + 1];
        const bool swap = b < a;
        keys[i] = swap ? b : a;
        keys[i + 1] = swap ? a : b;
        origins[i] = swap ? from_b : from_a;
        origins[i + 1] = swap ? from_a : from_b;
      }
    }
  }

  // Takes this thread's share of the merge of two runs that `lanes` threads each have written.
  static GA_INLINE void merge(const Shared& shared, u32 t, u32 lanes, Key (&keys)[Items],
                              u32 (&origins)[Items]) {
    const u32 run = lanes * Items, left = (t & ~(2 * lanes - 1)) * Items, right = left + run;
    const u32 before = t * Items - left;
    u32 low = before > run ? before - run : 0, high = smaller(before, run);
    while (low < high) {
      const u32 middle = (low + high) / 2;
      if (shared.keys[right + before - 1 - middle] < shared.keys[left + middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    u32 a = left + low, b = right + before - low;
    Key next_a = shared.keys[a], next_b = shared.keys[b];
    GA_UNROLL
    for (int i = 0; i < Items; ++i) {
      const bool takes_b = (b < right + run) & ((a == right) | (next_b < next_a));
      const u32 taken = takes_b ? b++ : a++;
      keys[i] = takes_b ? next_b : next_a;
      origins[i] = shared.origins[taken];
      const Key following = shared.keys[taken + 1];
      next_a = takes_b ? next_a : following;
      next_b = takes_b ? following : next_b;
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), lane_bits = (u32)p.lane_bits, length = (u32)p.length;
    const u32 padded = Items << lane_bits, room = Threads >> lane_bits;
    const u64 first_line = (u64)thread.block() * room, start = first_line * length;
    const u32 lines = (u32)smaller<u64>(room, p.lines - first_line);
    Key keys[Items];
    u32 origins[Items];
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      const u32 slot = t + i * Threads, line = slot / Items >> lane_bits;
      const u32 position = slot - line * padded;
      keys[i] = p.order.template last<Key>();
      if (line < lines && position < length) keys[i] = p.source[start + (line * length + position)];
    }
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) shared.keys[t + i * Threads] = p.order.key(keys[i]);
    thread.barrier();
    const bool active = t >> lane_bits < lines;
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      keys[i] = shared.keys[t * Items + i];
      origins[i] = (t & ((1u << lane_bits) - 1)) * Items + i;
    }
    if (active) sort_own(keys, origins);
    GA_NO_UNROLL
    for (u32 lanes = 1;; lanes *= 2) {
      GA_UNROLL
      for (u32 i = 0; i < Items; ++i) {
        shared.keys[t * Items + i] = keys[i];
        shared.origins[t * Items + i] = (u16)origins[i];
      }
      thread.barrier();
      if (lanes == 1u << lane_bits) break;
      if (active) merge(shared, t, lanes, keys, origins);
      thread.barrier();
    }
    // A key does not tell the sign of a zero or a NaN, so the elements are read again.
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      const u32 slot = t + i * Threads, line = slot / Items >> lane_bits;
      const u32 position = slot - line * padded;
      origins[i] = shared.origins[slot];
      if (p.sorted && line < lines && position < length) {
        keys[i] = p.source[start + (line * length + origins[i])];
      }
    }
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      const u32 slot = t + i * Threads, line = slot / Items >> lane_bits;
      const u32 position = slot - line * padded;
      if (line >= lines || position >= length) continue;
      if (p.sorted) p.sorted[start + (line * length + position)] = keys[i];
      if (p.positions) p.positions[start + (line * length + position)] = origins[i];
    }
  }
};

}  // namespace ga
