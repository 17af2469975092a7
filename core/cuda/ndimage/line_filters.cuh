// Filters along one axis. `slide` gives V neighbouring results from `load(0)` up to
// `load(V + size - 2)`. `Size` is the size if the kernel is compiled for one, and otherwise 0.
#pragma once

#include "ndimage/filter_values.cuh"

namespace ga::ndimage {

// Calls `Taps::take<C>(first, ...)` for runs of C taps that cover `count`, in order. A run of known
// length keeps its elements in registers, so V results take V + C - 1 loads and not V * C.
template <class Taps, int Known, class Index, class... Rest>
GA_INLINE void in_runs(Index count, Rest&... rest) {
  if constexpr (Known > 0) {
    Taps::template take<Known>((Index)0, rest...);
  } else {
    Index first = 0;
    GA_NO_UNROLL
    for (; first + 8 <= count; first += 8) Taps::template take<8>(first, rest...);
    if (count & 4) Taps::template take<4>(first, rest...);
    if (count & 2) Taps::template take<2>(first + (count & 4), rest...);
    if (count & 1) Taps::template take<1>(count - 1, rest...);
  }
}

struct SingleTaps {
  template <int C, class Index, class Filter, class Load, class Value, int V>
  static GA_INLINE void take(Index first, const Filter& filter, const Load& load,
                             Value (&results)[V]) {
    GA_UNROLL
    for (int i = 0; i < V + C - 1; ++i) {
      const Value x = load(first + i);
      GA_UNROLL
      for (int v = 0; v < V; ++v) {
        if (i >= v && i - v < C) results[v] = filter.step(results[v], x, first + i - v);
      }
    }
  }
};

// Starts from the last tap and then takes the others from the first, as SciPy sums them.
template <int Size, class Filter, class Index, class Load, class Value, int V>
GA_INLINE void sweep(const Filter& filter, Index size, const Load& load, Value (&results)[V]) {
  const Index last = (Size ? Size : size) - 1;
  GA_UNROLL
  for (int v = 0; v < V; ++v) results[v] = filter.start(load(last + v), last);
  in_runs<SingleTaps, Size - 1>(last, filter, load, results);
}

template <class Value, int Room>
struct Weighted : Arithmetic<Value> {
  alignas(8) Value outside;
  Weights<Value, Room> weights;

  GA_INLINE Value constant() const { return outside; }
  GA_INLINE Value start(Value x, i64 k) const { return x * weights[k]; }
  GA_INLINE Value step(Value sum, Value x, i64 k) const {
    return this->add_product(sum, x, weights[k]);
  }

  template <int Size, class Index, class Load, int V>
  GA_INLINE void slide(Index size, const Load& load, Value (&results)[V]) const {
    sweep<Size>(*this, size, load, results);
  }
};

// For weights that are even (`sign` is 1) or odd (-1) about the centre. It starts there and takes
// the elements in pairs from the ends inward, as SciPy does.
template <class Value, int Room>
struct Paired : Arithmetic<Value> {
  alignas(8) Value outside;
  alignas(8) Value sign;
  Weights<Value, Room> weights;

  GA_INLINE Value constant() const { return outside; }

  template <int Size, class Index, class Load, int V>
  GA_INLINE void slide(Index size, const Load& load, Value (&results)[V]) const {
    const Index radius = (Size ? Size : size) / 2;
    GA_UNROLL
    for (int v = 0; v < V; ++v) results[v] = load(radius + v) * weights[radius];
    in_runs<Paired, Size / 2>(radius, radius, *this, load, results);
  }

  template <int C, class Index, class Load, int V>
  static GA_INLINE void take(Index first, Index radius, const Paired& filter, const Load& load,
                             Value (&results)[V]) {
    Value left[V + C - 1], right[V + C - 1];
    GA_UNROLL
    for (int i = 0; i < V + C - 1; ++i) {
      left[i] = load(first + i);
      right[i] = load(2 * radius - first - (C - 1) + i);
    }
    GA_UNROLL
    for (int c = 0; c < C; ++c) {
      GA_UNROLL
      for (int v = 0; v < V; ++v) {
        const Value pair = fma(filter.sign, right[v + C - 1 - c], left[v + c]);
        results[v] = filter.add_product(results[v], pair, filter.weights[first + c]);
      }
    }
  }
};

// `scale` is a power of two, so it changes no digit. It keeps a sum in f32 from overflowing.
template <class Value>
struct Mean : Arithmetic<Value> {
  alignas(8) Value outside;
  alignas(8) Value scale;

  GA_INLINE Value constant() const { return outside; }
  GA_INLINE Value start(Value x, i64) const { return x * scale; }
  GA_INLINE Value step(Value sum, Value x, i64) const { return fma(x, scale, sum); }

  template <int Size, class Index, class Load, int V>
  GA_INLINE void slide(Index size, const Load& load, Value (&results)[V]) const {
    sweep<Size>(*this, size, load, results);
    GA_UNROLL
    for (int v = 0; v < V; ++v) results[v] /= (Value)size * scale;
  }
};

template <class T, bool Greatest>
struct Extreme : Ordered<T> {
  using Value = typename Ordered<T>::Value;
  alignas(8) T outside;

  GA_INLINE Value constant() const { return this->enter(outside); }
  GA_INLINE Value start(Value x, i64) const { return x; }
  GA_INLINE Value step(Value best, Value x, i64) const {
    return Greatest ? greater(best, x) : smaller(best, x);
  }

  template <int Size, class Index, class Load, int V>
  GA_INLINE void slide(Index size, const Load& load, Value (&results)[V]) const {
    sweep<Size>(*this, size, load, results);
  }
};

}  // namespace ga::ndimage
