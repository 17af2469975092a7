// Finds each value's bin and adds to that bin's total, in one pass: bincount and the histograms.
#pragma once

#include "counting/block_bins.cuh"
#include "counting/locators.cuh"
#include "counting/tallies.cuh"
#include "skeletons/walk.cuh"

namespace ga::counting {

template <class Locator, class Tally>
struct Count {
  static constexpr int threads = block_threads;
  static constexpr bool cooperative = true;
  using Amount = typename Tally::Amount;

  struct Params {
    Stream values;
    u64 count;
    u64 share;  // the values for each block: whole tiles
    typename Locator::Argument argument;
    u64* totals;  // zeros at the start
    u64 bins;
    Tally tally;
  };

  struct Shared {
    typename BlockBins<Tally>::Shared bins;
    typename Locator::Shared locator;
  };

  // A thread's latest values that share a bin. They cost one atomic together.
  struct Run {
    u64 bin = no_bin;
    Amount total = 0;

    GA_INLINE void extend(const BlockBins<Tally>& bins, u64 next, Amount amount) {
      if (next != bin) {
        bins.add(bin, total);
        bin = next;
        total = amount;
      } else {
        total = bins.tally.add(total, amount);
      }
    }
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Tally tally = p.tally;
    const BlockBins<Tally> bins(tally, shared.bins, p.totals, p.bins, thread.index());
    Locator locator(p.argument, p.bins, thread, shared.locator);
    thread.barrier();

    Run run;
    u64 start = thread.block() * p.share;
    const u64 end = smaller(start + p.share, p.count);
    const bool tiled = Locator::Reader::accepts(p.values) && tally.reads_tiles();
    GA_NO_UNROLL
    for (; tiled && start + tile <= end; start += tile) {
      typename Locator::Value values[items] = {};
      Amount amounts[items] = {};
      const u64 first = start + first_item(thread.index());
      Locator::Reader::read(p.values, first, values);
      tally.read_tile(first, amounts);
      GA_UNROLL
      for (int k = 0; k < items; ++k) run.extend(bins, locator.bin_of(values[k]), amounts[k]);
    }
    // What is left of the last tile, or everything if the types or the layouts are rare.
    GA_NO_UNROLL
    for (u64 i = start + thread.index(); i < end; i += threads) {
      const u64 bin = locator.bin_of(p.values.template load<typename Locator::Value>(i));
      run.extend(bins, bin, tally.load(i));
    }
    bins.add(run.bin, run.total);

    thread.barrier();
    bins.deliver();
    locator.finish(p.argument, thread, shared.locator);
  }
};

}  // namespace ga::counting
