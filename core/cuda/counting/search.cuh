// Searches whose answers are stored, not counted.
#pragma once

#include "counting/locators.cuh"
#include "skeletons/frame.cuh"

namespace ga::counting {

// Appends one coordinate's bin to each point's flat cell number, which is -1 outside the grid.
struct RefineCells {
  static constexpr int threads = block_threads;
  static constexpr bool cooperative = true;
  using Shared = Edges<f64>::Shared;

  struct Params {
    Stream values;
    u64 count, share;
    const f64* edges;
    u64 bins;
    const i64* coarse;  // null for the first coordinate
    i64* cells;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Edges<f64> edges(p.edges, p.bins, thread, shared);
    thread.barrier();
    const u64 start = thread.block() * p.share, end = smaller(start + p.share, p.count);
    GA_NO_UNROLL
    for (u64 i = start + thread.index(); i < end; i += threads) {
      const i64 coarse = p.coarse ? p.coarse[i] : 0;
      const u64 bin = edges.bin_of(p.values.load<f64>(i));
      p.cells[i] = coarse < 0 || bin == no_bin ? -1 : coarse * (i64)p.bins + (i64)bin;
    }
  }
};

// For each of a line's targets, the first place where the line reaches it, or else its last place.
// Places count from the start of the first line.
struct FirstReaching {
  static constexpr int threads = block_threads;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const f64* lines;
    u64 length;
    const f64* targets;
    Divisor<u64> targets_per_line;
    u64 count;
    i64* places;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 i = (u64)thread.block() * threads + thread.index();
    if (i >= p.count) return;
    const f64 target = p.targets[i];
    u64 place = p.targets_per_line.divide(i) * p.length;
    GA_NO_UNROLL
    for (u64 left = p.length; left > 1; left -= left / 2) {
      if (p.lines[place + left / 2 - 1] < target) place += left / 2;
    }
    p.places[i] = (i64)place;
  }
};

}  // namespace ga::counting
