// An operand as the host describes it. gpuarray/_core/arguments.h lays out the same bytes.
#pragma once

#include "fault.cuh"
#include "types.cuh"

namespace ga {

// Room for one element of any type.
struct Cell {
  u64 low, high;
};

enum class Access : u8 {
  elementwise,  // one load or store for each element
  packed,       // neighbours along the fast axis are adjacent and aligned
  repeated,     // one element serves the whole fast axis
  transposed,   // read along the tile's other axis
  misaligned,   // byte by byte; only generic kernels meet this
  immediate,    // a scalar, held in the operand itself
  absent,       // a port of a generic kernel that this call does not use
};

struct Operand {
  Cell value;  // the address of the first element, or the scalar
  Access access;
  u8 stored, computed;  // type ids, which only generic kernels read
  u8 size;

  GA_INLINE char* at(i64 offset) const { return (char*)value.low + offset; }
};

// What an expression or a reducer may need besides its operands.
struct Context {
  Fault* fault;
  u32 operation;  // which one a generic kernel runs
  u32 flags;
};

template <int Size> struct UnsignedOf;
template <> struct UnsignedOf<1> { using type = u8; };
template <> struct UnsignedOf<2> { using type = u16; };
template <> struct UnsignedOf<4> { using type = u32; };
template <> struct UnsignedOf<8> { using type = u64; };

template <class T>
GA_INLINE T from_cell(const Cell& cell) {
  if constexpr (is_bool<T>) {
    return (u8)cell.low != 0;
  } else if constexpr (sizeof(T) == sizeof(Cell)) {
    return bit_cast<T>(cell);
  } else {
    return bit_cast<T>((typename UnsignedOf<sizeof(T)>::type)cell.low);
  }
}

template <class T>
GA_INLINE Cell to_cell(const T& value) {
  if constexpr (sizeof(T) == sizeof(Cell)) {
    return bit_cast<Cell>(value);
  } else {
    return Cell{bit_cast<typename UnsignedOf<sizeof(T)>::type>(value), 0};
  }
}

}  // namespace ga
