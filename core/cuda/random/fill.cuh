// Fills contiguous memory from the distributions that turn each block into two or four values.
#pragma once

#include "operands/pack.cuh"
#include "random/transforms.cuh"
#include "skeletons/frame.cuh"

namespace ga::random {

// The words of K blocks, `stride` counters apart. A maker takes each step for all of them before
// the next, so that they share the round keys and coefficients, which cost instructions to load.
template <class Word, int K>
struct Batch {
  static constexpr int lanes = 16 / sizeof(Word), size = K * lanes, stride = 256;
  Position start;
  u32 offset;  // of the first block
  Word words[size];

  GA_INLINE Position position(int n) const { return start.plus(offset + n / lanes * stride); }

  // Unless the lowest word of the counter `carries`, the other three are those of `start`. Then a
  // part of the first rounds is the same for every block, and is computed once.
  GA_INLINE Batch(const Position& from, u32 skipped, bool carries) : start(from), offset(skipped) {
    Block blocks[K];
    if (carries) {
      GA_UNROLL
      for (int k = 0; k < K; ++k) blocks[k] = block_at(position(k * lanes));
    } else {
      GA_UNROLL
      for (int k = 0; k < K; ++k) {
        const u32 lowest = (u32)start.low + offset + k * stride;
        blocks[k] = Position{start.key, start.low >> 32 << 32 | lowest, start.high}.block();
      }
    }
    GA_UNROLL
    for (int n = 0; n < size; ++n) words[n] = lane_of<Word>(blocks[n / lanes], n % lanes);
  }

  // `open_unit` of every `Step`th word.
  template <int Step>
  GA_INLINE void open_units(f64* open) const {
    GA_UNROLL
    for (int n = 0; n < size; n += Step) open[n] = open_unit(words[n]);
  }

  // 32 bits would cut a normal off at 6.8 deviations, which a GPU reaches many times a second. So
  // the rare block with a small word gets 32 more bits for each from the next turn.
  template <int Step>
  GA_INLINE void open_units(f32* open) const {
    GA_UNROLL
    for (int base = 0; base < size; base += lanes) {
      u32 least = ~0u;
      GA_UNROLL
      for (int n = base; n < base + lanes; n += Step) {
        open[n] = open_unit(words[n], 0.5f);
        least = smaller(least, words[n]);
      }
      if (least >> 16) continue;
      const Block more = block_at(position(base).next_turn());
      GA_UNROLL
      for (int n = base; n < base + lanes; n += Step) {
        open[n] = open_unit(words[n], f32(more.word[n - base] | 1) * 0x1p-32f);
      }
    }
  }
};

// A maker has `Value`, `Word`, `Settings`, and `make`, which gives a value for each word.
template <class T>
struct Scaled {
  using Value = T;
  using Word = typename FloatTraits<T>::Bits;
  struct Settings {
    f64 shift, scale;

    GA_INLINE T finish(T x) const { return fma(x, T(scale), T(shift)); }
  };
};

template <class T>
struct Uniform : Scaled<T> {
  template <class Settings, class Batch>
  static GA_INLINE void make(const Settings& s, const Batch& batch, T* values) {
    GA_UNROLL
    for (int n = 0; n < Batch::size; ++n) values[n] = s.finish(unit(batch.words[n]));
  }
};

template <class T>
struct Exponential : Scaled<T> {
  template <class Settings, class Batch>
  static GA_INLINE void make(const Settings& s, const Batch& batch, T* values) {
    batch.template open_units<1>(values);
    GA_UNROLL
    for (int n = 0; n < Batch::size; ++n) values[n] = s.finish(negative_log(values[n]));
  }
};

template <class T>
struct Normal : Scaled<T> {
  template <class Settings, class Batch>
  static GA_INLINE void make(const Settings& s, const Batch& batch, T* values) {
    batch.template open_units<2>(values);
    GA_UNROLL
    for (int n = 0; n < Batch::size; n += 2) values[n] = 2 * negative_log(values[n]);
    GA_UNROLL
    for (int n = 0; n < Batch::size; n += 2) values[n] = sqrt(values[n]);
    GA_UNROLL
    for (int n = 0; n < Batch::size; n += 2) {
      const Point<T> pair = on_circle(values[n], batch.words[n + 1]);
      values[n] = s.finish(pair.x);
      values[n + 1] = s.finish(pair.y);
    }
  }
};

// T is unsigned: a signed result has the same bits.
template <class T>
struct Integers {
  using Value = T;
  using Word = Wrapping<T>;
  struct Settings {
    u64 low, range, threshold;
  };

  template <class Batch>
  static GA_INLINE void make(const Settings& s, const Batch& batch, T* values) {
    const Bounded<Word> bounded{(Word)s.range, (Word)s.threshold};
    GA_UNROLL
    for (int n = 0; n < Batch::size; ++n) {
      Word word = batch.words[n];
      if (bounded.rejects(word)) word = replacement(batch.position(n), n % Batch::lanes, bounded);
      values[n] = T((Word)s.low + bounded.value(word));
    }
  }
};

template <class Maker, int K>
struct Fill {
  using T = typename Maker::Value;
  using Words = Batch<typename Maker::Word, K>;
  static constexpr int threads = Words::stride, lanes = Words::lanes, row = threads * lanes;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    Position start;
    char* output;
    u64 count;
    u64 rounds;  // the counters for each thread, a multiple of K
    typename Maker::Settings settings;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 first = (u64)thread.block() * ((u32)p.rounds * threads) + thread.index();
    if (first * lanes >= p.count) return;
    // Counted from this thread's first element, so that the loop needs only 32 bits.
    const u32 end = (u32)smaller<u64>(p.count - first * lanes, (u32)p.rounds * row);
    const u32 packed_end = (u64)p.output % Pack<T, lanes>::bytes ? 0 : end / lanes * lanes;
    const Position start = p.start.plus(first - thread.index());
    const bool carries = (u32)start.low > ~((u32)p.rounds * threads);
    char* output = p.output + first * lanes * sizeof(T);
    GA_NO_UNROLL
    for (u32 i = 0; i < end; i += K * row) {
      T values[Words::size];
      Maker::make(p.settings, Words(start, i / lanes + thread.index(), carries), values);
      if (i + (K - 1) * row < packed_end) {
        GA_UNROLL
        for (int k = 0; k < K; ++k) {
          Pack<T, lanes>::store(output + (i + k * row) * sizeof(T), values + k * lanes);
        }
        continue;
      }
      GA_NO_UNROLL
      for (u32 n = 0; n < Words::size; ++n) {
        const u32 place = i + n / lanes * row + n % lanes;
        if (place < end) ((T*)output)[place] = values[0];
        GA_UNROLL
        for (int k = 1; k < Words::size; ++k) values[k - 1] = values[k];  // keeps them in registers
      }
    }
  }
};

}  // namespace ga::random
