// A reducer says how elements become a result. It has
//   Value, Accumulator, State, Result   an element, a thread's total, a mergeable total, the answer
//   start(), push(total, values, valid, position), close(total), merge(a, b), finish(state, ...).
// One that scans also has identity(), lift(value) and lower(state).
// Its `Mode` parameter is a constant in a specialised kernel and `any_mode` in a generic one.
#pragma once

#include "operands/operand.cuh"
#include "ops/comparison.cuh"

namespace ga {

// gpuarray/_kernels/reductions.py numbers the modes the same way.
enum Mode : u32 {
  mode_add,
  mode_multiply,
  mode_minimum,
  mode_maximum,
  mode_fmin,
  mode_fmax,
  mode_all,
  mode_and,
  mode_or,
  mode_xor,
  mode_skip_nan = 16,  // a flag, added to one of the above
  any_mode = 32,
};

inline constexpr u32 flag_root = 1;  // Context::flags: the result is a standard deviation

struct Finish {
  Operand initial;  // immediate or absent
  f64 correction;   // the degrees of freedom that a variance gives up
};

template <u32 Fixed>
struct ReducerMode {
  u32 requested;

  GA_INLINE u32 mode() const { return Fixed == any_mode ? requested : Fixed; }
  GA_INLINE u32 kind() const { return mode() & ~mode_skip_nan; }

  template <class T>
  GA_INLINE bool skips(const T& value) const {
    return (mode() & mode_skip_nan) && op::isnan(value);
  }
};

template <int Count, class Reducer, class State>
GA_INLINE State merge_pairwise(const Reducer& reducer, const State* states) {
  if constexpr (Count == 1) {
    return states[0];
  } else {
    return reducer.merge(merge_pairwise<Count / 2>(reducer, states),
                         merge_pairwise<Count / 2>(reducer, states + Count / 2));
  }
}

}  // namespace ga
