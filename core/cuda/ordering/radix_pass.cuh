// One pass of a stable radix sort, from the lowest digit up. It reads and writes each key once: a
// tile ranks its keys, learns from the tiles before it where each digit goes, and writes the keys
// out through shared memory so that neighbours are stored together. The method is known as Onesweep.
//
// Which passes are needed is known only on the device, so each works out its own buffers.
#pragma once

#include "ordering/radix_count.cuh"
#include "skeletons/block_sum.cuh"

namespace ga {

// With `Positions`, each key carries its position in the unsorted line.
template <class Key, bool Positions, int Threads, int Items>
struct RadixPass {
  static constexpr int threads = Threads;
  static constexpr bool cooperative = true;
  static constexpr u32 teams = Threads / team_size, tile_size = Threads * Items;

  struct Params {
    KeyOrder order;
    const Key* source;
    Key* keys[2];  // the last pass writes the first of these, and earlier ones take turns
    u64 keeps_keys;
    i64* positions;  // the result, which before the last pass serves as a buffer of u32
    u32* spare_positions;
    SortState* state;
    u64* posts;  // one word for each digit of each tile
    u64 length, tiles, place;
  };

  struct Shared {
    union {
      u32 counts[teams][radix];
      Key keys[tile_size];
      u32 positions[tile_size];
    };
    u32 shifts[radix];  // from a key's rank in the tile to its place in the line
    BlockSum<u32> sum;
    u32 turn;
  };

  // A post holds a count, under a tag that says which pass made it and what it covers. So the
  // posts are zeroed once for all passes, and need no fence.
  static GA_INLINE u64 of_tile(u32 place) { return (u64)(2 * place + 1) << 32; }
  static GA_INLINE u64 of_line_so_far(u32 place) { return (u64)(2 * place + 2) << 32; }

  // Where this tile's first key with one digit goes. `own` is its post for that digit. It waits only
  // for tiles that have started.
  static GA_INLINE u32 look_back(const Thread& thread, const u64* own, u32 tile, u32 place) {
    constexpr u32 window = 2;  // the posts that are loaded at once
    u32 sum = 0;
    for (u32 distance = 1;; distance += window) {
      u64 words[window];
      GA_UNROLL
      for (u32 w = 0; w < window; ++w) {
        words[w] = load_relaxed(own - (u64)smaller(distance + w, tile) * radix);
      }
      GA_UNROLL
      for (u32 w = 0; w < window; ++w) {
        while (words[w] < of_tile(place)) {
          thread.pause();
          words[w] = load_relaxed(own - (u64)(distance + w) * radix);
        }
        sum += (u32)words[w];
        if (words[w] >= of_line_so_far(place)) return sum;
      }
    }
  }

  // Counts one key for each lane, and returns how many of the team's with its digit came before.
  static GA_INLINE u32 rank_in_team(const Thread& thread, u32* counts, u32 digit) {
    const u32 peers = thread.lanes_with(digit);
    const u32 lower = count_lanes(peers & ((1u << thread.index() % team_size) - 1));
    const u32 rank = counts[digit] + lower;
    thread.warp_barrier();
    if (peers >> thread.index() % team_size == 1) counts[digit] = rank + 1;
    thread.warp_barrier();
    return rank;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), place = (u32)p.place;
    u64 needed = *(const u64*)p.state->varies;
    if (needed == 0) needed = 1;  // one pass must still copy
    if ((needed >> 8 * place & 1) == 0) return;
    const u32 later = count_ones(needed >> 8 * place) - 1;
    const bool is_first = count_ones(needed) == later + 1, odd = later & 1;

    u32 turn = thread.block();
    if (!thread.blocks_start_in_order()) {
      if (t == 0) shared.turn = fetch_and_add(p.state->started + place, 1);
      thread.barrier();
      turn = shared.turn;
    }
    const u32 line = turn / (u32)p.tiles, tile = turn - line * (u32)p.tiles;
    const u64 line_start = line * p.length;
    const u32 start = tile * tile_size, present = smaller<u32>(tile_size, (u32)p.length - start);
    // Each team takes consecutive keys, so that ranks follow positions.
    const u32 team = t / team_size, own = team * (team_size * Items) + t % team_size;

    // A short tile is filled with keys that rank last. No tile looks back at it.
    Key keys[Items];
    const Key* const source = (is_first ? p.source : odd ? p.keys[0] : p.keys[1]) + line_start;
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      keys[i] = p.order.template last<Key>();
      if (own + i * team_size < present) keys[i] = (source + start + own)[i * team_size];
    }
    u32* const counts = shared.counts[team];
    GA_UNROLL
    for (u32 i = 0; i < radix; i += team_size) counts[i + t % team_size] = 0;
    thread.warp_barrier();
    u32 ranks[Items];  // with the digit in the top byte, until the rank is final
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      const u32 digit = digit_of(p.order.key(keys[i]), place);
      ranks[i] = rank_in_team(thread, counts, digit) + (digit << 24);
    }
    thread.barrier();

    // From here each of the first threads also looks after one digit.
    u64* const post = p.posts + (u64)turn * radix + t;
    u32 count = 0, target = 0;
    if (t < radix) {
      GA_UNROLL
      for (u32 i = 0; i < teams; ++i) count += shared.counts[i][t];
      if (tile > 0) store_relaxed(post, of_tile(place) | count);
    }
    if (tile == 0) {
      const u32* totals = (const u32*)(p.state + 1) + ((u64)line * sizeof(Key) + place) * radix;
      target = shared.sum.before(thread, t < radix ? totals[t] : 0);
      if (t < radix) store_relaxed(post, of_line_so_far(place) | (target + count));
      thread.barrier();
    }
    const u32 first_rank = shared.sum.before(thread, count);
    if (t < radix) {
      u32 running = first_rank - (t << 24);
      GA_UNROLL
      for (u32 i = 0; i < teams; ++i) {
        const u32 here = shared.counts[i][t];
        shared.counts[i][t] = running;
        running += here;
      }
    }
    thread.barrier();
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) ranks[i] += counts[ranks[i] >> 24];
    thread.barrier();
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) shared.keys[ranks[i]] = keys[i];

    u32 positions[Items];
    if constexpr (Positions) {
      const u32* const from = (odd ? (u32*)p.positions : p.spare_positions) + line_start;
      GA_UNROLL
      for (u32 i = 0; i < Items; ++i) {
        positions[i] = start + own + i * team_size;
        if (!is_first && own + i * team_size < present) {
          positions[i] = (from + start + own)[i * team_size];
        }
      }
    }
    if (t < radix) {
      if (tile > 0) {
        target = look_back(thread, post, tile, place);
        store_relaxed(post, of_line_so_far(place) | (target + count));
      }
      shared.shifts[t] = target - first_rank;
    }
    thread.barrier();

    u32 targets[Items];
    Key* const destination = (odd ? p.keys[1] : p.keys[0]) + line_start;
    const u32 stored = !Positions || later > 0 || p.keeps_keys ? present : 0;
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      const u32 rank = t + i * Threads;
      const Key bits = shared.keys[rank];
      targets[i] = shared.shifts[digit_of(p.order.key(bits), place)] + rank;
      if (rank < stored) destination[targets[i]] = bits;
    }
    if constexpr (Positions) {
      thread.barrier();
      GA_UNROLL
      for (u32 i = 0; i < Items; ++i) shared.positions[ranks[i]] = positions[i];
      thread.barrier();
      if (later == 0) {
        scatter(p.positions + line_start, shared, targets, t, present);
      } else {
        scatter((odd ? p.spare_positions : (u32*)p.positions) + line_start, shared, targets, t,
                present);
      }
    }
  }

  template <class Position>
  static GA_INLINE void scatter(Position* destination, const Shared& shared,
                                const u32 (&targets)[Items], u32 t, u32 present) {
    GA_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      if (t + i * Threads < present) destination[targets[i]] = shared.positions[t + i * Threads];
    }
  }
};

}  // namespace ga
