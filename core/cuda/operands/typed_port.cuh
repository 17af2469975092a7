// A port connects one operand to an expression. It loads `Raw` elements, and turns them into the
// `Value` that the expression takes as a separate step, so that many loads can be in flight.
#pragma once

#include "operands/pack.cuh"

namespace ga {

// The port of a specialised kernel: both types are known when it is compiled.
template <int Slot, class Stored, class Computed>
struct TypedPort {
  static constexpr int slot = Slot;
  using Raw = choose<is_bool<Stored>, u8, Stored>;  // a view can put any byte in a bool
  using Value = Computed;

  static GA_INLINE Raw load(const Operand& operand, i64 offset) {
    if (operand.access == Access::immediate) return from_cell<Raw>(operand.value);
    return *(const Raw*)operand.at(offset);
  }

  // V neighbours, `stride` bytes apart. Without `Spread`, only one load is ever needed.
  template <int V, bool Spread>
  static GA_INLINE void load_pack(const Operand& operand, i64 offset, i64 stride, Raw* raw) {
    if (operand.access == Access::packed) {
      Pack<Raw, V>::load(operand.at(offset), raw);
    } else if (Spread && operand.access == Access::elementwise) {
      GA_UNROLL
      for (int v = 0; v < V; ++v) raw[v] = *(const Raw*)operand.at(offset + v * stride);
    } else {
      const Raw one = load(operand, offset);
      GA_UNROLL
      for (int v = 0; v < V; ++v) raw[v] = one;
    }
  }

  static GA_INLINE Value decode(const Operand&, const Raw& raw) {
    if constexpr (is_bool<Stored>) {
      return cast<Value>(raw != 0);
    } else if constexpr (is_same<Stored, Value>) {
      return raw;
    } else {
      return cast<Value>(raw);
    }
  }

  static GA_INLINE Raw encode(const Value& value) {
    if constexpr (is_same<Stored, Value>) {
      return value;
    } else {
      return cast<Stored>(value);
    }
  }

  static GA_INLINE void store(const Operand& operand, i64 offset, const Value& value) {
    *(Raw*)operand.at(offset) = encode(value);
  }

  template <int V, bool Spread>
  static GA_INLINE void store_pack(const Operand& operand, i64 offset, i64 stride,
                                   const Value* values) {
    Raw raw[V];
    GA_UNROLL
    for (int v = 0; v < V; ++v) raw[v] = encode(values[v]);
    if (!Spread || operand.access == Access::packed) {
      Pack<Raw, V>::store(operand.at(offset), raw);
    } else {
      GA_UNROLL
      for (int v = 0; v < V; ++v) *(Raw*)operand.at(offset + v * stride) = raw[v];
    }
  }
};

}  // namespace ga
