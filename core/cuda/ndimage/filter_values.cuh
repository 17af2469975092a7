// What filters compute with: sums in a float type, and comparisons on integer keys.
// gpuarray/scipy/ndimage/_steps.py packs the structs of every filter, each member in 8 bytes.
#pragma once

#include "ndimage/boundary.cuh"
#include "skeletons/walk.cuh"

namespace ga::ndimage {

// A filter derives from this or from `Ordered`, which turn elements into its values and back.
template <class Float>
struct Arithmetic {
  using Value = Float;

  template <class T> static GA_INLINE Value enter(T element) { return (Value)element; }
  template <class T> static GA_INLINE T leave(Value value) { return truncated<T>(value); }

  // In f64 it rounds twice, as SciPy does: an integer result depends on the last bit.
  static GA_INLINE Value add_product(Value sum, Value a, Value b) {
    if constexpr (is_same<Value, f32>) return fma(a, b, sum);
    else return sum + a * b;
  }
};

// Signed keys that compare as `sort` orders the elements: NaN of either sign comes last.
template <class Element>
struct Ordered {
  using Value = choose<sizeof(Element) == 8, i64, i32>;
  using Bits = Wrapping<Value>;
  static constexpr Bits sign = (Bits)1 << (8 * sizeof(Bits) - 1);
  // The number of negative NaNs. Subtracting it wraps them around to the top.
  static constexpr Bits nans = ((Bits)1 << (sizeof(Element) == 8 ? 52 : 23)) - 1;

  static GA_INLINE Bits mirrored(Bits bits) {
    return bits ^ ((Bits)((Value)bits >> (8 * sizeof(Bits) - 1)) & ~sign);
  }

  static GA_INLINE Value enter(Element element) {
    if constexpr (is_float<Element>) return (Value)(mirrored(bit_cast<Bits>(element)) - nans);
    else if constexpr (is_same<Element, Bits>) return (Value)(element ^ sign);
    else return element;
  }

  template <class T>
  static GA_INLINE T leave(Value key) {
    if constexpr (is_float<T>) return bit_cast<T>(mirrored((Bits)key + nans));
    else if constexpr (is_same<T, Bits>) return (Bits)key ^ sign;
    else return (T)key;
  }
};

template <class T> GA_INLINE T greater(T a, T b) { return a < b ? b : a; }

// Up to `Room` weights among the kernel's parameters, or any number in an array if that is 0.
template <class T, int Room>
struct alignas(8) Weights {
  T values[Room];

  GA_INLINE T operator[](i64 k) const { return values[(int)k]; }
};

template <class T>
struct Weights<T, 0> {
  const T* values;

  GA_INLINE T operator[](i64 k) const { return values[k]; }
};

// An axis that a window moves along.
template <class Index>
struct alignas(8) Axis {
  Index length, size, before;  // of the array, of the window, and of its part before the centre
  Index below, above, slope;   // the lines that `near` follows beyond each end
  Index mode;

  // `fold` with no branch, for a position that is less than one length outside.
  GA_INLINE Index near(Index position) const {
    const Index outside = (position < 0 ? below : above) + slope * position;
    return (Wrapping<Index>)position < (Wrapping<Index>)length ? position : outside;
  }

  GA_INLINE Index anywhere(Index position) const { return fold(position, length, (Mode)mode); }
};

}  // namespace ga::ndimage
