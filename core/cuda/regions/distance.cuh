// Exact distance transforms, one axis at a time. An array is seen as (outer, length, inner).
// gpuarray/scipy/ndimage/_nearest.py packs the parameters.
#pragma once

#include "math/integers.cuh"
#include "skeletons/frame.cuh"

namespace ga::regions {

enum class Metric : u32 { euclidean, taxicab, chessboard };

// A cost is a distance, or its square if that is Euclidean. As u32 it is below 2^31, with unit
// spacing.
template <class Cost, Metric Kind>
struct Costs {
  static GA_INLINE Cost unreached() {
    if constexpr (is_same<Cost, u32>) return 1u << 31;
    else return highest<f64>();
  }

  static GA_INLINE Cost of_gap(i32 gap, f64 spacing) {
    Cost length = (Cost)(gap < 0 ? -gap : gap);
    if constexpr (is_same<Cost, f64>) length *= spacing;
    return Kind == Metric::euclidean ? length * length : length;
  }

  static GA_INLINE Cost combine(Cost a, Cost b) {
    return Kind != Metric::chessboard ? a + b : a < b ? b : a;
  }
};

// The first axis is cut into pieces of 32. This notes which elements of each are background, and
// in `reach` the last of them and the first, in forms whose running maxima along the axis give the
// nearest in earlier and in later pieces.
struct SurveyPieces {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const u8* foreground;
    u32* bits;   // (pieces, inner)
    i32* reach;  // (2, pieces, inner); the second half counts from the far end; 0 for none
    u64 length, pieces;
    Divisor<u64> inner;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index(), inner = p.inner.value;
    const u64 piece = p.inner.divide(index), line = index - piece * inner, first = piece * 32;
    if (piece >= p.pieces) return;
    const u32 present = (u32)smaller<u64>(32, p.length - first);
    const u8* elements = p.foreground + first * inner + line;
    u32 bits = 0;
    GA_UNROLL
    for (u32 k = 0; k < 32; ++k) bits |= (u32)(elements[smaller(k, present - 1) * inner] == 0) << k;
    p.bits[index] = bits &= ~0u >> (32 - present);
    p.reach[index] = bits ? first + 64 - leading_zeros(bits) : 0;
    p.reach[(2 * p.pieces - 1 - piece) * inner + line] =
        bits ? p.length - first - lowest_bit(bits) : 0;
  }
};

// The nearest background along the first axis. Of two, it is the earlier.
template <class Cost, Metric Kind>
struct NearestInPieces {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Rule = Costs<Cost, Kind>;

  struct Params {
    const u32* bits;
    const i32* reach;  // its running maxima
    Cost* costs;
    i32* nearest;  // or null
    f64 spacing;
    u64 length, pieces;
    Divisor<u64> inner;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index(), inner = p.inner.value;
    const u64 piece = p.inner.divide(index), line = index - piece * inner;
    if (piece >= p.pieces) return;
    const u32 bits = p.bits[index];
    const i32 first = (i32)piece * 32, length = (i32)p.length;
    const i32 present = smaller(32, length - first);
    i32 before = piece > 0 ? p.reach[index - inner] - 1 : -1, later = length;
    if (piece + 1 < p.pieces) later -= p.reach[(2 * p.pieces - 2 - piece) * inner + line];
    u64 place = first * inner + line;
    for (i32 k = 0; k < present; ++k, place += inner) {
      const i32 at = first + k;
      const u32 rest = bits >> k;
      if (rest & 1) before = at;
      const i32 after = rest ? at + lowest_bit(rest) : later;
      const i32 best = after < length && (before < 0 || after - at < at - before) ? after : before;
      p.costs[place] = best < 0 ? Rule::unreached() : Rule::of_gap(best - at, p.spacing);
      if (p.nearest) p.nearest[place] = best < 0 ? 0 : best;
    }
  }
};

// Takes one more axis into account: for a point of a line, the element whose cost and gap are least
// together. That element never moves back as the point moves on. So a first launch solves a few
// points of each line, and each later one solves 8 times as many, searching only between the
// answers of the two solved points around it, and only as far as a gap alone could win. It skips
// the pieces whose least cost could not.
template <class Cost, Metric Kind>
struct NearestAlong {
  static constexpr int threads = 256, fan_bits = 3, batch = 4, piece = 32;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Rule = Costs<Cost, Kind>;

  struct Params {
    const Cost* source;
    const Cost* floors;  // (outer, pieces, inner): the least of each whole piece of a line
    const i32* coarse;   // the last launch's `nearest`, or null
    i32* nearest;        // (outer, points, inner), or null; -1 in a line with no background
    Cost* costs;         // for the last launch, which solves every point and writes 0 for -1
    f64 spacing;
    u64 count, length, pieces, stride_bits, coarse_points;
    Divisor<u64> inner, points;
  };

  static GA_INLINE bool is_beaten(Cost floor, Cost gap, Cost least) {
    return floor == Rule::unreached() || Rule::combine(floor, gap) > least;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index(), inner = p.inner.value;
    if (index >= p.count) return;
    const u64 rest = p.inner.divide(index), outer = p.points.divide(rest);
    const u64 within = index - rest * inner, point = rest - outer * p.points.value;
    const i32 at = (i32)smaller(point << p.stride_bits, p.length - 1);
    i32 low = 0, high = (i32)p.length - 1;
    if (p.coarse) {
      const u64 previous = outer * p.coarse_points + (point >> fan_bits);
      const i32* solved = p.coarse + previous * inner + within;
      const i32 a = solved[0], b = solved[point % (1 << fan_bits) ? inner : 0];
      low = smaller(a, b), high = a ^ b ^ low;  // rounding and ties can cross them
    }
    const Cost* line = p.source + outer * p.length * inner + within;
    const Cost* floors = p.floors + outer * p.pieces * inner + within;
    Cost least = Rule::unreached();
    i32 best = -1;
    const auto consider = [&](i32 j, Cost cost) {
      cost = Rule::combine(cost, Rule::of_gap(j - at, p.spacing));
      if (cost < least || (cost == least && j < best)) least = cost, best = j;
    };
    if (low >= 0) {
      const i32 start = at < low ? low : smaller(at, high);
      const Cost seen[3] = {line[low * inner], line[start * inner], line[high * inner]};
      consider(low, seen[0]), consider(start, seen[1]), consider(high, seen[2]);
      GA_UNROLL
      for (i32 step = -1; step <= 1; step += 2) {
        i32 j = start + step, left = step < 0 ? j - low : high - j;
        while (left > 0) {
          const Cost gap = Rule::of_gap(j - at, p.spacing);
          if (gap > least) break;
          i32 passed = batch;
          if (left > 2 * batch && (u32)j / piece < p.pieces &&
              is_beaten(floors[(u32)j / piece * inner], gap, least)) {
            passed = step < 0 ? j % piece + 1 : piece - j % piece;
          } else {
            Cost costs[batch];
            GA_UNROLL
            for (i32 k = 0; k < batch; ++k) costs[k] = line[(j + step * smaller(k, left)) * inner];
            GA_UNROLL
            for (i32 k = 0; k < batch; ++k) consider(j + step * smaller(k, left), costs[k]);
          }
          passed = smaller(passed, left);
          j += step * passed, left -= passed;
        }
      }
    }
    if (p.costs) p.costs[index] = least;
    if (p.nearest) p.nearest[index] = p.costs && best < 0 ? 0 : best;
  }
};

}  // namespace ga::regions
