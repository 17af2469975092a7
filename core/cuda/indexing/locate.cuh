// Lists the places that indices select, and strikes out all but the last mention of each.
// A place is never negative, so a negative entry of the list is one to pass over.
#pragma once

#include "indexing/indices.cuh"

namespace ga {

// For each place, one more than the latest entry that has claimed it so far.
struct Claims {
  void* table;  // null if nothing is to be struck out
  u64 slots;
  u64 hashed;  // otherwise the place is the slot
};

struct LocateParams {
  i64* places;  // null only to check the indices
  i64 start;
  u64 count;
  u64 table_words;  // of 8 bytes, to be cleared
  Claims claims;
  Indices indices;
  Walk<Wide, Indices::slots> walk;
};

struct Locate {
  static constexpr int threads = 256, K = 2;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Params = LocateParams;

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    clear_table(p, thread);
    list_tile(p, (u64)thread.block() * (threads * K) + thread.index());
  }

  static GA_INLINE void clear_table(const Params& p, const Thread& thread) {
    const u64 everyone = (u64)thread.blocks() * threads;
    GA_NO_UNROLL
    for (u64 i = (u64)thread.block() * threads + thread.index(); i < p.table_words; i += everyone) {
      ((u64*)p.claims.table)[i] = 0;
    }
  }

  static GA_INLINE void list_tile(const Params& p, u64 first) {
    if (first >= p.count) return;
    u64 items[K];
    bool valid[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      valid[k] = true;
      items[k] = first + k * threads < p.count ? first + k * threads : first;
    }
    i64 offsets[K][Indices::slots] = {};
    p.walk.advance(items, offsets);
    p.indices.apply(offsets, valid);
    if (!p.places) return;
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * threads < p.count) {
        p.places[items[k]] = valid[k] ? p.start + offsets[k][indexed_slot] : -1;
      }
    }
  }
};

// Whenever two entries meet in a slot, the earlier one is complemented. So it is negative, and a
// thread that still holds its number can tell which place the slot is for.
template <class Ticket>
GA_INLINE void claim_place(const Claims& claims, i64* places, u64 entry) {
  const i64 place = (i64)load_relaxed((u64*)places + entry);
  if (place < 0) return;
  u64 slot = place;
  if (claims.hashed) {
    slot *= 0x9e3779b97f4a7c15ull;
    slot = multiply_high((slot ^ slot >> 32) * 0x9e3779b97f4a7c15ull, claims.slots);
  }
  Ticket* table = (Ticket*)claims.table;
  const Ticket mine = (Ticket)entry + 1;
  Ticket seen = *(volatile Ticket*)(table + slot);
  while (true) {
    if (seen != 0 && claims.hashed) {
      const i64 other = (i64)load_relaxed((u64*)places + (seen - 1));
      if (other != place && other != ~place) {
        slot = slot + 1 == claims.slots ? 0 : slot + 1;
        seen = *(volatile Ticket*)(table + slot);
        continue;
      }
    }
    if (seen > mine) return store_relaxed((u64*)places + entry, ~place);
    const Ticket found = compare_and_swap(table + slot, seen, mine);
    if (found == seen) break;
    seen = found;
  }
  if (seen != 0) store_relaxed((u64*)places + (seen - 1), ~place);
}

template <class Ticket>
struct KeepLast {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    i64* places;
    u64 count;
    Claims claims;
  };

  // From the end, so that most repeats lose at a glance, without an atomic.
  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 i = (u64)thread.block() * threads + thread.index();
    if (i < p.count) claim_place<Ticket>(p.claims, p.places, p.count - 1 - i);
  }
};

// Both steps in one launch, for a short list and one block.
struct LocateLast : Locate {
  static constexpr bool cooperative = true;

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    clear_table(p, thread);
    GA_NO_UNROLL
    for (u64 first = thread.index(); first < p.count; first += threads * K) list_tile(p, first);
    thread.barrier();
    GA_NO_UNROLL
    for (u64 i = thread.index(); i < p.count; i += threads) {
      claim_place<u32>(p.claims, p.places, p.count - 1 - i);
    }
  }
};

// Splits flat positions into coordinates. A negative position gives `missing` on every axis.
struct Unravel {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const i64* positions;
    char* coordinates;
    i64 stride, missing;
    u64 count;
    Walk<Wide, 1> shape;  // the "stride" of an axis is the offset of its first coordinate
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 i = (u64)thread.block() * threads + thread.index();
    if (i >= p.count) return;
    const i64 position = p.positions[i];
    u64 rest = position < 0 ? 0 : position;
    GA_NO_UNROLL
    for (u32 d = 0; d < (u32)p.shape.rank; ++d) {
      const auto& axis = p.shape.axes[d];
      const u64 outer = axis.extent.divide(rest);
      *(i64*)(p.coordinates + axis.strides[0] + (i64)i * p.stride) =
          position < 0 ? p.missing : (i64)(rest - outer * axis.extent.value);
      rest = outer;
    }
  }
};

}  // namespace ga
