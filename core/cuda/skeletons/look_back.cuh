// Gives each tile of a line the total of the tiles before it, within one launch.
//
// Tiles form spans of 256. Each posts its own total; a tile then merges the posted totals of its
// span's earlier tiles with the prefix that the previous span's last tile posts. Taking whichever
// prefix happens to be ready would be shorter, but the order of a float sum would vary between
// runs. A tile waits only for tiles whose blocks have started already; see `turn`.
#pragma once

#include "skeletons/group.cuh"

namespace ga {

// A value that another block waits for, in zeroed memory. Each word carries 32 bits and its own
// ready flag, so no fence is needed.
template <class T>
struct Mailbox {
  static constexpr int count = sizeof(T) / 4;
  struct Halves {
    u32 half[count];
  };
  u64 words[count];

  GA_INLINE void post(const T& value) {
    const Halves halves = bit_cast<Halves>(value);
    GA_UNROLL
    for (int i = 0; i < count; ++i) store_relaxed(words + i, 1ull << 32 | halves.half[i]);
  }

  // Whether the value has come, for a thread that must not spin.
  GA_INLINE bool poll(T& value) const {
    Halves halves;
    bool posted = true;
    GA_UNROLL
    for (int i = 0; i < count; ++i) {
      const u64 word = load_relaxed(words + i);
      posted &= word != 0, halves.half[i] = (u32)word;
    }
    value = bit_cast<T>(halves);
    return posted;
  }

  GA_INLINE T await(const Thread& thread) const {
    Halves halves;
    GA_UNROLL
    for (int i = 0; i < count; ++i) {
      u64 word;
      while ((word = load_relaxed(words + i)) == 0) thread.pause();
      halves.half[i] = (u32)word;
    }
    return bit_cast<T>(halves);
  }
};

template <class T>
struct LookBack {
  T teams[fold_threads / team_size];
  T prefix;
  u32 ticket;

  // How many blocks of the launch started before this one. The block calls it as one.
  GA_INLINE u32 turn(const Thread& thread, u32* counter) {
    if (thread.blocks_start_in_order()) return thread.block();
    if (thread.index() == 0) ticket = fetch_and_add(counter, 1);
    thread.barrier();
    return ticket;
  }

  // `boxes` is this line's: one for each tile, then one for each span. The block calls it as one.
  template <class Reducer>
  GA_INLINE T run(const Reducer& reducer, const Thread& thread, Mailbox<T>* boxes, u32 tile,
                  u32 tiles, const T& total) {
    constexpr u32 last = fold_threads - 1;
    const u32 t = thread.index(), span = tile / fold_threads, place = tile % fold_threads;
    if (t == 0) boxes[tile].post(total);
    T earlier = reducer.identity();
    if (t < place || (t == last && span > 0)) {
      earlier = boxes[t == last ? tiles + span - 1 : tile - place + t].await(thread);
    }
    earlier = merge_lanes(reducer, thread, earlier, fold_threads, teams);
    if (t == 0) {
      if (place == last) boxes[tiles + span].post(reducer.merge(earlier, total));
      prefix = earlier;
    }
    thread.barrier();
    return prefix;
  }
};

}  // namespace ga
