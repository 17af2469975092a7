// Rounds each row to 255 even steps that span its largest magnitude.
#pragma once

#include "nn/row.cuh"

namespace ga::nn {

template <class T>
struct Quantize {
  using Value = Widened<T>;
  struct Params {
    i8* target;
    Value* scales;
  };

  template <class Line>
  static GA_INLINE void apply(Line& row, const Params& p) {
    const auto greater = [&](Value a, Value b) { return a > b || a != a ? a : b; };
    Value top = 0;
    row.each([&](Value x) { top = greater(top, fabs(x)); });
    Value scale = row.merged(0, top, greater) / 127;
    if (scale == 0) scale = 1;
    if (row.leads()) p.scales[row.number] = scale;
    row.write(p.target, [&](Value x) {
      const Value steps = x / scale;  // beyond 127.5 only if the scale is subnormal
      const Value end = steps == steps ? copysign(Value(127), steps) : 0;
      return (i32)rint(fabs(steps) <= 127 ? steps : end);
    });
  }
};

}  // namespace ga::nn
