// Sums over a whole grid in one launch. Each block stores its share, and the one that arrives last
// adds the shares in the order of the blocks, so the bits do not depend on which one that is.
#pragma once

#include "math/real_or_complex.cuh"
#include "skeletons/group.cuh"
#include "types/cast.cuh"

namespace ga::krylov {

inline constexpr u32 block_threads = 256, teams = block_threads / team_size;

// The scalars of an iteration are kept in double precision, whatever its vectors hold.
template <class T> using Wide = choose<is_complex<T>, c128, f64>;

// `sum + conj(a) * b`
template <class T>
GA_INLINE Wide<T> add_inner(T a, T b, Wide<T> sum) {
  return multiply_add(conjugate(cast<Wide<T>>(a)), cast<Wide<T>>(b), sum);
}

// Global memory. The count is zero between launches.
struct Shares {
  u32 arrived;
  u64 words[1];  // and as many more as the blocks store

  template <class W>
  GA_INLINE void put(u64 slot, W share) {
    if constexpr (is_complex<W>) {
      put(2 * slot, share.re);
      put(2 * slot + 1, share.im);
    } else {
      store_relaxed(&words[0] + slot, bit_cast<u64>(share));
    }
  }

  template <class W>
  GA_INLINE W get(u64 slot) const {
    if constexpr (is_complex<W>) return {get<f64>(2 * slot), get<f64>(2 * slot + 1)};
    else return bit_cast<f64>(load_relaxed(&words[0] + slot));
  }

  // The block calls it as one, after each thread that put a share has passed a fence.
  GA_INLINE bool arrives_last(const Thread& thread, bool& shared_answer) {
    thread.barrier();
    if (thread.index() == 0) {
      shared_answer = fetch_and_add(&arrived, 1u) == thread.blocks() - 1;
      if (shared_answer) store_relaxed(&arrived, 0u);
      fence();
    }
    thread.barrier();
    return shared_answer;
  }
};

// It lives in shared memory.
template <class W>
struct GridSum {
  W of_teams[teams];
  bool last;

  GA_INLINE W merge(W a, W b) const { return a + b; }

  // True in the block that arrives last, whose first thread then holds the total in `sum`.
  GA_INLINE bool finish(const Thread& thread, Shares* shares, W& sum) {
    sum = merge_lanes(*this, thread, sum, block_threads, of_teams);
    if (thread.blocks() == 1) return true;
    if (thread.index() == 0) {
      shares->put(thread.block(), sum);
      fence();
    }
    if (!shares->arrives_last(thread, last)) return false;
    sum = {};
    for (u32 block = thread.index(); block < thread.blocks(); block += block_threads) {
      sum = sum + shares->template get<W>(block);
    }
    sum = merge_lanes(*this, thread, sum, block_threads, of_teams);
    return true;
  }
};

// The part of a vector that a block takes at a time: 32 bytes for each thread.
template <class T>
struct Tile {
  static constexpr int each = 32 / sizeof(T);
  static constexpr u64 size = each * block_threads;
  u64 first, count;

  GA_INLINE bool has(int e) const { return first + e * block_threads < count; }

  GA_INLINE void load(const T* vector, T (&values)[each]) const {
    GA_UNROLL
    for (int e = 0; e < each; ++e) values[e] = has(e) ? vector[first + e * block_threads] : T{};
  }

  GA_INLINE void store(T* vector, const T (&values)[each]) const {
    GA_UNROLL
    for (int e = 0; e < each; ++e) {
      if (has(e)) vector[first + e * block_threads] = values[e];
    }
  }

  // Passes that follow each other go in opposite directions, so that each starts on the end of the
  // vectors that is still in the cache.
  template <class Body>
  static GA_INLINE void for_all(const Thread& thread, u64 count, bool backwards, Body body) {
    const u64 tiles = (count + size - 1) / size;
    for (u64 i = thread.block(); i < tiles; i += thread.blocks()) {
      body(Tile{(backwards ? tiles - 1 - i : i) * size + thread.index(), count});
    }
  }
};

}  // namespace ga::krylov
