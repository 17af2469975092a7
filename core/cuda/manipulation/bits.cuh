// Eight elements to a byte, and back. In between, the eight are the bytes of a u64, each 0 or 1.
#pragma once

#include "manipulation/independent.cuh"

namespace ga {

constexpr u64 each_byte = 0x0101010101010101ull;

GA_INLINE u64 nonzero_bytes(u64 bytes) {
  return (((bytes & 0x7f * each_byte) + 0x7f * each_byte) | bytes) >> 7 & each_byte;
}

template <int Threads, int K>
struct BitKernel : Independent<Threads> {
  struct Params {
    const u8* source;
    u8* target;
    u64 count;   // of packed bytes
    i64 length;  // of the unpacked axis
    i64 stride;  // along it
    i64 size;    // of an unpacked element
    i64 known;   // bits along the axis that the source has
    u64 little;
    Walk<Wide, 3> walk;  // both offsets, and the unpacked index of the byte's first bit
  };

  static GA_INLINE u64 locate(const Params& p, const Thread& thread, i64 (&offsets)[K][3]) {
    const u64 first = Independent<Threads>::template first_place<K>(thread);
    u64 indices[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) indices[k] = smaller<u64>(first + k * Threads, p.count - 1);
    p.walk.advance(indices, offsets);
    return first;
  }

  static GA_INLINE bool is_one_word(const Params& p, const u8* address, i64 index) {
    return p.stride == 1 && p.size == 1 && index + 8 <= p.length && ((u64)address & 7) == 0;
  }
};

template <int Threads, int K>
struct PackBits : BitKernel<Threads, K> {
  using Base = BitKernel<Threads, K>;
  using Params = typename Base::Params;

  // Byte `i` of the result is zero if element `i` is, or if there are at most `i`.
  static GA_INLINE u64 gather(const u8* address, i64 stride, int size, int count) {
    u64 bytes = 0;
    GA_NO_UNROLL
    for (int b = 0; b < size; ++b) {
      GA_UNROLL
      for (int i = 0; i < 8; ++i) {
        if (i < count) bytes |= (u64)address[i * stride + b] << 8 * i;
      }
    }
    return bytes;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    i64 offsets[K][3] = {};
    const u64 first = Base::locate(p, thread, offsets);
    u64 bytes[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      const u8* address = p.source + offsets[k][0];
      const int count = (int)smaller<i64>(p.known - offsets[k][2], 8);
      bytes[k] = Base::is_one_word(p, address, offsets[k][2])
                     ? *(const u64*)address
                     : gather(address, p.stride, (int)p.size, count);
    }
    // The product moves the low bit of each byte to its own place in the top byte.
    const u64 collect = p.little ? 0x0102040810204080ull : 0x8040201008040201ull;
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * Threads >= p.count) break;
      p.target[offsets[k][1]] = (u8)(nonzero_bytes(bytes[k]) * collect >> 56);
    }
  }
};

template <int Threads, int K>
struct UnpackBits : BitKernel<Threads, K> {
  using Base = BitKernel<Threads, K>;
  using Params = typename Base::Params;

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    i64 offsets[K][3] = {};
    const u64 first = Base::locate(p, thread, offsets);
    u8 packed[K];
    GA_UNROLL
    for (int k = 0; k < K; ++k) packed[k] = offsets[k][2] < p.known ? p.source[offsets[k][0]] : 0;
    const u64 own_bit = p.little ? 0x8040201008040201ull : 0x0102040810204080ull;
    GA_UNROLL
    for (int k = 0; k < K; ++k) {
      if (first + k * Threads >= p.count) break;
      const u64 bytes = nonzero_bytes(packed[k] * each_byte & own_bit);
      u8* address = p.target + offsets[k][1];
      if (Base::is_one_word(p, address, offsets[k][2])) {
        *(u64*)address = bytes;
        continue;
      }
      const int count = (int)smaller<i64>(p.length - offsets[k][2], 8);
      GA_NO_UNROLL
      for (int i = 0; i < count; ++i) address[i * p.stride] = (u8)(bytes >> 8 * i);
    }
  }
};

}  // namespace ga
