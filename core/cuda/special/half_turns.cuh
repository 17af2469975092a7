// sin(pi x) and cos(pi x), whose zeros are exact.
#pragma once

#include "math/trigonometric.cuh"

namespace ga::special {

// sin(pi (x + quarters / 2)).
template <class T>
GA_INLINE T sine_of_half_turns(T x, int quarters) {
  const T within_turn = x - 2 * rint(x * T(0.5));
  const elementary::Integer<T> n = elementary::nearest_integer(within_turn, T(2));
  const T rest = fma(n.value, T(-0.5), within_turn);
  return elementary::sin_in_quadrant(rest * pi<T>, n.word + quarters);
}

template <class T> GA_DEVICE IfFloat<T> sin_pi(T x) { return sine_of_half_turns(x, 0); }
template <class T> GA_DEVICE IfFloat<T> cos_pi(T x) { return sine_of_half_turns(x, 1); }

}  // namespace ga::special
