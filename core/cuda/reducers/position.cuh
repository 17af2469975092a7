// argmin and argmax: the first position of the extreme, where a NaN beats every number.
#pragma once

#include "reducers/reducer.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Position : ReducerMode<Fixed> {
  using Value = T;
  using Result = i64;

  struct State {
    T value;
    u64 ordinal;  // the position plus one, so that zero means nothing seen yet
  };
  using Accumulator = State;

  GA_INLINE bool beats(const T& a, const T& b) const {
    const bool ordered = this->kind() == mode_minimum ? op::less(a, b) : op::greater(a, b);
    return !op::isnan(b) & (ordered | op::isnan(a));
  }

  GA_INLINE State start() const { return {}; }

  // A thread meets its positions in rising order, so a tie keeps the earlier one.
  template <int V, class Index>
  GA_INLINE void push(State& best, const T (&values)[V], const bool (&valid)[V],
                      Index position) const {
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const bool better = valid[v] & (((Index)best.ordinal == 0) | beats(values[v], best.value));
      best.value = better ? values[v] : best.value;
      best.ordinal = better ? (Index)(position + v + 1) : (Index)best.ordinal;
    }
  }

  GA_INLINE State close(const State& best) const { return best; }

  GA_INLINE State merge(const State& a, const State& b) const {
    if (b.ordinal == 0) return a;
    if (a.ordinal == 0 || beats(b.value, a.value)) return b;
    return beats(a.value, b.value) || a.ordinal < b.ordinal ? a : b;
  }

  GA_INLINE i64 finish(const State& best, const Finish&, const Context& context) const {
    if (best.ordinal != 0) return (i64)best.ordinal - 1;
    if (this->mode() & mode_skip_nan) context.fault->raise(FaultCode::all_nan_slice);
    return 0;
  }
};

}  // namespace ga
