// The portability layer for the host compiler. Compile with -ffp-contract=off, -fno-math-errno,
// -fno-strict-aliasing and -fwrapv, and do not enable FMA: g++ then fuses complex products anyway.
#pragma once

#include "portability/cpu_block.h"

#define GA_INLINE inline __attribute__((always_inline))
#define GA_DEVICE inline
#define GA_NOINLINE inline __attribute__((noinline))
#define GA_TABLE static const
#define GA_UNROLL
#define GA_NO_UNROLL

#define GA_KERNEL(name, ...)                                                         \
  extern "C" __attribute__((visibility("default"))) void name(const void* arguments, \
                                                              ga_cpu_block* block) { \
    ga::run_block<__VA_ARGS__>(arguments, block);                                    \
  }

namespace ga {

struct Thread {
  u32 position;
  u32 block_position;
  ga_cpu_block* context;

  GA_INLINE u32 index() const { return position; }
  GA_INLINE u32 block() const { return block_position; }
  GA_INLINE u32 blocks() const { return context->grid[0]; }
  GA_INLINE u32 warp_size() const { return context->warp_size; }
  GA_INLINE void barrier() const { context->barrier(context); }
  GA_INLINE u32 shuffle(u32 word, u32 source) const {
    return (u32)context->exchange(context, word)[source & (context->warp_size - 1)];
  }
  GA_INLINE u32 ballot(bool flag) const {
    const u64* flags = team_words(flag);
    u64 mask = 0;
    for (u32 lane = 0; lane < 32; ++lane) mask |= flags[lane] << lane;
    return (u32)mask;
  }
  GA_INLINE u32 lanes_with(u32 byte) const {
    const u64* bytes = team_words(byte);
    u32 mask = 0;
    for (int lane = 31; lane >= 0; --lane) mask = 2 * mask + (bytes[lane] == byte);
    return mask;
  }
  GA_INLINE void warp_barrier() const { context->exchange(context, 0); }
  GA_INLINE void pause() const { context->pause(); }
  // They always do. But at AMD's warp width, kernels should take the path that they take on AMD's.
  GA_INLINE bool blocks_start_in_order() const { return context->warp_size == 32; }

  // What each lane of this thread's team of 32 passes.
  GA_INLINE const u64* team_words(u64 word) const {
    return context->exchange(context, word) + (position & (context->warp_size - 1) & 32);
  }
};

template <class Kernel>
inline void run_block(const void* arguments, ga_cpu_block* block) {
  struct Closure {
    const typename Kernel::Params& params;
    ga_cpu_block* block;
    typename Kernel::Shared& shared;
  };
  typename Kernel::Shared shared;
  Closure closure{*static_cast<const typename Kernel::Params*>(arguments), block, shared};
  if constexpr (Kernel::cooperative) {
    auto body = [](void* erased, unsigned thread) {
      Closure& c = *static_cast<Closure*>(erased);
      Kernel::run(c.params, Thread{thread, c.block->index[0], c.block}, c.shared);
    };
    block->run_fibers(block, body, &closure);
  } else {
    const u32 position = block->index[0];
    for (u32 thread = 0; thread < Kernel::threads; ++thread) {
      Kernel::run(closure.params, Thread{thread, position, block}, shared);
    }
  }
}

GA_INLINE void copy_bytes(void* to, const void* from, u64 bytes) {
  __builtin_memcpy(to, from, bytes);
}

GA_INLINE u32 load_once(const u32* address) { return *address; }
GA_INLINE u64 load_once(const u64* address) { return *address; }

GA_INLINE u64 load_relaxed(const u64* address) {
  return __atomic_load_n(address, __ATOMIC_RELAXED);
}
GA_INLINE void store_relaxed(u64* address, u64 word) {
  __atomic_store_n(address, word, __ATOMIC_RELAXED);
}
GA_INLINE u32 load_relaxed(const u32* address) {
  return __atomic_load_n(address, __ATOMIC_RELAXED);
}
GA_INLINE void store_relaxed(u32* address, u32 word) {
  __atomic_store_n(address, word, __ATOMIC_RELAXED);
}
GA_INLINE void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
GA_INLINE void store_if_zero(u32* address, u32 word) {
  __sync_val_compare_and_swap(address, 0, word);
}
GA_INLINE u32 fetch_and_add(u32* address, u32 word) {
  return __atomic_fetch_add(address, word, __ATOMIC_RELAXED);
}
GA_INLINE u64 fetch_and_add(u64* address, u64 word) {
  return __atomic_fetch_add(address, word, __ATOMIC_RELAXED);
}
GA_INLINE void count_in_block(u32* address) { ++*address; }
GA_INLINE u32 compare_and_swap(u32* address, u32 expected, u32 word) {
  return __sync_val_compare_and_swap(address, expected, word);
}
GA_INLINE u64 compare_and_swap(u64* address, u64 expected, u64 word) {
  return __sync_val_compare_and_swap(address, expected, word);
}

template <class T, class Change>
GA_INLINE void update_atomically(T* address, Change change) {
  T seen, changed;
  __atomic_load(address, &seen, __ATOMIC_RELAXED);
  do {
    changed = change(seen);
  } while (!__atomic_compare_exchange(address, &seen, &changed, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
}
GA_INLINE void raise_to(u32* address, u32 word) {
  update_atomically(address, [word](u32 seen) { return seen < word ? word : seen; });
}
GA_INLINE void raise_to(u64* address, u64 word) {
  update_atomically(address, [word](u64 seen) { return seen < word ? word : seen; });
}
GA_INLINE void add_atomically(f32* address, f32 x) {
  update_atomically(address, [x](f32 seen) { return seen + x; });
}
GA_INLINE void add_atomically(f64* address, f64 x) {
  update_atomically(address, [x](f64 seen) { return seen + x; });
}

GA_INLINE u32 multiply_high(u32 a, u32 b) { return (u32)(((u64)a * b) >> 32); }
GA_INLINE u64 multiply_high(u64 a, u64 b) { return (u64)(((unsigned __int128)a * b) >> 64); }
GA_INLINE int leading_zeros(u64 x) { return x ? __builtin_clzll(x) : 64; }
GA_INLINE int count_ones(u64 x) { return __builtin_popcountll(x); }
GA_INLINE u32 count_lanes(u32 mask) { return __builtin_popcount(mask); }

#if defined(__x86_64__)
// With FMA off, the builtin is a call to libm that spills every register. Most processors have the
// instruction, and in assembly the compiler cannot use it elsewhere. Volatile keeps it behind the
// test.
GA_INLINE f32 fma(f32 a, f32 b, f32 c) {
  if (__builtin_expect(!__builtin_cpu_supports("fma"), 0)) return __builtin_fmaf(a, b, c);
  asm volatile("vfmadd231ss %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}
GA_INLINE f64 fma(f64 a, f64 b, f64 c) {
  if (__builtin_expect(!__builtin_cpu_supports("fma"), 0)) return __builtin_fma(a, b, c);
  asm volatile("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}
#else
GA_INLINE f32 fma(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
GA_INLINE f64 fma(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
#endif

// IEEE 754 defines each of these exactly, so every compiler gives the same bits.
GA_INLINE f32 sqrt(f32 x) { return __builtin_sqrtf(x); }
GA_INLINE f64 sqrt(f64 x) { return __builtin_sqrt(x); }
GA_INLINE f32 fabs(f32 x) { return __builtin_fabsf(x); }
GA_INLINE f64 fabs(f64 x) { return __builtin_fabs(x); }
GA_INLINE f32 copysign(f32 x, f32 sign) { return __builtin_copysignf(x, sign); }
GA_INLINE f64 copysign(f64 x, f64 sign) { return __builtin_copysign(x, sign); }
GA_INLINE f32 floor(f32 x) { return __builtin_floorf(x); }
GA_INLINE f64 floor(f64 x) { return __builtin_floor(x); }
GA_INLINE f32 ceil(f32 x) { return __builtin_ceilf(x); }
GA_INLINE f64 ceil(f64 x) { return __builtin_ceil(x); }
GA_INLINE f32 trunc(f32 x) { return __builtin_truncf(x); }
GA_INLINE f64 trunc(f64 x) { return __builtin_trunc(x); }
GA_INLINE f32 rint(f32 x) { return __builtin_rintf(x); }
GA_INLINE f64 rint(f64 x) { return __builtin_rint(x); }
GA_INLINE f32 fmod(f32 x, f32 y) { return __builtin_fmodf(x, y); }
GA_INLINE f64 fmod(f64 x, f64 y) { return __builtin_fmod(x, y); }

}  // namespace ga
