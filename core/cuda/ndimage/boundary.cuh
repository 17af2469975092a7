// How an image continues beyond its edges, and how a computed value is stored.
#pragma once

#include "types.cuh"

namespace ga::ndimage {

// In the order of MODES in gpuarray/scipy/ndimage/_arguments.py. At whole positions the last two
// are the same as the two before them; only interpolation tells them apart.
enum class Mode : u32 {
  reflect,        // c b a | a b c | c b a
  mirror,         // b c b | a b c | b a b
  nearest,        // a a a | a b c | c c c
  wrap,           // a b c | a b c | a b c
  constant,       // k k k | a b c | k k k
  grid_wrap,
  grid_constant,
};

GA_INLINE bool is_constant(Mode mode) {
  return mode == Mode::constant || mode == Mode::grid_constant;
}

// `fold` for a position that is more than one length away, which takes a division.
template <class Index>
GA_NOINLINE Index fold_distant(Index position, Index length, Mode mode) {
  if (length == 1) return 0;
  const Index turn = mode == Mode::reflect ? 2 * length - 1 : 2 * length - 2;
  const Index period = mode == Mode::reflect ? turn + 1 : mode == Mode::mirror ? turn : length;
  Index rest = position % period;
  if (rest < 0) rest += period;
  return rest < length ? rest : turn - rest;
}

// The element of a line of `length` > 0 that stands at any `position`, or -1 where the constant
// does. Index is i64, or i32 if twice the length fits.
template <class Index>
GA_INLINE Index fold(Index position, Index length, Mode mode) {
  if (position >= 0 && position < length) return position;
  if (is_constant(mode)) return -1;
  const bool before = position < 0;
  if (mode == Mode::nearest) return before ? 0 : length - 1;
  if (position <= -length || position >= 2 * length - 1) {
    return fold_distant(position, length, mode);
  }
  if (mode == Mode::reflect) return (before ? -1 : 2 * length - 1) - position;
  if (mode == Mode::mirror) return (before ? 0 : 2 * length - 2) - position;
  return before ? position + length : position - length;
}

// How a filter stores a value: an integer is cut toward zero and wraps around, as in `astype`.
template <class To, class From>
GA_INLINE To truncated(From value) {
  if constexpr (is_bool<To>) return cast<u8>(value) != 0;
  else return cast<To>(value);
}

// How interpolation stores one: the nearest integer that the type has, ties away from zero.
template <class To, class From>
GA_INLINE To rounded(From value) {
  if constexpr (is_integer<To>) {
    const From moved = value + (value > 0 ? (From)0.5 : (From)-0.5);
    if (moved >= (From)highest<To>()) return highest<To>();
    if (moved <= (From)lowest<To>()) return lowest<To>();
    if constexpr (is_unsigned<To>) return moved == moved ? (To)moved : 0;
    else return cast<To>(moved);
  } else {
    return truncated<To>(value);
  }
}

}  // namespace ga::ndimage
