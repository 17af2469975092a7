// Binary search in a sorted vector. The first steps use a tree of its elements in shared memory.
#pragma once

#include "ordering/key_order.cuh"
#include "skeletons/walk.cuh"

namespace ga {

template <class Part>
struct RealKey {
  static constexpr int parts = 1;
  Part key;

  static GA_INLINE RealKey of(const KeyOrder& order, const Part* element) {
    return {order.key(element[0])};
  }
  GA_INLINE bool operator<(const RealKey& other) const { return key < other.key; }
};

// Numbers with no NaN, then those with one in the imaginary part, the real part, and both.
template <class Part>
struct ComplexKey {
  static constexpr int parts = 2;
  Part re, im;

  static GA_INLINE ComplexKey of(const KeyOrder& order, const Part* element) {
    return {order.key(element[0]), order.key(element[1])};
  }
  GA_INLINE int group() const { return 2 * (re == ~(Part)0) + (im == ~(Part)0); }
  GA_INLINE bool operator<(const ComplexKey& other) const {
    if (group() != other.group()) return group() < other.group();
    return re != other.re ? re < other.re : im < other.im;
  }
};

template <class Part, class Key>
struct SearchSorted {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr u32 most_levels = 10;

  struct Params {
    KeyOrder order;
    const char* sorted;
    i64 stride;
    u64 length;
    u64 levels, step;  // the tree holds the last of every `step` elements
    const Part* values;
    i64* places;
    u64 count, chunk, after_equals;
  };

  // Node k has children 2k and 2k + 1. In sorted order, a level's nodes would share a bank.
  struct Shared {
    Key tree[1 << most_levels];
  };

  static GA_INLINE Key element(const Params& p, u64 position) {
    return Key::of(p.order, (const Part*)(p.sorted + (i64)position * p.stride));
  }

  static GA_INLINE bool goes_after(const Params& p, const Key& value, const Key& there) {
    return p.after_equals ? !(value < there) : there < value;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), levels = (u32)p.levels, leaves = 1u << levels;
    GA_NO_UNROLL
    for (u32 node = t + 1; node < leaves; node += threads) {
      const u32 below = levels - (64 - leading_zeros(node));
      const u64 position = (((2 * node + 1) << below) - leaves) * p.step - 1;
      // Past the end the last element stands in, and the result is cut to the length.
      shared.tree[node] = element(p, smaller(position, p.length - 1));
    }
    thread.barrier();
    const u64 first = thread.block() * p.chunk, end = smaller(first + p.chunk, p.count);
    GA_NO_UNROLL
    for (u64 i = first + t; i < end; i += threads) {
      const Key value = Key::of(p.order, p.values + i * Key::parts);
      u32 node = 1;
      while (node < leaves) node = 2 * node + goes_after(p, value, shared.tree[node]);
      u64 low = smaller((node - leaves) * p.step, p.length);
      u64 high = smaller(low + p.step - 1, p.length);
      while (low < high) {
        const u64 middle = (low + high) / 2;
        if (goes_after(p, value, element(p, middle))) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      p.places[i] = (i64)low;
    }
  }
};

}  // namespace ga
