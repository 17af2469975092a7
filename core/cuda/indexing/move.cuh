// Gather and scatter: moves words between the places that indices select and a plain array.
#pragma once

#include "indexing/indices.cuh"
#include "operands/word.cuh"

namespace ga {

// A `Size` of zero serves words of any size.
template <bool Scatter, int Size, class Width, int K>
struct Move {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Index = typename Width::Index;
  using Word = WordOf<Size ? Size : 16>;

  struct Params {
    char* listed;  // a gather's result or a scatter's values; null to scatter `scalar`
    char* indexed;
    Cell scalar;
    u64 count, word_size;
    Indices indices;
    Walk<Width, Indices::slots> walk;
  };

  static GA_INLINE Word load(const Params& p, const char* address) {
    if constexpr (Size != 0) {
      return *(const Word*)address;
    } else {
      return from_cell<Word>(load_cell(address, p.word_size, Access::elementwise));
    }
  }

  static GA_INLINE void store(const Params& p, char* address, const Word& word) {
    if constexpr (Size != 0) {
      *(Word*)address = word;
    } else {
      store_cell(address, p.word_size, Access::elementwise, to_cell(word));
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Index count = (Index)p.count;
    const Index first = (Index)thread.block() * (threads * K) + thread.index();
    if (first >= count) return;
    Index items[K];
    bool valid[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      valid[k] = first + k * threads < count;
      items[k] = valid[k] ? first + k * threads : first;
    }
    i64 offsets[K][Indices::slots] = {};
    p.walk.advance(items, offsets);
    p.indices.apply(offsets, valid);

    constexpr int from_slot = Scatter ? listed_slot : indexed_slot;
    const char* from = Scatter ? p.listed : p.indexed;
    Word words[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      words[k] = Scatter ? from_cell<Word>(p.scalar) : Word{};
      if (valid[k] && from) words[k] = load(p, from + offsets[k][from_slot]);
    }
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if constexpr (Scatter) {
        if (valid[k]) store(p, p.indexed + offsets[k][indexed_slot], words[k]);
      } else {
        if (first + k * threads < count) store(p, p.listed + offsets[k][listed_slot], words[k]);
      }
    }
  }
};

}  // namespace ga
