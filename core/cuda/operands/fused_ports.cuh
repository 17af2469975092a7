// The ports and the frame of a fused expression. gpuarray/_core/fusion/encoding.h packs for them.
//
// Addresses, constants and bounds are all words of one array. A skeleton's offsets count elements
// here, and operands with equal strides share one: its `Column`. A bool travels as a u8.
#pragma once

#include "skeletons/frame.cuh"

namespace ga {

template <int Words>
struct FusedOperands {
  Operand output;  // of a reduction
  u64 words[Words];

  template <class T>
  GA_INLINE T constant(int word) const {
    if constexpr (sizeof(T) < sizeof(Cell)) return from_cell<T>(Cell{words[word], 0});
    else return from_cell<T>(Cell{words[word], words[word + 1]});
  }
};

struct Fused {
  static constexpr int count = 0;
};

template <class In, class Out, int Columns, int Words>
struct FusedExpression {
  using Inputs = In;
  using Masks = Fused;
  using Outputs = Out;
  using Operands = FusedOperands<Words>;
  static constexpr int operands = Columns;
  static constexpr bool fused = true;
};

// Loads V neighbours one at a time.
template <class Port, int V, int N, class Operands, class Offset, class Stride>
GA_INLINE void load_spread(const Operands& operands, const Offset* at, const Stride* strides,
                           typename Port::Raw* raw) {
  GA_UNROLL
  for (int v = 0; v < V; ++v) {
    Offset moved[N];
    GA_UNROLL
    for (int n = 0; n < N; ++n) moved[n] = at[n] + v * strides[n];
    raw[v] = Port::load(operands, moved);
  }
}

// A coordinate's range: where it starts, and in the next word its length.
template <int Column, int Word>
struct Range {
  template <class Operands, class Offset>
  static GA_INLINE bool holds(const Operands& operands, const Offset* at) {
    using Unsigned = typename UnsignedOf<sizeof(Offset)>::type;
    const Unsigned low = operands.words[Word], size = operands.words[Word + 1];
    return (Unsigned)at[Column] - low < size;
  }
};

enum class Spacing { adjacent, repeated, spread };

// Whether the place lies in a box.
template <class... Ranges>
struct Inside {
  using Raw = bool;
  static constexpr Spacing spacing = Spacing::spread;

  template <class Operands, class Offset>
  static GA_INLINE bool load(const Operands& operands, const Offset* at) {
    return (true & ... & Ranges::holds(operands, at));
  }
};

// An input, which is read only inside its guard. A negative column means a single element.
template <int Word, class T, int Column, Spacing S, class Guard>
struct Leaf {
  using Raw = T;
  static constexpr Spacing spacing = S;

  template <class Operands, class Offset>
  static GA_INLINE T* address(const Operands& operands, const Offset* at) {
    if constexpr (Column < 0) return (T*)operands.words[Word];
    else return (T*)operands.words[Word] + at[Column];
  }

  template <class Operands, class Offset>
  static GA_INLINE T load(const Operands& operands, const Offset* at) {
    return Guard::load(operands, at) ? *address(operands, at) : T{};
  }
};

template <int Word, class T, int Column>
struct Stored : Leaf<Word, T, Column, Spacing::adjacent, Inside<>> {
  using Value = T;
};

template <class Expr, int K, class... In, class... Out>
struct Frame<Expr, K, Ports<In...>, Fused, Ports<Out...>> : Loaded<In, K>..., Computed<Out, K>... {
  using Operands = typename Expr::Operands;

  template <class Port>
  GA_INLINE typename Port::Raw* raw_of() { return static_cast<Loaded<Port, K>*>(this)->raw; }

  template <class Port>
  GA_INLINE typename Port::Value* values_of() {
    return static_cast<Computed<Port, K>*>(this)->values;
  }

  template <class Offset>
  GA_INLINE void load(const Operands& operands, int k, const Offset* at) {
    ((raw_of<In>()[k] = In::load(operands, at)), ...);
  }

  template <class Port, int V, class Offset, class Stride>
  GA_INLINE void load_one_pack(const Operands& operands, int k, const Offset* at,
                               const Stride* strides) {
    typename Port::Raw* const raw = raw_of<Port>() + k;
    if constexpr (Port::spacing == Spacing::adjacent) {
      Pack<typename Port::Raw, V>::load((const char*)Port::address(operands, at), raw);
    } else if constexpr (Port::spacing == Spacing::repeated) {
      raw[0] = Port::load(operands, at);
      GA_UNROLL
      for (int v = 1; v < V; ++v) raw[v] = raw[0];
    } else {
      load_spread<Port, V, Expr::operands>(operands, at, strides, raw);
    }
  }

  template <int V, bool, class Offset, class Stride>
  GA_INLINE void load_pack(const Operands& operands, int k, const Offset* at,
                           const Stride* strides) {
    (load_one_pack<In, V>(operands, k, at, strides), ...);
  }

  GA_INLINE bool selected(const Operands&, int) { return true; }

  GA_INLINE void compute(const Context& context, const Operands& operands, int k) {
    Expr::apply(context, operands, raw_of<In>()[k]..., values_of<Out>()[k]...);
  }

  template <class Value>
  GA_INLINE Value evaluate(const Context& context, const Operands& operands, int k) {
    Value value;
    Expr::apply(context, operands, raw_of<In>()[k]..., value);
    return value;
  }

  template <class Offset>
  GA_INLINE void store(const Operands& operands, int k, const Offset* at) {
    ((*Out::address(operands, at) = values_of<Out>()[k]), ...);
  }

  template <int V, class Offset>
  GA_INLINE void store_pack(const Operands& operands, int k, const Offset* at) {
    (Pack<typename Out::Value, V>::store((char*)Out::address(operands, at), values_of<Out>() + k),
     ...);
  }
};

}  // namespace ga
