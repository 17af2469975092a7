// softmax and its logarithm.
#pragma once

#include "math/exponential.cuh"
#include "math/logarithm.cuh"
#include "nn/row.cuh"

namespace ga::nn {

template <class T, bool Logarithm>
struct Softmax {
  using Value = Widened<T>;
  struct Params {
    T* target;
  };

  static GA_INLINE Value power(Value x) {
#if defined(GA_ROUGH_EXP2)
    // With 16 bits, the careful one would take longer than the memory does, to no gain.
    if constexpr (is_half<T>) return rough_exp2(x * log2e<f32>);
#endif
    return exp(x);
  }

  template <class Line>
  static GA_INLINE void apply(Line& row, const Params& p) {
    // Whichever way this takes a NaN, the sum spreads it over the row.
    const auto greater = [&](Value a, Value b) { return a > b ? a : b; };
    Value top = lowest<Value>(), total = 0;
    constexpr bool keeps_powers = Line::held && !Logarithm;
    if constexpr (Line::held) {
      row.each([&](Value x) { top = greater(x, top); });
      top = row.merged(0, top, greater);
      row.each([&](Value& x) {
        const Value term = power(x - top);
        total += term;
        if (keeps_powers) x = term;
      });
    } else {
      // One reading, against the greatest value so far. That starts finite, so that -inf adds 0.
      Value mine = bit_cast<Value>(bit_cast<typename UnsignedOf<sizeof(Value)>::type>(top) - 1);
      f64 carried = 0;  // as in Row::add_up
      row.batches([&](i64 from) {
        const Value earlier = mine;
        row.each_in_batch(from, [&](Value x) { mine = greater(x, mine); });
        Value part = 0;
        row.each_in_batch(from, [&](Value x) { part += power(x - mine); });
        carried = fma(carried, (f64)power(earlier - mine), (f64)part);
      });
      top = row.merged(0, mine, greater);
      total = (Value)carried * power(mine - top);
    }
    total = row.sum(1, total);
    const Value last = Logarithm ? log(total) : 1 / total;
    row.write(p.target, [&](Value x) {
      return Logarithm ? x - top - last : (keeps_powers ? x : power(x - top)) * last;
    });
  }
};

}  // namespace ga::nn
