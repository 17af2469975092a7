// Three-term recurrences whose terms may leave the range of f64 on the way.
#pragma once

#include "special/mixed_arithmetic.cuh"

namespace ga::special {

// The time is linear in a degree or an order, so one above this gives NaN and not a hang.
inline constexpr f64 most_steps = 1 << 24;

GA_INLINE bool is_odd(f64 n) { return n != 2 * floor(n / 2); }

// Two neighbouring terms, each times 2^exponent.
template <class T>
struct Recurrence {
  T previous, current;
  f64 exponent = 0;

  GA_INLINE void advance(T next) {
    previous = current;
    current = next;
    const f64 size = taxicab(current) + taxicab(previous);
    if (!(size < 0x1p100 && size > 0x1p-100)) rescale(size);
  }

  // Dropping the earlier term lets an infinity keep its sign, where it would meet another.
  GA_INLINE void rescale(f64 size) {
    int shift;
    frexp(size, shift);
    previous = isinf(size) ? T{} : ldexp_of(previous, -shift);
    current = ldexp_of(current, -shift);
    exponent += shift;
  }

  GA_INLINE T value() const {
    return ldexp_of(current, int(elementary::at_least(elementary::at_most(exponent, 1e4), -1e4)));
  }
};

}  // namespace ga::special
