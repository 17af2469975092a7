// Follows a view of a dense array back to that array's own axes. Axes go from the fastest to the
// slowest, none has extent 1, and strides count elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace fusion {

constexpr int max_rank = 6;

// The element at a place `i` is `offset + sum(strides * i)`.
struct View {
  int64_t offset;
  int64_t strides[max_rank];
};

// The places with `low <= i < low + size`.
struct Box {
  int rank;
  int64_t low[max_rank], size[max_rank];

  int64_t count() const {
    int64_t product = 1;
    for (int d = 0; d < rank; ++d) product *= size[d];
    return product;
  }

  bool contains(const Box& other) const {
    for (int d = 0; d < rank; ++d) {
      if (other.low[d] < low[d] || other.low[d] + other.size[d] > low[d] + size[d]) return false;
    }
    return true;
  }

  int64_t first(const View& view) const {
    int64_t element = view.offset;
    for (int d = 0; d < rank; ++d) element += view.strides[d] * low[d];
    return element;
  }

  // How many elements a view has here, not counting those that broadcasting repeats.
  int64_t distinct(const View& view) const {
    int64_t product = 1;
    for (int d = 0; d < rank; ++d) product *= view.strides[d] ? size[d] : 1;
    return product;
  }

  bool agree(const View& a, const View& b) const {
    for (int d = 0; d < rank; ++d) {
      if (size[d] > 1 && a.strides[d] != b.strides[d]) return false;
    }
    return first(a) == first(b);
  }
};

inline View dense_view(int rank, const int64_t* extents) {
  View view = {};
  for (int64_t d = 0, stride = 1; d < rank; stride *= extents[d++]) view.strides[d] = stride;
  return view;
}

// Where the places of a box lie in an array: at `start`, plus `step` along `axis` for each move.
struct Mapping {
  int64_t start[max_rank];  // by the array's axes
  int axis[max_rank];       // by the box's; -1 if a move along it changes nothing
  int64_t step[max_rank];

  // False if a line of the view leaves its line of the array, as after `ravel`.
  bool find(const View& view, const Box& box, int rank, const int64_t* extents) {
    const View dense = dense_view(rank, extents);
    int64_t least[max_rank], most[max_rank], rest = box.first(view);
    for (int d = rank - 1; d >= 0; --d) {
      least[d] = most[d] = start[d] = rest < dense.strides[d] ? 0 : rest / dense.strides[d];
      rest -= start[d] * dense.strides[d];
    }
    for (int k = 0; k < box.rank; ++k) {
      const int64_t stride = view.strides[k];
      axis[k] = -1;
      if (stride == 0 || box.size[k] == 1) continue;
      if (rank == 0) return false;
      int d = rank - 1;
      while (dense.strides[d] > std::llabs(stride)) --d;
      step[k] = stride == dense.strides[d] ? 1 : stride / dense.strides[d];
      if (step[k] * dense.strides[d] != stride) return false;
      axis[k] = d;
      (step[k] > 0 ? most[d] : least[d]) += step[k] * (box.size[k] - 1);
      if (least[d] < 0 || most[d] >= extents[d]) return false;
    }
    return true;
  }

  // `inner` counts its places from the corner of `region`, a box of the array.
  View compose(const Box& box, const Box& region, const View& inner) const {
    View view = {inner.offset, {}};
    for (int d = 0; d < region.rank; ++d) {
      view.offset += (start[d] - region.low[d]) * inner.strides[d];
    }
    for (int k = 0; k < box.rank; ++k) {
      if (axis[k] < 0) continue;
      view.strides[k] = step[k] * inner.strides[axis[k]];
      view.offset -= view.strides[k] * box.low[k];
    }
    return view;
  }

  // Narrows `box` to the places that lie in `region`. False if those do not form a box.
  bool restrict(Box& box, const Box& region, const int64_t* extents) const {
    bool is_empty = false;
    for (int d = 0; d < region.rank; ++d) {
      if (region.size[d] == extents[d]) continue;
      const int64_t from = region.low[d] - start[d], to = from + region.size[d];
      int movers = 0;
      for (int k = 0; k < box.rank; ++k) {
        if (axis[k] != d) continue;
        if (movers++ || step[k] != 1) return false;
        const int64_t skipped = std::max<int64_t>(from, 0);
        box.size[k] = std::max<int64_t>(std::min(to, box.size[k]) - skipped, 0);
        box.low[k] += skipped;
      }
      is_empty |= movers == 0 && (from > 0 || to <= 0);
    }
    if (is_empty) box = {1, {0}, {0}};
    return true;
  }
};

}  // namespace fusion
