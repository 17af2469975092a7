// Sums, products and extremes: one associative operation on the elements themselves.
#pragma once

#include "ops/arithmetic.cuh"
#include "reducers/reducer.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Fold : ReducerMode<Fixed> {
  using Value = T;
  using Accumulator = T;
  using State = T;
  using Result = T;

  // The value that changes nothing. For a sum that is -0, since -0 + 0 is 0.
  GA_INLINE T start() const {
    switch (this->kind()) {
      case mode_add: return op::negative(T{});
      case mode_multiply: return cast<T>(1);
      case mode_minimum: return highest<T>();
      case mode_maximum: return lowest<T>();
    }
    if constexpr (is_integer<T>) {
      return T{};  // integers have no NaN to skip, so they use minimum and maximum
    } else {
      return cast<T>(bit_cast<f32>(0x7fc00000u));
    }
  }

  GA_INLINE T merge(const T& a, const T& b) const {
    switch (this->kind()) {
      case mode_add: return op::add(a, b);
      case mode_multiply:
        if constexpr (is_complex<T>) {
          // Multiplying an infinity by 1 + 0j would give it a NaN.
          if (a.re == 1 && a.im == 0) return b;
          if (b.re == 1 && b.im == 0) return a;
        }
        return op::multiply(a, b);
      case mode_minimum: return op::minimum(a, b);
      case mode_maximum: return op::maximum(a, b);
      case mode_fmin: return op::fmin(a, b);
      default: return op::fmax(a, b);
    }
  }

  template <int V>
  GA_INLINE void push(T& total, const T (&values)[V], const bool (&valid)[V], u64) const {
    T terms[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) terms[v] = valid[v] ? values[v] : start();
    total = merge(total, merge_pairwise<V>(*this, terms));
  }

  GA_INLINE T close(const T& total) const { return total; }

  GA_INLINE T finish(const T& state, const Finish& finish, const Context&) const {
    if (finish.initial.access == Access::absent) return state;
    return merge(from_cell<T>(finish.initial.value), state);
  }
};

}  // namespace ga
