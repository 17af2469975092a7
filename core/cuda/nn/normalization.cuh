// layer_norm, and rms_norm, which is that without the mean.
#pragma once

#include "nn/row.cuh"

namespace ga::nn {

template <class T, class Weight, bool Centred>
struct Normalize {
  using Value = Widened<T>;
  struct Params {
    T* target;
    const Weight *gains, *offsets;
    f64 epsilon;
  };

  template <class Line>
  static GA_INLINE void apply(Line& row, const Params& p) {
    const Value count = (Value)row.length;
    Value mean = 0, drift = 0, variance = 0;  // the drift is what rounding took from the mean
    if constexpr (Centred) {
      row.add_up([&](Value x) { mean += x; }, mean);
      mean = row.sum(0, mean) / count;
      using Sums = Pair<Value, Value>;
      Sums sums = {};
      const auto deviate = [&](Value x) {
        sums.first += x - mean;
        sums.second = fma(x - mean, x - mean, sums.second);
      };
      row.add_up(deviate, sums.first, sums.second);
      sums = row.merged(1, sums, [&](Sums a, Sums b) {
        return Sums{a.first + b.first, a.second + b.second};
      });
      drift = sums.first / count;
      variance = fabs(fma(-drift, drift, sums.second / count));
    } else {
      row.add_up([&](Value x) { variance = fma(x, x, variance); }, variance);
      variance = row.sum(0, variance) / count;
    }
    // Squares that overflow would otherwise give a row of plausible zeros.
    const Value scale = 1 / sqrt(variance + (Value)p.epsilon) + (variance - variance);
    row.write(p.target, p.gains, Centred ? p.offsets : nullptr, [&](Value x, Value gain, Value by) {
      return fma((x - mean - drift) * scale, gain, by);
    });
  }
};

}  // namespace ga::nn
