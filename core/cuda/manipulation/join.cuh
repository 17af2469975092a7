// Copies many arrays into one in a single launch. gpuarray/_core/join_launch.pyx plans both.
#pragma once

#include "manipulation/independent.cuh"
#include "operands/generic_ports.cuh"

namespace ga {

// The last of the first `count` entries that starts at or before `place`.
template <class Entry, int Capacity>
GA_INLINE u32 entry_at(const Entry (&entries)[Capacity], u32 count, u64 place) {
  u32 low = 0;
  GA_NO_UNROLL
  while (count > 1) {
    const u32 half = count / 2;
    if (entries[low + half].start <= place) low += half;
    count -= half;
  }
  return low;
}

// For inputs that are each one run of bytes, in the result too. A block serves one input, and
// stores 16 aligned bytes at a time however the input is aligned.
template <int Capacity, int Threads, int K>
struct JoinRuns : Independent<Threads> {
  struct Run {
    u64 start;  // its first block
    const char* source;
    char* target;
    u64 bytes;
  };

  struct Params {
    u64 count;
    Run runs[Capacity];
  };

  // Reads up to 7 bytes before `address`, and up to 7 after the 16.
  static GA_INLINE DoubleWord load_unaligned(const char* address) {
    const u32 past = (u32)(u64)address & 7, shift = 8 * past;
    const u64* words = (const u64*)(address - past);
    const u64 a = words[0], b = words[1], c = words[past ? 2 : 1];
    return {a >> shift | b << 1 << (63 - shift), b >> shift | c << 1 << (63 - shift)};
  }

  template <bool Aligned>
  static GA_INLINE void copy(const char* source, DoubleWord* target, u64 first, u64 count) {
    DoubleWord words[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const char* address = source + 16 * smaller<u64>(first + k * Threads, count - 1);
      words[k] = Aligned ? *(const DoubleWord*)address : load_unaligned(address);
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * Threads < count) target[first + k * Threads] = words[k];
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const Run run = p.runs[entry_at(p.runs, (u32)p.count, thread.block())];
    const u64 first = (thread.block() - run.start) * (Threads * K) + thread.index();
    const bool aligned = (((u64)run.source ^ (u64)run.target) & 15) == 0;
    // The ends go byte by byte. With a margin there, no unaligned load leaves the input.
    const u64 margin = aligned ? 0 : 16;
    const u64 head = smaller<u64>((-(u64)run.target & 15) + margin, run.bytes);
    const u64 count = (run.bytes - smaller<u64>(head + margin, run.bytes)) / 16;
    if (first < count) {
      if (aligned) {
        copy<true>(run.source + head, (DoubleWord*)(run.target + head), first, count);
      } else {
        copy<false>(run.source + head, (DoubleWord*)(run.target + head), first, count);
      }
    }
    static_assert(Threads >= 64, "one thread for each byte at the ends");
    if (first < run.bytes - 16 * count) {
      const u64 at = first < head ? first : first + 16 * count;
      run.target[at] = run.source[at];
    }
  }
};

// For inputs that each fill some columns of every row of the result. A thread keeps to one column,
// so it finds its input once, and stores are coalesced however narrow the inputs are.
// `Size` is that of a column, or 0 to cast elements of any type and alignment.
template <int Size, int Capacity, int Threads, int K>
struct JoinColumns : Independent<Threads> {
  struct Part {
    u64 start;  // its first column
    const char* source;
    i64 row_stride, line_stride, column_stride;
    u16 type, size, access, unused;
  };

  struct Params {
    char* target;
    i64 row_stride;
    u64 rows, band;  // a thread's K rows are `band` apart
    Divisor<u64> columns;
    Divisor<u64> line;  // each input is evenly strided within this many columns
    u64 type, size, count;
    Part parts[Capacity];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const u64 place = Independent<Threads>::template first_place<1>(thread);
    const u64 row = p.columns.divide(place), column = place - row * p.columns.value;
    if (row >= p.band) return;
    const Part part = p.parts[entry_at(p.parts, (u32)p.count, column)];
    const u64 own = column - part.start, line = p.line.divide(own);
    const char* source = part.source + (i64)line * part.line_stride +
                         (i64)(own - line * p.line.value) * part.column_stride;
    char* target = p.target + column * p.size;
    if constexpr (Size == 0) {
      GA_NO_UNROLL
      for (i64 r = row; r < (i64)p.rows; r += p.band) {
        const Cell cell = load_as(source + r * part.row_stride, part.size, (Access)part.access,
                                  part.type, (u32)p.type);
        store_cell(target + r * p.row_stride, (u32)p.size, Access::elementwise, cell);
      }
    } else {
      using Word = WordOf<Size>;
      Word words[K] = {};
      GA_UNROLL
      for (int k = 0; k < K; ++k) {
        const u64 r = row + k * p.band;
        if (r < p.rows) words[k] = *(const Word*)(source + (i64)r * part.row_stride);
      }
      GA_UNROLL
      for (int k = 0; k < K; ++k) {
        const u64 r = row + k * p.band;
        if (r < p.rows) *(Word*)(target + (i64)r * p.row_stride) = words[k];
      }
    }
  }
};

}  // namespace ga
