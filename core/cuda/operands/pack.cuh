// Moves V adjacent elements with the widest loads and stores that their size allows.
#pragma once

#include "operands/operand.cuh"

namespace ga {

template <class T, int V>
struct Pack {
  static constexpr int bytes = sizeof(T) * V;
  using Word = typename UnsignedOf<(bytes < 4 ? bytes : sizeof(T) < 8 ? 4 : 8)>::type;
  static constexpr int count = bytes / sizeof(Word);

  // Whole words, taken apart by shifts: given an array of bytes, the compiler loads bytes.
  struct alignas(bytes < 16 ? bytes : 16) Words {
    Word word[count];
  };

  static GA_INLINE void load(const char* address, T* elements) {
    const Words words = *(const Words*)address;
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if constexpr (sizeof(T) == 16) {
        elements[v] = from_cell<T>(Cell{words.word[2 * v], words.word[2 * v + 1]});
      } else {
        constexpr int share = sizeof(Word) / sizeof(T);
        const Word word = words.word[v / share] >> (8 * sizeof(T) * (v % share));
        elements[v] = from_cell<T>(Cell{word, 0});
      }
    }
  }

  static GA_INLINE void store(char* address, const T* elements) {
    Words words = {};
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      const Cell cell = to_cell(elements[v]);
      if constexpr (sizeof(T) == 16) {
        words.word[2 * v] = cell.low;
        words.word[2 * v + 1] = cell.high;
      } else {
        constexpr int share = sizeof(Word) / sizeof(T);
        words.word[v / share] |= (Word)cell.low << (8 * sizeof(T) * (v % share));
      }
    }
    *(Words*)address = words;
  }
};

}  // namespace ga
