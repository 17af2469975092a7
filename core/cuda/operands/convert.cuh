// Loads, casts and stores elements whose types are known only at run time.
#pragma once

#include "operands/operand.cuh"

// In the order of TYPES in gpuarray/_kernels/dtypes.py.
#define GA_FOR_EACH_TYPE(X)                                                                    \
  X(0, bool) X(1, i8) X(2, i16) X(3, i32) X(4, i64) X(5, u8) X(6, u16) X(7, u32) X(8, u64)     \
  X(9, f16) X(10, bf16) X(11, f32) X(12, f64) X(13, c64) X(14, c128)

namespace ga {

template <class T> inline constexpr u32 type_id = ~0u;
#define GA_TYPE_ID(id, T) template <> inline constexpr u32 type_id<T> = id;
GA_FOR_EACH_TYPE(GA_TYPE_ID)
#undef GA_TYPE_ID

// Each type fits exactly in one of three, so a cast through it still rounds only once.
template <class T>
using Widest = choose<is_same<T, u64>, u64, choose<is_bool<T> || is_integer<T>, i64, c128>>;

template <class From>
GA_INLINE Cell cast_to_id(const From& value, u32 to) {
  switch (to) {
#define GA_CASE(id, T) case id: return to_cell(cast<T>(value));
    GA_FOR_EACH_TYPE(GA_CASE)
#undef GA_CASE
  }
  return Cell{};
}

GA_NOINLINE Cell convert(Cell cell, u32 from, u32 to) {
  switch (from) {
#define GA_CASE(id, T) case id: cell = to_cell(cast<Widest<T>>(from_cell<T>(cell))); break;
    GA_FOR_EACH_TYPE(GA_CASE)
#undef GA_CASE
  }
  if (from < type_id<u64>) return cast_to_id(from_cell<i64>(cell), to);
  if (from == type_id<u64>) return cast_to_id(from_cell<u64>(cell), to);
  return cast_to_id(from_cell<c128>(cell), to);
}

GA_NOINLINE Cell load_bytes(const char* address, u32 size) {
  Cell cell = {};
  GA_NO_UNROLL
  for (int i = size - 1; i >= 0; --i) {
    cell.high = cell.high << 8 | cell.low >> 56;
    cell.low = cell.low << 8 | (u8)address[i];
  }
  return cell;
}

GA_NOINLINE void store_bytes(char* address, u32 size, Cell cell) {
  GA_NO_UNROLL
  for (u32 i = 0; i < size; ++i) {
    address[i] = (char)cell.low;
    cell.low = cell.low >> 8 | cell.high << 56;
    cell.high >>= 8;
  }
}

GA_INLINE Cell load_cell(const char* address, u32 size, Access access) {
  if (access == Access::misaligned) return load_bytes(address, size);
  if (size == 4) return Cell{*(const u32*)address, 0};
  if (size == 8) return Cell{*(const u64*)address, 0};
  if (size == 1) return Cell{*(const u8*)address, 0};
  if (size == 2) return Cell{*(const u16*)address, 0};
  return *(const Cell*)address;
}

GA_INLINE void store_cell(char* address, u32 size, Access access, const Cell& cell) {
  if (access == Access::misaligned) {
    store_bytes(address, size, cell);
  } else if (size == 4) {
    *(u32*)address = (u32)cell.low;
  } else if (size == 8) {
    *(u64*)address = cell.low;
  } else if (size == 1) {
    *(u8*)address = (u8)cell.low;
  } else if (size == 2) {
    *(u16*)address = (u16)cell.low;
  } else {
    *(Cell*)address = cell;
  }
}

}  // namespace ga
