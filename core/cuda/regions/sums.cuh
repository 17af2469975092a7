// Sums over regions whose bits do not depend on the order of the atomics.
//
// A first launch finds the largest partial sum that any thread deposits in a cell. A second makes
// the same partial sums, and adds them as fixed-point numbers of two words, scaled to that peak.
#pragma once

#include "math/float_traits.cuh"
#include "regions/measure.cuh"

namespace ga::regions {

struct alignas(32) SumCell {
  u64 peak, count, high, low;

  // With no finite peak, `high` is a float. Sums of small integers, and of infinities and NaNs,
  // are the same in any order.
  static GA_INLINE bool is_scaled(u64 peak) { return peak != 0 && peak >> 52 != 0x7ff; }

  // The power of two that takes the peak to just under 2^digits.
  static GA_INLINE int scale(u64 peak, int digits) { return digits + 1022 - (int)(peak >> 52); }
};

using Double = FloatTraits<f64>;

GA_INLINE f64 times_power_of_two(f64 x, int n) {
  return x * Double::power_of_two(n / 2) * Double::power_of_two(n - n / 2);
}

enum class Term : u32 { value, squared_deviation, moment };
enum class Stage : u64 { exact, peaks, digits };

template <Term Kind>
struct Sums {
  struct State {
    f64 sum;
    u64 count;
  };
  using Cell = SumCell;

  Stage stage;
  u64 counts;  // whether to count the elements too
  u64 digits;  // the bits of a word that one deposit may fill
  const f64* means;
  Axis axis;

  template <class T>
  GA_INLINE State of(T value, u64 index, u64 region) const {
    f64 term = (f64)value;
    if constexpr (Kind == Term::squared_deviation) {
      term -= means[region];
      term *= term;
    } else if constexpr (Kind == Term::moment) {
      term *= (f64)axis.of(index);
    }
    return {term, 1};
  }

  GA_INLINE State merge(const State& a, const State& b) const {
    return {a.sum + b.sum, a.count + b.count};
  }

  GA_INLINE void deposit(Cell* cell, const State& state) const {
    if (counts) fetch_and_add(&cell->count, state.count);
    if (state.sum == 0) return;
    const u64 size = bit_cast<u64>(state.sum) << 1 >> 1;
    if (stage == Stage::peaks) return raise_if_higher(&cell->peak, size);
    const u64 peak = stage == Stage::exact ? 0 : cell->peak;
    if (!Cell::is_scaled(peak)) {
      if (peak == 0 || !Cell::is_scaled(size)) add_atomically((f64*)&cell->high, state.sum);
      return;
    }
    const f64 scaled = times_power_of_two(state.sum, Cell::scale(peak, (int)digits));
    const f64 high = rint(scaled);
    const f64 low = rint((scaled - high) * Double::power_of_two((int)digits));
    fetch_and_add(&cell->high, (u64)(i64)high);
    if (low != 0) fetch_and_add(&cell->low, (u64)(i64)low);
  }
};

struct FinishSums {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const SumCell* table;
    f64* sums;
    u64 count, digits;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index();
    if (index >= p.count) return;
    const SumCell cell = p.table[index];
    const int digits = (int)p.digits;
    f64 sum = bit_cast<f64>(cell.high);
    if (SumCell::is_scaled(cell.peak)) {
      sum = (f64)(i64)cell.high + (f64)(i64)cell.low * Double::power_of_two(-digits);
      sum = times_power_of_two(sum, -SumCell::scale(cell.peak, digits));
    }
    p.sums[index] = sum;
  }
};

}  // namespace ga::regions
