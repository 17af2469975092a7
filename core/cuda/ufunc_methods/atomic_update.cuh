// Updates elements at positions that may repeat, with operations for which the order is free.
#pragma once

#include "operands/generic_ports.cuh"
#include "reducers/fold.cuh"
#include "skeletons/frame.cuh"

namespace ga {

inline constexpr u32 flag_negates = 1;  // Context::flags: a sum subtracts

// T holds every value of the target's type. A sum needs a target of 4 or 8 bytes, and of type T
// itself if that is a float. The target is aligned.
template <class T>
struct AtomicUpdate {
  static constexpr int threads = 256, U = 4;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Context context;
    Operand target, values;
    const i64* positions;  // in C order; a negative one is skipped
    u64 count;
    u64 copy_mask, copy_step;  // blocks take turns at copies of the target, this many bytes apart
    Walk<Wide, 1> targets, sources;
  };

  static GA_INLINE T combine(u32 mode, T held, T value) {
    if constexpr (is_float<T>) {
      // A tie of zeros must not go to whichever comes last.
      if (mode != mode_add && held == 0 && value == 0) {
        const bool largest = mode == mode_maximum || mode == mode_fmax;
        return largest ? held + value : -(-held - value);
      }
    }
    return Fold<T, any_mode>{mode}.merge(held, value);
  }

  // Swaps the element, or the aligned four bytes that hold a smaller one. Most updates of an
  // extreme or of bits change nothing, and end at the first read.
  static GA_NOINLINE void swap_in(char* address, u32 size, u32 stored, u32 mode, T value) {
    const u64 word = (u64)address & ~3ull;
    const u32 shift = 8 * ((u64)address & 3);
    const u64 field = ~0ull >> (64 - 8 * size);
    u64 seen = size == 8 ? load_relaxed((u64*)word) : load_relaxed((u32*)word), expected;
    do {
      expected = seen;
      const u64 held = seen >> shift & field;
      Cell cell = {held, 0};
      if (stored != type_id<T>) cell = convert(cell, stored, type_id<T>);
      cell = to_cell(combine(mode, from_cell<T>(cell), value));
      if (stored != type_id<T>) cell = convert(cell, type_id<T>, stored);
      if (cell.low == held) return;
      const u64 changed = expected ^ (held ^ cell.low) << shift;
      seen = size == 8 ? compare_and_swap((u64*)word, expected, changed)
                       : compare_and_swap((u32*)word, (u32)expected, (u32)changed);
    } while (seen != expected);
  }

  static GA_INLINE void update(const Params& p, char* address, T value) {
    if (p.context.operation == mode_add) {
      if (p.context.flags & flag_negates) value = op::negative(value);
      if constexpr (is_integer<T>) {
        if (p.target.size == 4) {
          fetch_and_add((u32*)address, (u32)value);
        } else {
          fetch_and_add((u64*)address, (u64)value);
        }
        return;
      } else if (is_same<T, f64> || !(fabs(value) < (T)1e-30)) {
        // The f32 atomic flushes subnormals, but beside such a term none can count or arise.
        add_atomically((T*)address, value);
        return;
      }
    }
    swap_in(address, p.target.size, p.target.stored, p.context.operation, value);
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * (threads * U) + thread.index();
    if (first >= p.count) return;
    u64 indices[U], positions[U];
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      indices[u] = smaller<u64>(first + u * threads, p.count - 1);
      positions[u] = p.positions[indices[u]];
    }
    i64 sources[U][1] = {}, targets[U][1] = {};
    p.sources.advance(indices, sources);
    T values[U];
    const bool direct = p.values.stored == type_id<T> && p.values.access != Access::misaligned;
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      values[u] = direct ? TypedPort<0, T, T>::load(p.values, sources[u][0])
                         : ConvertingPort<0, T>::load(p.values, sources[u][0]);
    }
    bool wanted[U];
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      wanted[u] = first + u * threads < p.count && (i64)positions[u] >= 0;
      if (!wanted[u]) positions[u] = 0;
    }
    p.targets.advance(positions, targets);
    const i64 copy = (thread.block() & p.copy_mask) * p.copy_step;
    GA_UNROLL
    for (int u = 0; u < U; ++u) {
      if (wanted[u]) update(p, p.target.at(copy + targets[u][0]), values[u]);
    }
  }
};

}  // namespace ga
