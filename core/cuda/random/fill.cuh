// Fills contiguous memory from the distributions that turn each block into two or four values.
#pragma once

#include "operands/pack.cuh"
#include "random/transforms.cuh"
#include "skeletons/frame.cuh"

namespace ga::random {

// A maker has `Value`, `Settings`, and `make`, which gives the values of one block.
template <class T>
struct Scaled {
  using Value = T;
  using Word = typename FloatTraits<T>::Bits;
  static constexpr int lanes = 16 / sizeof(T);
  struct Settings {
    f64 shift, scale;
  };

  static GA_INLINE T finish(const Settings& s, T x) { return fma(x, T(s.scale), T(s.shift)); }

  // `open_unit` of every `Step`th lane. 32 bits would cut a normal off at 6.8 deviations, which a
  // GPU reaches many times a second, so the rare small words get 32 more from the next turn.
  template <int Step>
  static GA_INLINE void open_units(const Position& position, const Block& block, T* open) {
    if constexpr (is_same<T, f64>) {
      GA_UNROLL
      for (int n = 0; n < lanes; n += Step) open[n] = open_unit(block.half(n));
    } else {
      u32 least = ~0u;
      GA_UNROLL
      for (int n = 0; n < lanes; n += Step) {
        open[n] = open_unit(block.word[n], 0.5f);
        least = smaller(least, block.word[n]);
      }
      if (least >> 16) return;
      const Block more = block_at(position.next_turn());
      GA_UNROLL
      for (int n = 0; n < lanes; n += Step) {
        open[n] = open_unit(block.word[n], f32(more.word[n] | 1) * 0x1p-32f);
      }
    }
  }
};

template <class T, class S = Scaled<T>>
struct Uniform : S {
  static GA_INLINE void make(const typename S::Settings& s, const Position& position, T* values) {
    const Block block = position.block();
    GA_UNROLL
    for (int n = 0; n < S::lanes; ++n) {
      values[n] = S::finish(s, unit(lane_of<typename S::Word>(block, n)));
    }
  }
};

template <class T, class S = Scaled<T>>
struct Exponential : S {
  static GA_INLINE void make(const typename S::Settings& s, const Position& position, T* values) {
    S::template open_units<1>(position, position.block(), values);
    GA_UNROLL
    for (int n = 0; n < S::lanes; ++n) values[n] = S::finish(s, negative_log(values[n]));
  }
};

template <class T, class S = Scaled<T>>
struct Normal : S {
  static GA_INLINE void make(const typename S::Settings& s, const Position& position, T* values) {
    const Block block = position.block();
    S::template open_units<2>(position, block, values);
    GA_UNROLL
    for (int n = 0; n < S::lanes; n += 2) {
      const Point<T> pair = normal_pair(values[n], lane_of<typename S::Word>(block, n + 1));
      values[n] = S::finish(s, pair.x);
      values[n + 1] = S::finish(s, pair.y);
    }
  }
};

// T is unsigned: a signed result has the same bits.
template <class T>
struct Integers {
  using Value = T;
  using Word = Wrapping<T>;
  static constexpr int lanes = 16 / sizeof(Word);
  struct Settings {
    u64 low, range, threshold;
  };

  static GA_INLINE void make(const Settings& s, const Position& position, T* values) {
    const Bounded<Word> bounded{(Word)s.range, (Word)s.threshold};
    const Block block = position.block();
    GA_UNROLL
    for (int n = 0; n < lanes; ++n) {
      Word word = lane_of<Word>(block, n);
      if (bounded.rejects(word)) word = replacement(position, n, bounded);
      values[n] = T((Word)s.low + bounded.value(word));
    }
  }
};

template <class Maker>
struct Fill {
  using T = typename Maker::Value;
  static constexpr int threads = 256, lanes = Maker::lanes;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Position start;
    T* output;
    u64 count;
    u64 rounds;  // the counters for each thread
    typename Maker::Settings settings;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * ((u32)p.rounds * threads) + thread.index();
    if (first * lanes >= p.count) return;
    // Counted from this thread's first element, so that the loop needs only 32 bits.
    const u32 end = (u32)smaller<u64>(p.count - first * lanes, (u32)p.rounds * threads * lanes);
    const bool aligned = (u64)p.output % Pack<T, lanes>::bytes == 0;
    const u32 packed_end = aligned ? end / lanes * lanes : 0;
    Position position = p.start.plus(first);
    T* output = p.output + first * lanes;
    GA_NO_UNROLL
    for (u32 i = 0; i < end; i += threads * lanes, position = position.plus(threads)) {
      T values[lanes];
      Maker::make(p.settings, position, values);
      if (i < packed_end) {
        Pack<T, lanes>::store((char*)(output + i), values);
        continue;
      }
      GA_UNROLL
      for (int n = 0; n < lanes; ++n) {
        if (i + n < end) output[i + n] = values[n];
      }
    }
  }
};

}  // namespace ga::random
