// The first step of a radix sort: how often each digit occurs at each place, in each line.
#pragma once

#include "ordering/key_order.cuh"
#include "ordering/visit_keys.cuh"

namespace ga {

// The start of a sort's zeroed workspace. The counts and then the tiles' posts follow it.
struct alignas(8) SortState {
  u8 varies[8];    // whether the keys of some line differ at this place; if not, its pass is skipped
  u32 started[8];  // the blocks of each pass that have started
};

template <class Key>
struct RadixCount {
  static constexpr int threads = radix, places = sizeof(Key);
  static constexpr bool cooperative = true;

  struct Params {
    KeyOrder order;
    const Key* source;
    SortState* state;
    u64 length, chunk, chunks;  // a block counts one chunk of one line
  };

  struct Shared {
    u32 counts[places][radix];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), line = thread.block() / (u32)p.chunks;
    const u64 start = (thread.block() - line * (u32)p.chunks) * p.chunk;
    const Key* const source = p.source + line * p.length;
    GA_UNROLL
    for (int place = 0; place < places; ++place) shared.counts[place][t] = 0;
    thread.barrier();
    visit_keys<threads>(thread, source + start, (u32)smaller(p.chunk, p.length - start),
                        [&](Key bits) {
                          const Key key = p.order.key(bits);
                          GA_UNROLL
                          for (int place = 0; place < places; ++place) {
                            count_in_block(&shared.counts[place][digit_of(key, place)]);
                          }
                        });
    thread.barrier();
    const Key first = p.order.key(source[0]);
    u32* const totals = (u32*)(p.state + 1) + (u64)line * (places * radix);
    GA_UNROLL
    for (int place = 0; place < places; ++place) {
      const u32 count = shared.counts[place][t];
      if (count == 0) continue;
      fetch_and_add(totals + place * radix + t, count);
      if (t != digit_of(first, place)) p.state->varies[place] = 1;
    }
  }
};

}  // namespace ga
