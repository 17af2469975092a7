// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and how a draw divides its blocks.
//
// Seeded results are promised for every release (docs/random.md), so nothing in this folder may
// change a value, nor which bits it is made from.
#pragma once

#include "portability.cuh"

namespace ga::random {

struct Block {
  u32 word[4];

  GA_INLINE u64 half(bool second) const {
    return second ? (u64)word[3] << 32 | word[2] : (u64)word[1] << 32 | word[0];
  }
};

// A key and a 128-bit counter, as `Philox._reserve` returns them.
struct Position {
  u64 key, low, high;

  GA_INLINE Position plus(u64 blocks) const {
    return {key, low + blocks, high + (low + blocks < low)};
  }

  // A sampler that needs more bits keeps its counter and changes the key. So what a draw takes
  // from the counter does not depend on its luck, and the host knows it without asking.
  GA_INLINE Position next_turn() const { return {key + 0xd1342543de82ef95ull, low, high}; }

  GA_INLINE Block block() const {
    u32 a = (u32)low, b = (u32)(low >> 32), c = (u32)high, d = (u32)(high >> 32);
    GA_UNROLL
    for (u32 round = 0; round < 10; ++round) {
      // In halves, which become one instruction. NVRTC makes two of a 64-bit product.
      const u32 high_a = multiply_high(a, 0xd2511f53u), low_a = a * 0xd2511f53u;
      const u32 high_c = multiply_high(c, 0xcd9e8d57u), low_c = c * 0xcd9e8d57u;
      a = high_c ^ b ^ ((u32)key + round * 0x9e3779b9u);
      c = high_a ^ d ^ ((u32)(key >> 32) + round * 0xbb67ae85u);
      b = low_c;
      d = low_a;
    }
    return {{a, b, c, d}};
  }
};

// One copy of the rounds, for all the paths whose speed matters less than their size.
GA_NOINLINE Block block_at(Position position) { return position.block(); }

// The endless supply of blocks that belongs to one counter.
struct Source {
  Position position;

  GA_INLINE Block next() {
    const Block block = block_at(position);
    position = position.next_turn();
    return block;
  }
};

}  // namespace ga::random
