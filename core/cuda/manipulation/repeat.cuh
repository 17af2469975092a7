// Repeats each slice its own number of times. Every place in the result searches the running
// totals of the counts for its owner, so the work is even however uneven the counts are.
#pragma once

#include "manipulation/independent.cuh"

namespace ga {

// Narrows each range [low, low + span] to the first slice whose total exceeds its place. The K
// searches go in step, so that their loads overlap.
template <int K>
GA_INLINE void find_owners(const i64* totals, const i64 (&places)[K], i64 (&low)[K],
                           i64 (&span)[K]) {
  for (bool open = true; open;) {
    open = false;
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const i64 half = span[k] >> 1;
      const bool later = totals[low[k] + half] <= places[k];
      low[k] += later ? half + 1 : 0;
      span[k] = later ? span[k] - half - 1 : half;
      open |= span[k] > 0;
    }
  }
}

// The owner of one place in every 2^shift, and of the last, which shortens the other searches.
template <int Threads>
struct RepeatMarks : Independent<Threads> {
  struct Params {
    const i64* totals;
    i64* marks;
    i64 count, shift, slices, length;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const i64 mark = Independent<Threads>::template first_place<1>(thread);
    if (mark >= p.count) return;
    const i64 place[1] = {smaller<i64>(mark << p.shift, p.length - 1)};
    i64 low[1] = {0}, span[1] = {p.slices - 1};
    find_owners(p.totals, place, low, span);
    p.marks[mark] = low[0];
  }
};

template <int Size, int Threads, int K>
struct Repeat : Independent<Threads> {
  using Word = WordOf<Size>;

  struct Params {
    const char* source;
    Word* target;
    const i64* totals;
    const i64* marks;  // null if there are few slices
    u64 count;
    i64 shift, slices, slice_stride;
    Walk<Wide, 2> walk;  // the offset within a slice, and the place along the repeated axis
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const u64 first = Independent<Threads>::template first_place<K>(thread);
    if (first >= p.count) return;
    u64 indices[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) indices[k] = smaller<u64>(first + k * Threads, p.count - 1);
    i64 offsets[K][2] = {}, places[K], owners[K], span[K];
    p.walk.advance(indices, offsets);
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      places[k] = offsets[k][1];
      const i64 mark = places[k] >> p.shift;
      owners[k] = p.marks ? p.marks[mark] : 0;
      span[k] = (p.marks ? p.marks[mark + 1] : p.slices - 1) - owners[k];
    }
    find_owners(p.totals, places, owners, span);
    Word words[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      words[k] = *(const Word*)(p.source + offsets[k][0] + owners[k] * p.slice_stride);
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * Threads < p.count) p.target[first + k * Threads] = words[k];
    }
  }
};

}  // namespace ga
