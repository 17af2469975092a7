// Turns the values of index arrays into byte offsets, and records those that are out of range.
// gpuarray/_core/plan_index.h lays out the same bytes.
#pragma once

#include "operands/convert.cuh"
#include "skeletons/frame.cuh"

namespace ga {

// A stream's fault record in full. gpuarray/_runtime/faults.py reads it.
//
// Some buses carry no atomics to the host, so the details need none: within one launch an axis has
// one size, and any index stored for it is out of range. Later launches find the code set.
struct IndexFault {
  u32 code, unused;  // the axis is in the top byte of `code`
  struct {
    u64 index, size;
  } by_axis[Wide::max_rank];

  GA_INLINE void raise(u32 fault, u32 axis, i64 index, i64 size) {
    if ((u32)load_relaxed((const u64*)this) != 0) return;
    store_relaxed(&by_axis[axis].index, index);
    store_relaxed(&by_axis[axis].size, size);
    store_if_zero(&code, fault | axis << 24);
  }
};

// What becomes of an index outside [0, extent).
enum class IndexMode : u8 {
  raise,   // a fault, unless it counts from the end
  wrap,
  clip,
  strict,  // a fault
  skip,    // nothing: an earlier kernel has dealt with it
};

// The position that such an index stands for, or -1.
GA_NOINLINE i64 settle_index(i64 index, i64 extent, IndexMode mode, u32 axis, IndexFault* fault,
                             u32 code) {
  if (mode == IndexMode::clip) return index < 0 ? 0 : extent - 1;
  if (mode == IndexMode::wrap) {
    const i64 rest = index % extent;
    return rest < 0 ? rest + extent : rest;
  }
  if (mode != IndexMode::skip) fault->raise(code, axis, index, extent);
  return -1;
}

// The operands of a walk through a selection. The index arrays follow these two.
enum { listed_slot, indexed_slot, first_index_slot };

struct IndexArray {
  const char* address;
  i64 extent, step;  // of the axis that it indexes
  u8 type, axis;
  IndexMode mode;

  template <class T, int K, int N>
  GA_INLINE void load_as(const i64 (&offsets)[K][N], i64 (&values)[K]) const {
    GA_UNROLL
    for (int k = 0; k < K; ++k) values[k] = *(const T*)(address + offsets[k][first_index_slot]);
  }

  // The choice of type is outside the loop, so that the K loads are in flight together.
  template <int K, int N>
  GA_INLINE void load(const i64 (&offsets)[K][N], i64 (&values)[K]) const {
    if (type == type_id<i64> || type == type_id<u64>) return load_as<i64>(offsets, values);
    if (type == type_id<i32> || type == type_id<u32>) {
      load_as<u32>(offsets, values);
    } else if (type == type_id<i16> || type == type_id<u16>) {
      load_as<u16>(offsets, values);
    } else {
      load_as<u8>(offsets, values);
    }
    const i64 sign = type == type_id<i32>   ? 1ll << 31
                     : type == type_id<i16> ? 1 << 15
                     : type == type_id<i8>  ? 1 << 7
                                            : 0;
    GA_UNROLL
    for (int k = 0; k < K; ++k) values[k] = (values[k] ^ sign) - sign;
  }
};

struct Indices {
  static constexpr int capacity = 2;
  static constexpr int slots = first_index_slot + capacity;

  IndexArray arrays[capacity];
  IndexFault* fault;
  u32 code, count;

  // Adds what the indices select to the offsets of the indexed array, or clears `valid`.
  template <int K>
  GA_INLINE void apply(i64 (&offsets)[K][slots], bool (&valid)[K]) const {
    GA_NO_UNROLL
    for (u32 n = 0; n < count; ++n) {
      const IndexArray& array = arrays[n];
      const i64 from_end = array.mode <= IndexMode::wrap ? array.extent : 0;
      i64 values[K];
      array.load(offsets, values);
      GA_UNROLL
      for (int k = 0; k < K; ++k) {
        i64 position = values[k] + (values[k] < 0 ? from_end : 0);
        if ((u64)position >= (u64)array.extent) {
          position = settle_index(values[k], array.extent, array.mode, array.axis, fault, code);
          valid[k] &= position >= 0;
        }
        offsets[k][indexed_slot] += position * array.step;
        offsets[k][first_index_slot] = offsets[k][first_index_slot + 1];  // for the next turn
      }
    }
  }
};

}  // namespace ga
