// Filters over a window of several axes. From `start`, each `step`s through the taps that it
// `takes`, in C order.
#pragma once

#include "ndimage/filter_values.cuh"

namespace ga::ndimage {

template <class Value, int Room>
struct Correlation : Arithmetic<Value> {
  Weights<Value, Room> weights;

  GA_INLINE Value start() const { return 0; }
  // SciPy leaves out the weights up to float64's epsilon, so no NaN spreads through them.
  GA_INLINE bool takes(i64 k) const { return fabs(weights[k]) > (Value)0x1p-52; }
  GA_INLINE Value step(Value sum, Value x, i64 k) const {
    return this->add_product(sum, x, weights[k]);
  }
};

// Which taps of a window count: all of them if there is no mask.
struct Footprint {
  const bool* mask;

  GA_INLINE bool has(i64 k) const { return !mask || mask[k]; }
};

template <class T, bool Greatest>
struct Flat : Ordered<T> {
  using Value = typename Ordered<T>::Value;
  Footprint footprint;

  GA_INLINE Value start() const { return Greatest ? lowest<Value>() : highest<Value>(); }
  GA_INLINE bool takes(i64 k) const { return footprint.has(k); }
  GA_INLINE Value step(Value best, Value x, i64) const {
    return Greatest ? greater(best, x) : smaller(best, x);
  }
};

// The extreme of the elements plus their heights, which are NaN outside the footprint. SciPy adds
// the first height in float64 and the others in T, where integers wrap around.
template <class T, bool Greatest, int Room>
struct Raised : Arithmetic<f64> {
  i64 first;
  Weights<f64, Room> heights;

  static GA_INLINE T enter(T element) { return element; }

  // NaN is the greatest, as it is for a flat footprint.
  GA_INLINE f64 start() const { return Greatest ? lowest<f64>() : bit_cast<f64>(0x7ff8ull << 48); }
  GA_INLINE bool takes(i64 k) const { return heights[k] == heights[k]; }
  GA_INLINE f64 step(f64 best, T x, i64 k) const {
    const f64 sum = k == first ? (f64)x + heights[k] : (f64)add(x, cast<T>(heights[k]));
    return (Greatest ? sum > best || sum != sum : sum < best || best != best) ? sum : best;
  }

  static GA_INLINE T add(T a, T b) {
    if constexpr (is_float<T>) return a + b;
    else return (T)((Wrapping<T>)a + (Wrapping<T>)b);
  }
};

}  // namespace ga::ndimage
