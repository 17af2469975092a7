// A tally says what each value adds to its bin. All bits zero is a total of nothing.
#pragma once

#include "counting/stream.cuh"

namespace ga::counting {

// One for each value. A block sees fewer than 2^32 of them.
struct Ones {
  using Amount = u32;

  GA_INLINE Amount load(u64) const { return 1; }

  GA_INLINE bool reads_tiles() const { return true; }

  GA_INLINE void read_tile(u64, Amount (&amounts)[items]) const {
    GA_UNROLL
    for (int k = 0; k < items; ++k) amounts[k] = 1;
  }

  GA_INLINE Amount add(Amount a, Amount b) const { return a + b; }
  GA_INLINE void add_to_block(Amount* total, Amount amount) const { fetch_and_add(total, amount); }
  GA_INLINE void add_to_result(u64* total, Amount amount) const {
    fetch_and_add(total, (u64)amount);
  }
};

// A weight for each value, added as the operand's computed type: f64 or i64. An amount holds the
// bits of either, so that one kernel serves both.
struct Weights {
  using Amount = u64;

  using Integers = TileReader<u64, i64, i32>;
  using Floats = TileReader<f64, f64, f32>;

  Stream stream;

  GA_INLINE bool whole() const { return stream.operand.computed == type_id<i64>; }

  GA_INLINE Amount load(u64 i) const {
    return whole() ? (u64)stream.load<i64>(i) : bit_cast<u64>(stream.load<f64>(i));
  }

  GA_INLINE bool reads_tiles() const {
    return whole() ? Integers::accepts(stream) : Floats::accepts(stream);
  }

  GA_INLINE void read_tile(u64 first, Amount (&amounts)[items]) const {
    if (whole()) return Integers::read(stream, first, amounts);
    f64 weights[items] = {};
    Floats::read(stream, first, weights);
    GA_UNROLL
    for (int k = 0; k < items; ++k) amounts[k] = bit_cast<u64>(weights[k]);
  }

  GA_INLINE Amount add(Amount a, Amount b) const {
    return whole() ? a + b : bit_cast<u64>(bit_cast<f64>(a) + bit_cast<f64>(b));
  }

  GA_INLINE void add_to_block(Amount* total, Amount amount) const { add_to_result(total, amount); }

  GA_INLINE void add_to_result(u64* total, Amount amount) const {
    if (whole()) {
      fetch_and_add(total, amount);
    } else {
      add_atomically((f64*)total, bit_cast<f64>(amount));
    }
  }
};

}  // namespace ga::counting
