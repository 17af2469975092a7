// Lines cut into segments, and a pyramid of totals that makes a long segment cheap.
//
// Level 0 of the pyramid is the line. An entry of level k + 1 is the total of 128 aligned entries
// of level k, so a segment of any length is a few stretches of fewer than 256 entries. Segments may
// overlap, and the host need not know where they lie. A launch builds one level, by folding equal
// segments with the levels below it.
#pragma once

#include "operands/generic_ports.cuh"
#include "skeletons/walk.cuh"

namespace ga {

// gpuarray/_routines/ufunc_methods/segments.py has these constants too.
inline constexpr u32 radix_bits = 7;
inline constexpr u32 largest_total = 32;  // bytes
enum SegmentFlag : u32 {
  flag_segments = 1,     // a generic map is asked to fold segments instead
  flag_builds = 2,       // the totals are the next level of the pyramid
  flag_has_initial = 4,  // each total starts from `initial`
  flag_running = 8,      // each element gets the total of its line so far
};

struct Segment {
  u64 begin, end;  // empty if its start is out of range
};

// Entries `first` to `end` of one level.
struct Stretch {
  u32 level;
  u64 first, end;
};

struct SegmentParams {
  enum Slot { in_source, in_mask, in_output, in_pyramid, which_segment, slots };

  Context context;
  Operand source, mask, initial, output;
  i64 steps[which_segment];  // along a line: in bytes, but in entries for the pyramid
  const i64* starts;         // -1 if out of range; null for segments of `chunk` elements
  u64 count, chunk, length;  // the segments of a line, their length and its length
  void* pyramid;
  u64 levels;  // those above the line that are ready
  u64 tasks, lane_bits;
  Walk<Wide, slots> walk;  // over the segments of all lines

  GA_INLINE Segment segment(u64 number) const {
    if (!starts) return {number * chunk, smaller(length, (number + 1) * chunk)};
    const i64 begin = starts[number], next = number + 1 < count ? starts[number + 1] : (i64)length;
    if (begin < 0) return {0, 0};
    return {(u64)begin, (u64)(next > begin ? next : begin + 1)};
  }

  // The stretch that starts at element `at` of a segment. It moves `at` past it.
  GA_INLINE Stretch next_stretch(u64& at, u64 end) const {
    u32 level = 0;
    u64 stop = end;
    GA_NO_UNROLL
    for (; level < levels; ++level) {
      const u64 above = 1ull << (level + 1) * radix_bits;
      const u64 boundary = (at + above - 1) & ~(above - 1);
      if (boundary + above > end) break;
      if (boundary > at) {
        stop = boundary;
        break;
      }
    }
    const u32 shift = level * radix_bits;
    const Stretch stretch = {level, at >> shift, stop >> shift};
    at = stretch.end << shift;
    return stretch;
  }

  // The first entry of a level above the line. The levels of a line follow each other.
  template <class State>
  GA_INLINE State* level_of(const i64 (&line)[slots], u32 level) const {
    static_assert(sizeof(State) <= largest_total);
    u64 before = 0;
    GA_NO_UNROLL
    for (u32 k = 1; k < level; ++k) before += length >> k * radix_bits;
    return (State*)pyramid + line[in_pyramid] + before * steps[in_pyramid];
  }

  template <class State>
  GA_INLINE void build(const i64 (&line)[slots], const State& total) const {
    level_of<State>(line, (u32)levels + 1)[line[which_segment] * steps[in_pyramid]] = total;
  }
};

}  // namespace ga
