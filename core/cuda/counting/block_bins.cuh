// One block's totals, kept in shared memory until it ends.
//
// The table has rows of several copies, and a thread always uses the same copy, so that a popular
// bin is not one address for which the whole block queues. If the bins fit, each has a row. If not,
// bins hash to rows, the first bin to reach a slot keeps it, and the others go straight to the
// result. Popular bins, whose global atomics would queue, tend to arrive first.
#pragma once

#include "counting/stream.cuh"

namespace ga::counting {

template <class Tally>
struct BlockBins {
  using Amount = typename Tally::Amount;
  static constexpr u32 slot_bits = sizeof(Amount) == 4 ? 13 : 12, slots = 1u << slot_bits;
  static constexpr u32 most_copy_bits = 5, hashed_copy_bits = 2;
  // When bins are hashed, the second half says who owns each slot of the first: a bin plus one.
  struct Shared {
    Amount totals[slots];
  };

  const Tally& tally;
  Shared& shared;
  u64* result;
  u64 bins;
  u32 t, copy_bits;

  // A barrier must come between this and `add`.
  GA_INLINE BlockBins(const Tally& how, Shared& memory, u64* totals, u64 count, u32 thread)
      : tally(how), shared(memory), result(totals), bins(count), t(thread) {
    copy_bits = hashed() ? hashed_copy_bits : most_copy_bits;
    while (!hashed() && bins << copy_bits > slots) --copy_bits;
    const u32 used = hashed() ? slots : (u32)bins << copy_bits;
    GA_NO_UNROLL
    for (u32 i = t; i < used; i += block_threads) shared.totals[i] = 0;
  }

  GA_INLINE bool hashed() const { return bins > slots; }
  GA_INLINE u32* owners() const { return (u32*)(shared.totals + slots / 2); }
  GA_INLINE u32 slot_in(u32 row) const { return row << copy_bits | (t & ((1u << copy_bits) - 1)); }

  GA_INLINE void add(u64 bin, Amount amount) const {
    if (bin >= bins) return;
    u32 slot = slot_in((u32)bin);
    if (hashed()) {
      slot = slot_in((u32)bin * 0x9e3779b1u >> (32 - (slot_bits - 1 - hashed_copy_bits)));
      const bool owns = bin < ~0u && claim(slot, (u32)bin + 1);
      if (!owns) return tally.add_to_result(result + bin, amount);
    }
    tally.add_to_block(shared.totals + slot, amount);
  }

  // An owner never changes, so only a stale zero can be read, and the swap corrects that.
  GA_INLINE bool claim(u32 slot, u32 name) const {
    u32 owner = *(volatile u32*)(owners() + slot);
    if (owner == 0) owner = compare_and_swap(owners() + slot, 0, name);
    return owner == 0 || owner == name;
  }

  // A barrier must come between `add` and this.
  GA_INLINE void deliver() const {
    const u32 count = hashed() ? slots / 2 : (u32)bins, bits = hashed() ? 0 : copy_bits;
    GA_NO_UNROLL
    for (u32 i = t; i < count; i += block_threads) {
      Amount total = 0;
      GA_NO_UNROLL
      for (u32 copy = 0; copy < 1u << bits; ++copy) {
        // Each thread starts at another copy, and so in another bank.
        total = tally.add(total, shared.totals[i << bits | ((copy + t) & ((1u << bits) - 1))]);
      }
      if (total != 0) tally.add_to_result(result + (hashed() ? owners()[i] - 1 : i), total);
    }
  }
};

}  // namespace ga::counting
