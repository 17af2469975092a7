// The variance in one pass: Welford's update in each thread and Chan's formula between them.
// A mean is kept as an offset from the first element seen, so data far from zero lose no digits.
#pragma once

#include "ops/arithmetic.cuh"
#include "reducers/reducer.cuh"

namespace ga {

template <class T, u32 Fixed>
struct Variance : ReducerMode<Fixed> {
  using Value = T;
  using R = Real<T>;
  using Result = R;

  template <class Count>
  struct Moments {
    T origin, mean;  // the mean is origin + mean
    R squares;       // the sum of squared deviations from it
    Count count;
  };
  using Accumulator = Moments<R>;  // a thread folds few enough elements to count them exactly
  using State = Moments<u64>;

  static GA_INLINE R dot(const T& a, const T& b) {
    if constexpr (is_complex<T>) {
      return a.re * b.re + a.im * b.im;
    } else {
      return a * b;
    }
  }

  static GA_INLINE T scale(const T& a, R factor) {
    if constexpr (is_complex<T>) {
      return {a.re * factor, a.im * factor};
    } else {
      return a * factor;
    }
  }

  GA_INLINE Accumulator start() const { return {}; }

  template <int V>
  GA_INLINE void push(Accumulator& total, const T (&values)[V], const bool (&valid)[V], u64) const {
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if (!valid[v]) continue;
      if (total.count == 0) total.origin = values[v];
      total.count += 1;
      const T shifted = op::subtract(values[v], total.origin);
      const T before = op::subtract(shifted, total.mean);
      total.mean = op::add(total.mean, scale(before, 1 / total.count));
      total.squares += dot(before, op::subtract(shifted, total.mean));
    }
  }

  GA_INLINE State close(const Accumulator& total) const {
    return {total.origin, total.mean, total.squares, (u32)total.count};
  }

  GA_INLINE State merge(const State& a, const State& b) const {
    if (b.count == 0) return a;
    if (a.count == 0) return b;
    const u64 count = a.count + b.count;
    const T gap = op::add(op::subtract(b.origin, a.origin), op::subtract(b.mean, a.mean));
    const T shift = scale(gap, (R)b.count / (R)count);
    const R squares = a.squares + b.squares + dot(gap, shift) * (R)a.count;
    return {a.origin, op::add(a.mean, shift), squares, count};
  }

  GA_INLINE R finish(const State& state, const Finish& finish, const Context& context) const {
    const f64 freedom = (f64)state.count - finish.correction;
    // With no degree of freedom left, NumPy's var divides by zero and its nanvar gives NaN.
    const f64 squares = freedom <= 0 && (this->mode() & mode_skip_nan) ? 0 : state.squares;
    const R variance = (R)(squares / (freedom < 0 ? 0 : freedom));
    return context.flags & flag_root ? sqrt(variance) : variance;
  }
};

}  // namespace ga
