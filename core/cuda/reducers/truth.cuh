// Counts true elements, for count_nonzero and any; in mode_all, looks for a false one.
#pragma once

#include "reducers/reducer.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Truth : ReducerMode<Fixed> {
  using Value = T;
  using Accumulator = u32;
  using State = u64;
  using Result = i64;

  GA_INLINE u32 start() const { return 0; }

  template <int V>
  GA_INLINE void push(u32& total, const T (&values)[V], const bool (&valid)[V], u64) const {
    GA_UNROLL
    for (int v = 0; v < V; ++v) total += valid[v] && values[v] != (this->kind() == mode_all);
  }

  GA_INLINE u64 close(u32 total) const { return total; }
  GA_INLINE u64 merge(u64 a, u64 b) const { return a + b; }

  GA_INLINE i64 finish(u64 count, const Finish&, const Context&) const {
    return this->kind() == mode_all ? count == 0 : count;
  }
};

}  // namespace ga
