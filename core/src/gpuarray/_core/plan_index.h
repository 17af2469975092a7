// Plans a walk through what indices select, for the kernels of core/cuda/indexing.
#pragma once

#include "arguments.h"

namespace plan {

// These mirror core/cuda/indexing/indices.cuh.
enum { listed_slot, indexed_slot, first_index_slot, index_capacity = 2 };
constexpr int index_slots = first_index_slot + index_capacity;

struct IndexArray {
  const char* address;
  int64_t extent, step;
  uint8_t type, axis, mode;
};

struct Indices {
  IndexArray arrays[index_capacity];
  void* fault;
  uint32_t code, count;
};

struct IndexPlan {
  Layout layout;
  Indices indices = {};
  char* listed = nullptr;
  char* indexed = nullptr;
  uint64_t scalar[2] = {};
  int word = 0;  // the bytes that move at once
  bool wide = false;

  // Writes neighbours together, in the widest words that alignment allows. False if the axis that
  // runs through one element is one too many.
  bool choose(int item_size, bool scatter) {
    for (int d = 0; d < layout.rank; ++d) {
      Axis& axis = layout.axes[d];
      axis.strides[index_slots] = scatter ? indexed_stride(axis) : axis.strides[listed_slot];
    }
    layout.sort_by(index_slots);
    layout.merge(index_slots);
    Axis& fastest = layout.axes[0];
    const bool is_row = fastest.extent == 1 || runs_evenly(fastest, item_size);
    const int64_t row_bytes = is_row ? fastest.extent * item_size : item_size;
    uint64_t bits = 16 | row_bytes | (uint64_t)listed | (uint64_t)indexed |
                    layout.stride_bits(listed_slot, is_row) |
                    layout.stride_bits(indexed_slot, is_row);
    for (uint32_t n = 0; n < indices.count; ++n) {
      if (indices.arrays[n].extent > 1) bits |= indices.arrays[n].step;
    }
    word = bits & -bits;
    const Axis row = {row_bytes / word, {word, word}};
    if (row.extent == 1 && is_row && layout.rank > 1) {
      std::copy(layout.axes + 1, layout.axes + layout.rank, layout.axes);
      --layout.rank;
    } else if (is_row) {
      fastest = row;
    } else if (row.extent > 1) {
      if (layout.rank == max_rank) return false;
      std::copy_backward(layout.axes, layout.axes + layout.rank, layout.axes + layout.rank + 1);
      ++layout.rank;
      fastest = row;
    }
    wide = !layout.narrow(index_slots);
    return true;
  }

  // NumPy lays out `a[:, index]` by columns, and a gather in that order would fetch each sector of
  // `a` once for every element that it holds. So a large one finishes a band of rows at a time,
  // while they are in the cache. If this returns true, `rest` has the rows that fill no band.
  bool divide_into_bands(IndexPlan& rest) {
    constexpr int64_t band = 32, sector = 32, large = 1 << 18;
    const Axis down = layout.axes[0];
    const uint64_t stride = std::llabs(down.strides[indexed_slot]);
    if (layout.rank < 2 || layout.rank >= narrow_rank || layout.size() < large) return false;
    if (down.extent < 2 * band || stride < sector || is_indexed(down)) return false;
    if (!is_indexed(layout.axes[1]) || indexed_stride(layout.axes[1]) >= stride) return false;
    const int64_t bands = down.extent / band;
    rest = *this;
    rest.layout.axes[0].extent = down.extent % band;
    rest.listed += bands * band * down.strides[listed_slot];
    rest.indexed += bands * band * down.strides[indexed_slot];
    layout.axes[0].extent = band;
    Axis* across = layout.add(bands);
    for (int slot : {listed_slot, indexed_slot}) across->strides[slot] = band * down.strides[slot];
    wide = !layout.narrow(index_slots);
    return true;
  }

  void pack_move(Arguments& arguments) const {
    arguments.put(listed);
    arguments.put(indexed);
    arguments.put(scalar);
    arguments.put(layout.size());
    arguments.put<int64_t>(word);
    pack_walk(arguments, wide);
  }

  // How the Params of each kernel end.
  void pack_walk(Arguments& arguments, bool as_wide) const {
    arguments.put(indices);
    arguments.put_walk(layout, Slots::first(index_slots), as_wide);
  }

 private:
  // Along an axis that an index runs through, its step is the best guess.
  uint64_t indexed_stride(const Axis& axis) const {
    uint64_t stride = std::llabs(axis.strides[indexed_slot]);
    for (uint32_t n = 0; n < indices.count; ++n) {
      if (axis.strides[first_index_slot + n]) stride += std::llabs(indices.arrays[n].step);
    }
    return stride;
  }

  static bool is_indexed(const Axis& axis) {
    return axis.strides[first_index_slot] != 0 || axis.strides[first_index_slot + 1] != 0;
  }

  static bool runs_evenly(const Axis& axis, int item_size) {
    return axis.strides[listed_slot] == item_size && axis.strides[indexed_slot] == item_size &&
           !is_indexed(axis);
  }
};

}  // namespace plan
