// Draws by weight. The weights are integers, whose running totals are exact. A parallel scan of
// floats can step down, and can step up at an item of weight zero, which would then be drawn.
#pragma once

#include "fault.cuh"
#include "manipulation/independent.cuh"
#include "random/philox.cuh"

namespace ga::sampling {

using namespace random;

// Checks probabilities, and turns them into multiples of 2^-62.
struct Weigh : Independent<256> {
  struct Params {
    const f64* probabilities;
    const f64* sum;
    u64* weights;
    u64 count;
    f64 tolerance;
    Fault* fault;
    u64 fault_code;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = first_place<1>(thread);
    if (index >= p.count) return;
    const f64 x = p.probabilities[index], excess = *p.sum - 1;
    const bool is_valid = x >= 0 && x < 2 && excess <= p.tolerance && -excess <= p.tolerance;
    // The sum alone would have every thread write to host memory.
    if (!is_valid && (index == 0 || x < 0)) p.fault->raise((FaultCode)p.fault_code);
    p.weights[index] = is_valid ? (u64)(x * 0x1p62 + 0.5) : 0;
  }
};

// The first item whose running total passes a uniform integer below the last total.
struct Pick : Independent<256> {
  struct Params {
    Position start;
    const u64* totals;
    u64 length;
    i64* output;
    u64 count;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = first_place<1>(thread);
    if (index >= p.count) return;
    // Without rejection, an item's chance is off by less than 2^-64.
    const u64 word = block_at(p.start.plus(index)).half(0);
    const u64 target = multiply_high(word, p.totals[p.length - 1]);
    u64 first = 0;
    GA_NO_UNROLL
    for (u64 left = p.length; left > 1; left -= left / 2) {
      if (p.totals[first + left / 2 - 1] <= target) first += left / 2;
    }
    p.output[index] = (i64)first;
  }
};

}  // namespace ga::sampling
