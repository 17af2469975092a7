// Finds the elements at a few ranks of each line without sorting it. From the highest digit down,
// one kernel counts the next digit of the keys that still match, and another picks the digit.
#pragma once

#include "ordering/key_order.cuh"
#include "ordering/visit_keys.cuh"
#include "skeletons/block_sum.cuh"

namespace ga {

inline constexpr u32 most_ranks = 8;

// The search for one rank of one line, in zeroed memory.
struct Search {
  u64 digits;  // the key's digits above this place
  u64 passed;  // how many keys have lower ones
};

// Both kernels take this. Searches that agree so far share the counts of the first of them.
template <class Key>
struct SelectParams {
  KeyOrder order;
  const Key* source;
  const i64* ranks;
  i64 line_stride, rank_stride;  // of `ranks`, in elements
  Search* searches;
  u64* counts;  // for each digit of each search
  Key* found;
  u64 wanted;  // the ranks for each line
  u64 length, chunk, chunks, place;
};

template <class Key>
struct SelectCount {
  static constexpr int threads = radix;
  static constexpr bool cooperative = true;
  using Params = SelectParams<Key>;

  struct Shared {
    u32 counts[most_ranks][radix];
  };

  template <u32 Ranks>
  static GA_INLINE void count(const Params& p, const Thread& thread, Shared& shared, u32 line) {
    const u64 start = (thread.block() - line * (u32)p.chunks) * p.chunk;
    const u32 place = (u32)p.place;
    const Key above = ~(Key)(radix - 1) << 8 * place;
    Key digits[Ranks];
    GA_UNROLL
    for (u32 r = 0; r < Ranks; ++r) {
      digits[r] = (Key)p.searches[line * p.wanted + (r < p.wanted ? r : 0)].digits;
    }
    const u32 count = (u32)smaller(p.chunk, p.length - start);
    visit_keys<threads>(thread, p.source + line * p.length + start, count, [&](Key bits) {
      const Key key = p.order.key(bits);
      u32 match = Ranks;
      GA_UNROLL
      for (int r = Ranks - 1; r >= 0; --r) match = (key & above) == digits[r] ? r : match;
      if (match < Ranks) count_in_block(&shared.counts[match][digit_of(key, place)]);
    });
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), line = thread.block() / (u32)p.chunks, wanted = (u32)p.wanted;
    for (u32 r = 0; r < wanted; ++r) shared.counts[r][t] = 0;
    thread.barrier();
    if (wanted <= 3) {
      count<3>(p, thread, shared, line);
    } else {
      count<most_ranks>(p, thread, shared, line);
    }
    thread.barrier();
    GA_NO_UNROLL
    for (u32 r = 0; r < wanted; ++r) {
      const u64 count = shared.counts[r][t];
      if (count != 0) fetch_and_add(p.counts + ((u64)line * wanted + r) * radix + t, count);
    }
  }
};

// One block for each line. It leaves the counts zeroed for the next place.
template <class Key>
struct SelectPick {
  static constexpr int threads = radix;
  static constexpr bool cooperative = true;
  using Params = SelectParams<Key>;

  struct Shared {
    Search searches[most_ranks];
    BlockSum<u64> sum;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), wanted = (u32)p.wanted;
    const u64 line = thread.block(), first = line * wanted;
    if (t < wanted) shared.searches[t] = p.searches[first + t];
    GA_NO_UNROLL
    for (u32 r = 0; r < wanted; ++r) {
      thread.barrier();
      const Search search = shared.searches[r];
      u32 owner = 0;
      while (shared.searches[owner].digits != search.digits) ++owner;
      const u64 count = p.counts[(first + owner) * radix + t];
      const u64 passed = search.passed + shared.sum.before(thread, count);
      if ((u64)p.ranks[(i64)line * p.line_stride + r * p.rank_stride] - passed >= count) continue;
      const u64 digits = search.digits | (u64)t << 8 * p.place;
      p.searches[first + r] = {digits, passed};
      if (p.place == 0) p.found[first + r] = p.order.bits((Key)digits);
    }
    for (u32 r = 0; r < wanted; ++r) p.counts[(first + r) * radix + t] = 0;
  }
};

}  // namespace ga
