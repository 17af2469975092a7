// The hypergeometric functions of Gauss and Kummer (DLMF 15 and 13). The series is summed as far
// out as it does not cancel, and the differential equation leads on from there in Taylor steps.
// So no parameters are a special case. T is f64 or c128.
#pragma once

#include "special/recurrence.cuh"

namespace ga::special::hypergeometric {

inline constexpr int most_terms = 3000, most_taylor_steps = 1 << 20;
inline constexpr f64 negligible = 0x1p-56;

// z and w = 1 - z. The one nearer to zero has the more digits.
template <class T>
struct Place {
  T z, w;
};

// F(a, b; c; z), or M(a, c, z) if `Confluent`. A solution is held as a Recurrence, of z F' and F.
template <bool Confluent>
struct Equation {
  f64 a, b, c;

  GA_INLINE f64 rising(f64 k) const { return Confluent ? k + a : (k + a) * (k + b); }

  // Sums the series into `f`, and tells whether it converged and kept its digits.
  template <class T>
  GA_DEVICE bool series(T z, Recurrence<T>& f) const {
    const Equation sizes{fabs(a), fabs(b), c};
    T term = cast<T>(1.0);
    f = {T{}, term};
    f64 total = 1;
    for (f64 k = 0; k < most_terms && total < 1e300; ++k) {
      const f64 divisor = (k + 1) * (k + c);
      term = term * z * (rising(k) / divisor);
      f.current = f.current + term;
      f.previous = f.previous + (k + 1) * term;
      total += taxicab(term);
      // A small term can be followed by large ones, until their ratio is bounded.
      const bool falling = sizes.rising(k) * taxicab(z) < 0.9 * divisor || rising(k) == 0;
      if (falling && (k + 1) * taxicab(term) <= negligible * total) {
        return total <= 8 * taxicab(f.current);
      }
    }
    return false;
  }

  // A step ends well short of the singular points, and within about two radians of a wave.
  template <class T>
  GA_INLINE f64 reach(Place<T> at) const {
    const f64 u = 1 / taxicab(at.z), v = Confluent ? 1 : 1 / taxicab(at.w);
    const f64 drift = (6 + fabs(c)) * u + (Confluent ? 1 : (6 + fabs(a + b + 1 - c)) * v);
    return 2 / (drift + sqrt(fabs(rising(0)) * u) * sqrt(v));
  }

  template <class T>
  GA_DEVICE void step(Recurrence<T>& f, Place<T> at, T h) const {
    const T u = h / at.z, v = Confluent ? h : h / at.w;
    T before = f.current, term = u * f.previous, change = term, slope = term;
    const f64 least = negligible * (taxicab(before) + taxicab(term));
    for (f64 k = 0; k < most_terms && taxicab(before) + taxicab(term) > least; ++k) {
      const T drift = (k + c) * u - (Confluent ? v : (k + (a + b + 1 - c)) * v);
      const T next = rising(k) / (k + 1) * (u * v * before) - drift * term;
      before = term;
      term = next / (k + 2);
      change = change + term;
      slope = slope + next;
    }
    const T value = f.current + change;
    f.current = slope / u + slope;
    f.advance(value);
  }

  // Carries `f` along the straight line from `at` to `to`.
  template <class T>
  GA_NOINLINE void follow(Recurrence<T>& f, Place<T> at, Place<T> to) const {
    for (int count = 0; count < most_taylor_steps; ++count) {
      const bool right = real_part(at.z) > 0.5;
      const T rest = right ? at.w - to.w : to.z - at.z;
      if (rest == T{}) return;
      const f64 length = taxicab(rest), most = reach(at);
      if (!(most > 0)) break;
      const T h = rest / length * most;
      const Place<T> next = length <= most ? to
                            : right        ? Place<T>{1.0 - (at.w - h), at.w - h}
                                           : Place<T>{at.z + h, 1.0 - (at.z + h)};
      step(f, at, right ? at.w - next.w : next.z - at.z);
      at = next;
    }
    f.current = not_a_number<T>();
  }

  // For a finite z, by the straight line from 0, which must miss Gauss's singular point.
  template <class T>
  GA_NOINLINE Recurrence<T> solve(Place<T> to) const {
    const f64 size = taxicab(to.z), radius = Confluent ? 600 : 0.75;
    T start = size > radius ? to.z / size * radius : to.z;
    Recurrence<T> f;
    for (int attempt = 0; !series(start, f); ++attempt) {
      if (attempt == 40) return {T{}, not_a_number<T>()};
      start = 0.25 * start;
    }
    if (!(start == to.z)) follow(f, {start, 1.0 - start}, to);
    return f;
  }
};

}  // namespace ga::special::hypergeometric
