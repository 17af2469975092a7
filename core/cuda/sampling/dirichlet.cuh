// Dirichlet draws whose concentrations are so small that a whole row of gammas could underflow.
#pragma once

#include "manipulation/independent.cuh"
#include "random/shared_math.cuh"

namespace ga::sampling {

using namespace random;

// Gamma(a) is Gamma(a + 1) exp(-E / a) for an exponential E. Given the first factor, this applies
// the second, divided by the largest in its row. A thread has a row.
struct LowerShapes : Independent<256> {
  struct Params {
    Position start;
    const bool* is_needed;
    const f64* alpha;
    const f64* total;
    f64* gammas;
    u64 rows, columns;
  };

  // E / a, times the total so that it cannot overflow for every column.
  static GA_INLINE f64 decay(const Params& p, u64 row, u64 column) {
    const u64 word = block_at(p.start.plus(row * p.columns + column)).half(0);
    return exponential(word) * (*p.total / fabs(p.alpha[column]));
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 row = first_place<1>(thread);
    if (row >= p.rows || !*p.is_needed) return;
    f64 least = 0x1p1023;
    GA_NO_UNROLL
    for (u64 j = 0; j < p.columns; ++j) least = smaller(decay(p, row, j), least);
    GA_NO_UNROLL
    for (u64 j = 0; j < p.columns; ++j) {
      const f64 factor = p.alpha[j] > 0 ? random::exp((least - decay(p, row, j)) / *p.total) : 0;
      p.gammas[row * p.columns + j] *= factor;
    }
  }
};

}  // namespace ga::sampling
