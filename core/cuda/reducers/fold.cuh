// One associative operation on the elements themselves: sums and extremes, and for integers also
// products and bitwise operations.
#pragma once

#include "ops/arithmetic.cuh"
#include "reducers/reducer.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Fold : ReducerMode<Fixed> {
  using Value = T;
  using State = T;
  using Result = T;

  // A thread adds one pack after another, so it keeps what each addition rounds away. Only the
  // tree above the threads then loses anything, as in a pairwise sum.
  struct Accumulator {
    T total, lost;
  };

  // The value that changes nothing. For a sum that is -0, since -0 + 0 is 0.
  GA_INLINE T identity() const {
    switch (this->kind()) {
      case mode_add: return op::negative(T{});
      case mode_minimum: return highest<T>();
      case mode_maximum: return lowest<T>();
    }
    if constexpr (is_integer<T>) {
      return this->kind() == mode_and ? (T)~0ull : (T)(this->kind() == mode_multiply);
    } else {
      return cast<T>(bit_cast<f32>(0x7fc00000u));  // fmin and fmax pass over a NaN
    }
  }

  GA_INLINE T lift(const T& value) const { return value; }
  GA_INLINE T lower(const T& state) const { return state; }

  GA_INLINE T merge(const T& a, const T& b) const {
    switch (this->kind()) {
      case mode_add: return op::add(a, b);
      case mode_minimum: return op::minimum(a, b);
      case mode_maximum: return op::maximum(a, b);
    }
    if constexpr (is_integer<T>) {
      if (this->kind() == mode_multiply) return op::multiply(a, b);
      return (this->kind() == mode_xor ? 0 : a & b) | (this->kind() == mode_and ? 0 : a ^ b);
    } else {
      return this->kind() == mode_fmin ? op::fmin(a, b) : op::fmax(a, b);
    }
  }

  GA_INLINE Accumulator start() const { return {identity(), T{}}; }

  template <int V>
  GA_INLINE void push(Accumulator& run, const T (&values)[V], const bool (&valid)[V], u64) const {
    T terms[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) terms[v] = valid[v] ? values[v] : identity();
    const T term = merge_pairwise<V>(*this, terms), total = merge(run.total, term);
    if (!is_integer<T> && this->kind() == mode_add) {
      run.lost = op::add(run.lost, op::subtract(term, op::subtract(total, run.total)));
    }
    run.total = total;
  }

  GA_INLINE T close(const Accumulator& run) const {
    const bool mend = op::isfinite(run.lost) && cast<bool>(run.lost);
    return mend ? op::add(run.total, run.lost) : run.total;
  }

  GA_INLINE T finish(const T& state, const Finish& finish, const Context&) const {
    if (finish.initial.access == Access::absent) return state;
    return merge(from_cell<T>(finish.initial.value), state);
  }
};

}  // namespace ga
