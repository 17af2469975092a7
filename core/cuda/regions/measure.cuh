// Folds the elements of each labelled region into its cell of a table.
//
// A thread merges neighbours of one region in registers, and goes on merging into the region that
// it meets most, so that a huge region is not one address for which the whole device queues. The
// rest goes to the table by atomics whose order does not matter. A small table has several copies.
// What a thread merges follows from the data alone, so the results are the same on every run.
// gpuarray/scipy/ndimage/_tallies.py packs the parameters.
#pragma once

#include "math/integers.cuh"
#include "operands/pack.cuh"
#include "skeletons/frame.cuh"
#include "skeletons/group.cuh"

namespace ga::regions {

// The coordinate along one axis of the element at a flat index.
struct Axis {
  Divisor<u64> inner, extent;

  GA_INLINE u64 of(u64 index) const {
    const u64 rest = inner.divide(index);
    return rest - extent.divide(rest) * extent.value;
  }
};

// A `Measure` has a `State` that `of` makes from an element, `merge` combines and `deposit` puts in
// a `Cell`. A cell of zeros is empty. The arrays are aligned to 16 bytes.
template <class Label, class Value, class Measure>
struct MeasureRegions {
  static constexpr int threads = 256, items = 8, turns = 8, most_votes = 16;
  static constexpr bool cooperative = true;
  static constexpr u64 none = ~0ull;
  using Shared = NoSharedMemory;
  using State = typename Measure::State;

  struct Params {
    const Label* labels;
    const Value* values;  // or null
    typename Measure::Cell* table;
    u64 count, first_label, regions, copies;
    Measure measure;
  };

  template <class T>
  static GA_INLINE void load(const T* array, u64 first, u64 count, T (&elements)[items]) {
    if (first + items <= count) return Pack<T, items>::load((const char*)(array + first), elements);
    GA_UNROLL
    for (int k = 0; k < items; ++k) elements[k] = array[smaller(first + k, count - 1)];
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Measure& measure = p.measure;
    auto* const table = p.table + thread.block() % (u32)p.copies * p.regions;
    u64 favourite = none;
    State kept = {};
    int votes = 0;
    GA_NO_UNROLL
    for (u32 turn = 0; turn < turns; ++turn) {
      const u64 first = (((u64)thread.block() * turns + turn) * threads + thread.index()) * items;
      if (first >= p.count) break;
      Label labels[items];
      Value values[items] = {};
      load(p.labels, first, p.count, labels);
      if (p.values) load(p.values, first, p.count, values);
      const u32 present = (u32)smaller<u64>(items, p.count - first);
      State state = {};
      GA_UNROLL
      for (u32 k = 0; k < items; ++k) {
        u64 region = (u64)labels[k] - p.first_label;
        if (k >= present || region >= p.regions) continue;
        state = measure.merge(state, measure.of(values[k], first + k, region));
        if (k + 1 < present && labels[(k + 1) % items] == labels[k]) continue;
        if (region == favourite) {
          kept = measure.merge(kept, state);
          votes = smaller<int>(votes + 4, most_votes);
        } else {
          if (--votes < 0) {
            const State displaced = kept;
            const u64 owner = favourite;
            kept = state, favourite = region, votes = 0;
            state = displaced, region = owner;
          }
          if (region != none) measure.deposit(table + region, state);
        }
        state = {};
      }
    }
    // The lanes that share a favourite with the first that has one make a single deposit.
    const u32 voters = thread.ballot(favourite != none), t = thread.index();
    const u64 shared = shuffle_in_team(thread, favourite, lowest_bit(voters));
    if (favourite != shared) {
      if (favourite != none) measure.deposit(table + favourite, kept);
      kept = {};
    }
    kept = merge_lanes(measure, thread, kept, team_size, (State*)nullptr);
    if (t % team_size == 0 && voters) measure.deposit(table + shared, kept);
  }
};

// A read is far cheaper than an atomic that others queue for, and a stale one is only too low.
GA_INLINE void raise_if_higher(u64* address, u64 word) {
  if (word != 0 && word > *address) raise_to(address, word);
}

// Two words that only grow.
struct Highest {
  struct State {
    u64 words[2];
  };
  using Cell = State;

  GA_INLINE State merge(State a, const State& b) const {
    GA_UNROLL
    for (int n = 0; n < 2; ++n) a.words[n] = a.words[n] < b.words[n] ? b.words[n] : a.words[n];
    return a;
  }

  GA_INLINE void deposit(Cell* cell, const State& state) const {
    GA_UNROLL
    for (int n = 0; n < 2; ++n) {
      raise_if_higher(cell->words + n, state.words[n]);
    }
  }
};

// A word that is ordered as the value is, with NaN last.
template <class T>
GA_INLINE u64 order_key(T value) {
  constexpr u64 sign = 1ull << 63;
  if constexpr (is_float<T>) {
    const u64 bits = bit_cast<u64>((f64)value + 0.0);  // the sum turns -0 into 0
    return value != value ? ~0ull : bits & sign ? ~bits : bits | sign;
  } else {
    return is_signed<T> ? (u64)value ^ sign : (u64)value;
  }
}

// The complement of the least key, and the greatest key.
struct Extremes : Highest {
  template <class T>
  GA_INLINE State of(T value, u64, u64) const {
    return {{~order_key(value), order_key(value)}};
  }
};

// The complement of the first index of the least value, and the last index of the greatest.
struct Positions : Highest {
  const State* extremes;

  template <class T>
  GA_INLINE State of(T value, u64 index, u64 region) const {
    const u64 key = order_key(value);
    const State sought = extremes[region];
    return {{~key == sought.words[0] ? ~index : 0, key == sought.words[1] ? index : 0}};
  }
};

// The complement of the least coordinate, and one more than the greatest.
struct Bounds : Highest {
  Axis axis;

  template <class T>
  GA_INLINE State of(T, u64 index, u64) const {
    const u64 at = axis.of(index);
    return {{~at, at + 1}};
  }
};

}  // namespace ga::regions
