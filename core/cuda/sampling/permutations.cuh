// Random permutations of [0, length), or their first `taken` values. Each line has one counter.
//
// Seeded results are promised for every release, so no value made in this folder may change.
#pragma once

#include "manipulation/independent.cuh"
#include "random/philox.cuh"

namespace ga::sampling {

using namespace random;

// Fisher and Yates's shuffle, with a thread for each line.
template <int Longest>
struct ShortPermutations : Independent<256> {
  struct Params {
    Position start;
    i64* output;
    u64 lines, length, taken;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 line = first_place<1>(thread);
    if (line >= p.lines) return;
    const u32 length = (u32)p.length;
    u8 items[Longest];
    GA_NO_UNROLL
    for (u32 i = 0; i < length; ++i) items[i] = (u8)i;
    Source source{p.start.plus(line)};
    Block block = {};
    GA_NO_UNROLL
    for (u32 i = 0; i < (u32)p.taken; ++i) {
      if (i % 2 == 0) block = source.next();
      // With 64 bits for so few choices, the bias is below 2^-56 and needs no rejection.
      const u32 chosen = i + (u32)multiply_high(block.half(i % 2), (u64)(length - i));
      p.output[line * p.taken + i] = items[chosen];
      items[chosen] = items[i];
    }
  }
};

// A block cipher on [0, length), keyed for each line, so that every value is found on its own with
// no sort and no memory. It is a Feistel network on two digits of unequal radices, applied again
// while the value is out of range (Black and Rogaway, 2002). Its rounds add, since exclusive or
// would give only even permutations.
struct LongPermutations : Independent<256> {
  struct Params {
    Position start;
    i64* output;
    u64 count, length;
    u64 low_bits, high_radix, double_rounds;
    Divisor<u64> taken;
  };

  static GA_INLINE u32 fold(u32 word, u32 multiplier) {
    const u64 product = (u64)word * multiplier;
    return (u32)(product >> 32) ^ (u32)product;
  }

  // The function of one round. It also steps the key on to the next.
  static GA_INLINE u32 scramble(u32 digit, Block& key) {
    key.word[0] += key.word[2] | 1;
    key.word[1] += key.word[3] | 1;
    return fold(fold(digit ^ key.word[0], 0xd2511f53u) ^ key.word[1], 0xcd9e8d57u);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = first_place<1>(thread);
    if (index >= p.count) return;
    const u64 line = p.taken.divide(index);
    const Block first_key = block_at(p.start.plus(line));
    const u32 bits = (u32)p.low_bits, mask = (u32)((1ull << bits) - 1), radix = (u32)p.high_radix;
    u64 value = index - line * p.taken.value;
    do {
      Block key = first_key;
      u32 low = (u32)value & mask, high = (u32)(value >> bits);
      GA_NO_UNROLL
      for (u32 round = 0; round < (u32)p.double_rounds; ++round) {
        low = (low + (scramble(high, key) >> (32 - bits))) & mask;
        high += multiply_high(scramble(low, key), radix);
        high = smaller(high, high - radix);
      }
      value = (u64)high << bits | low;
    } while (value >= p.length);
    p.output[index] = (i64)value;
  }
};

}  // namespace ga::sampling
