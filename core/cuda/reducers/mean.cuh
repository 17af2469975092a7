// The mean. It counts as it sums, since a mask or a NaN can leave elements out.
#pragma once

#include "reducers/fold.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Mean : ReducerMode<Fixed> {
  using Value = T;
  using Result = T;
  using Sum = Fold<T, mode_add>;

  struct Accumulator {
    typename Sum::Accumulator sum;
    u32 count;
  };

  struct State {
    T sum;
    u64 count;
  };

  GA_INLINE Accumulator start() const { return {{}, 0}; }

  template <int V>
  GA_INLINE void push(Accumulator& total, const T (&values)[V], const bool (&valid)[V], u64) const {
    Sum{}.push(total.sum, values, valid, 0);
    GA_UNROLL
    for (int v = 0; v < V; ++v) total.count += valid[v];
  }

  GA_INLINE State close(const Accumulator& total) const {
    return {Sum{}.close(total.sum), total.count};
  }

  GA_INLINE State merge(const State& a, const State& b) const {
    return {op::add(a.sum, b.sum), a.count + b.count};
  }

  // In double precision, as float32 cannot hold every count.
  GA_INLINE T finish(const State& state, const Finish&, const Context&) const {
    const f64 count = (f64)state.count;
    if constexpr (is_complex<T>) {
      return cast<T>(c128{state.sum.re / count, state.sum.im / count});
    } else {
      return (T)(state.sum / count);
    }
  }
};

}  // namespace ga
