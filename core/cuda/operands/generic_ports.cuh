// The ports of generic kernels, which read the stored type from the operand.
#pragma once

#include "operands/convert.cuh"

namespace ga {

// The expression takes cells, in whichever type the operand says it computes in.
template <int Slot>
struct CellPort {
  static constexpr int slot = Slot;
  using Raw = Cell;
  using Value = Cell;

  static GA_INLINE Cell load(const Operand& operand, i64 offset) {
    if (operand.access >= Access::immediate) return operand.value;
    return load_cell(operand.at(offset), operand.size, operand.access);
  }

  static GA_INLINE Cell decode(const Operand& operand, const Cell& raw) {
    if (operand.stored == operand.computed) return raw;
    return convert(raw, operand.stored, operand.computed);
  }

  static GA_INLINE void store(const Operand& operand, i64 offset, Cell value) {
    if (operand.access == Access::absent) return;
    if (operand.stored != operand.computed) {
      value = convert(value, operand.computed, operand.stored);
    }
    store_cell(operand.at(offset), operand.size, operand.access, value);
  }
};

GA_NOINLINE Cell load_as(const char* address, u32 size, Access access, u32 stored, u32 computed) {
  const Cell cell = load_cell(address, size, access);
  return stored == computed ? cell : convert(cell, stored, computed);
}

GA_NOINLINE void store_as(char* address, u32 size, Access access, u32 stored, u32 computed,
                          Cell cell) {
  store_cell(address, size, access, stored == computed ? cell : convert(cell, computed, stored));
}

// The expression takes a T. Each access is one call, which keeps unrolled kernels small.
template <int Slot, class T>
struct ConvertingPort {
  static constexpr int slot = Slot;
  using Raw = T;
  using Value = T;

  static GA_INLINE T load(const Operand& operand, i64 offset) {
    return from_cell<T>(
        load_as(operand.at(offset), operand.size, operand.access, operand.stored, type_id<T>));
  }

  template <int V, bool>
  static GA_INLINE void load_pack(const Operand& operand, i64 offset, i64 stride, T* raw) {
    GA_UNROLL
    for (int v = 0; v < V; ++v) raw[v] = load(operand, offset + v * stride);
  }

  static GA_INLINE T decode(const Operand&, const T& raw) { return raw; }

  static GA_INLINE void store(const Operand& operand, i64 offset, const T& value) {
    store_as(operand.at(offset), operand.size, operand.access, operand.stored, type_id<T>,
             to_cell(value));
  }

  template <int V, bool>
  static GA_INLINE void store_pack(const Operand& operand, i64 offset, i64 stride,
                                   const T* values) {
    GA_UNROLL
    for (int v = 0; v < V; ++v) store(operand, offset + v * stride, values[v]);
  }
};

}  // namespace ga
