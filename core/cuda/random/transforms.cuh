// Turns random words into uniform, exponential and normal values, with no rejection.
#pragma once

#include "math/logarithm.cuh"
#include "random/philox.cuh"

namespace ga::random {

// In [0, 1), on an even grid.
GA_INLINE f32 unit(u32 word) { return f32(word >> 8) * 0x1p-24f; }
GA_INLINE f64 unit(u64 word) { return f64((i64)(word >> 11)) * 0x1p-53; }

// In (0, 1). Small values keep all the bits of the word, since they become a logarithm's tail.
// `fraction` continues a 32-bit word below its last bit.
GA_INLINE f32 open_unit(u32 word, f32 fraction) {
  return (f32(word) + fraction) * 0x1.fffffep-33f;
}
GA_INLINE f64 open_unit(u64 word) { return f64(word | 1) * 0x1.fffffffffffffp-65; }

// For x from `open_unit`, which needs none of the special cases of `log`.
template <class T>
GA_INLINE T negative_log(T x) {
  using namespace elementary;
  const NearOne<T> parts = split_normal(x);
  const T f = parts.fraction;
  return fma(T(parts.exponent), -ln2<T>, fma(-f * f, Coefficients<T>::log1p(f), -f));
}

template <class T>
struct Point {
  T x, y;
};

// A uniform point on a circle. The word's high bits give an angle within an eighth of a turn of
// zero, which needs no reduction, and its two lowest reflect the point into the other quarters.
template <class T, class Word>
GA_INLINE Point<T> on_circle(T radius, Word word) {
  using C = elementary::Coefficients<T>;
  using Signed = choose<sizeof(Word) == 4, i32, i64>;
  constexpr int top = 8 * sizeof(Word) - 1;
  constexpr T step = pi<T> / 4 / T(Word(1) << top);
  const T angle = T(Signed((word & ~Word(3)) | 2)) * step;
  const T z = angle * angle;
  const T sine = fma(angle * z, C::sin(z), angle), cosine = fma(z, C::cos(z), T(1));
  radius = bit_cast<T>(bit_cast<Word>(radius) ^ word << top);
  return {radius * (word & 2 ? sine : cosine), radius * (word & 2 ? cosine : sine)};
}

// Lemire's unbiased integer below `range`, where a range of 0 stands for every word.
template <class Word>
struct Bounded {
  Word range;
  Word threshold;  // the number of words, modulo the range

  GA_INLINE bool rejects(Word word) const { return Word(word * range) < threshold; }
  GA_INLINE Word value(Word word) const { return range ? multiply_high(word, range) : word; }
};

// A block holds four lanes of 32 bits, or two of 64.
template <class Word>
GA_INLINE Word lane_of(const Block& block, u32 lane) {
  if constexpr (sizeof(Word) == 8) return block.half(lane);
  else return (u32)(block.half(lane >> 1) >> 32 * (lane & 1));
}

// The first word that is not rejected, among those that this lane has in later turns.
template <class Word>
GA_NOINLINE Word replacement(Position position, u32 lane, Bounded<Word> bounded) {
  Source source{position.next_turn()};
  while (true) {
    const Word word = lane_of<Word>(source.next(), lane);
    if (!bounded.rejects(word)) return word;
  }
}

}  // namespace ga::random
