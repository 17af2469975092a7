// Products of floats. A partial product keeps its exponent apart, because a part can overflow or
// vanish where the running product does not: the second half of 0, 1, 2, ... would give 0 * inf.
#pragma once

#include "math/float_traits.cuh"
#include "ops/arithmetic.cuh"
#include "reducers/reducer.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Product : ReducerMode<Fixed> {
  using Value = T;
  using Result = T;
  using R = Real<T>;

  // value * 2^exponent, with a value so moderate that the product of two is still a normal number.
  struct State {
    T value;
    i64 exponent;
  };
  using Accumulator = State;

  static GA_NOINLINE T scaled(T x, int exponent) {
    if constexpr (is_complex<T>) {
      return {ldexp(x.re, exponent), ldexp(x.im, exponent)};
    } else {
      return ldexp(x, exponent);
    }
  }

  static GA_INLINE State moderated(const T& x, i64 exponent) {
    constexpr R limit = sizeof(R) == 4 ? 1e18 : 1e150;
    R size;
    if constexpr (is_complex<T>) {
      size = fabs(x.re) > fabs(x.im) ? fabs(x.re) : fabs(x.im);
    } else {
      size = fabs(x);
    }
    if ((size < limit && size > 1 / limit) || size == 0 || !isfinite(size)) return {x, exponent};
    int excess;
    frexp(size, excess);
    return {scaled(x, -excess), exponent + excess};
  }

  GA_INLINE State identity() const { return {cast<T>(1), 0}; }
  GA_INLINE State lift(const T& x) const { return moderated(x, 0); }

  GA_INLINE T lower(const State& state) const {
    constexpr i64 far = 1 << 16;
    const i64 e = state.exponent;
    return e == 0 ? state.value : scaled(state.value, (int)(e < -far ? -far : e > far ? far : e));
  }

  GA_INLINE State merge(const State& a, const State& b) const {
    const i64 exponent = a.exponent + b.exponent;
    if constexpr (is_complex<T>) {
      // Multiplying an infinity by the identity would give it a NaN.
      if (a.value.re == 1 && a.value.im == 0) return {b.value, exponent};
      if (b.value.re == 1 && b.value.im == 0) return {a.value, exponent};
    }
    return moderated(op::multiply(a.value, b.value), exponent);
  }

  GA_INLINE State start() const { return identity(); }

  template <int V>
  GA_INLINE void push(State& total, const T (&values)[V], const bool (&valid)[V], u64) const {
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if (valid[v]) total = merge(total, lift(values[v]));
    }
  }

  GA_INLINE State close(const State& total) const { return total; }

  GA_INLINE T finish(const State& state, const Finish& finish, const Context&) const {
    if (finish.initial.access == Access::absent) return lower(state);
    return lower(merge(lift(from_cell<T>(finish.initial.value)), state));
  }
};

}  // namespace ga
