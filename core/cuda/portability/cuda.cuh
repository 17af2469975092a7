// The portability layer for NVRTC. Compile with --fmad=false and without fast math.
#pragma once

#define GA_INLINE __device__ __forceinline__
#define GA_DEVICE __device__ inline
#define GA_NOINLINE __device__ __noinline__ inline
#define GA_TABLE static __device__ const
#define GA_UNROLL _Pragma("unroll")
#define GA_NO_UNROLL _Pragma("unroll 1")

#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1107
#define GA_GRID_CONSTANT __grid_constant__
#else
#define GA_GRID_CONSTANT
#endif

// The threads that one multiprocessor holds. Asking for more blocks than that is an error.
#if __CUDA_ARCH__ == 750
#define GA_RESIDENT_THREADS 1024
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ / 100 == 9 || __CUDA_ARCH__ == 1000 || \
    __CUDA_ARCH__ == 1030
#define GA_RESIDENT_THREADS 2048
#else
#define GA_RESIDENT_THREADS 1536
#endif

#define GA_BOUNDS(Kernel)                                                                    \
  __launch_bounds__(Kernel::threads, Kernel::min_blocks * Kernel::threads > GA_RESIDENT_THREADS \
                                         ? GA_RESIDENT_THREADS / Kernel::threads             \
                                         : Kernel::min_blocks)

#define GA_KERNEL(name, ...)                                       \
  using name##_kernel = __VA_ARGS__;                               \
  extern "C" __global__ void GA_BOUNDS(name##_kernel)              \
      name(const GA_GRID_CONSTANT name##_kernel::Params params) {  \
    __shared__ name##_kernel::Shared shared;                       \
    name##_kernel::run(params, ga::Thread{}, shared);              \
  }

namespace ga {

// `a | b | c` in one instruction, which the compiler does not find for itself after a ballot.
GA_INLINE u32 any_of(u32 a, u32 b, u32 c) {
#if __CUDA_ARCH__ >= 500
  asm("lop3.b32 %0, %0, %1, %2, 0xfe;" : "+r"(a) : "r"(b), "r"(c));
  return a;
#else
  return a | b | c;
#endif
}

struct Thread {
  GA_INLINE u32 index() const { return threadIdx.x; }
  GA_INLINE u32 block() const { return blockIdx.x; }
  GA_INLINE u32 blocks() const { return gridDim.x; }
  GA_INLINE u32 warp_size() const { return 32; }
  GA_INLINE void barrier() const { __syncthreads(); }
  // The word that lane `source` of this warp passes. Every lane of the warp must call it.
  GA_INLINE u32 shuffle(u32 word, u32 source) const { return __shfl_sync(~0u, word, source); }
  // Bit `i` is the flag that lane `i` of this thread's team of 32 passes. Every lane of the warp
  // must call it.
  GA_INLINE u32 ballot(bool flag) const { return __ballot_sync(~0u, flag); }
  // The lanes of this thread's team that pass the same byte. Every lane of the warp must call it.
  // The match instruction takes a turn for each distinct value, so this is faster.
  GA_INLINE u32 lanes_with(u32 byte) const {
    u32 unlike[8];
    GA_UNROLL
    for (u32 bit = 0; bit < 8; ++bit) {
      asm volatile(
          "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1;"
          " @set not.b32 %0, %0; }"
          : "=r"(unlike[bit])
          : "r"(byte & 1 << bit));
    }
    const u32 low = any_of(unlike[0], unlike[1], unlike[2]);
    return ~(any_of(any_of(low, unlike[3], unlike[4]), unlike[5], unlike[6]) | unlike[7]);
  }
  // Orders the warp's accesses to shared memory. Every lane of the warp must call it.
  GA_INLINE void warp_barrier() const { __syncwarp(); }
  // Called while spinning on another block.
  GA_INLINE void pause() const {}
  // Whether no block starts before all those with a lower index have.
  GA_INLINE bool blocks_start_in_order() const { return true; }
};

GA_INLINE void copy_bytes(void* to, const void* from, u64 bytes) { memcpy(to, from, bytes); }

// For a word that will not be read again soon, so the caches should keep others instead.
GA_INLINE u32 load_once(const u32* address) {
  u32 word;
  asm volatile("ld.global.cs.u32 %0, [%1];" : "=r"(word) : "l"(address));
  return word;
}
GA_INLINE u64 load_once(const u64* address) {
  u64 word;
  asm volatile("ld.global.cs.u64 %0, [%1];" : "=l"(word) : "l"(address));
  return word;
}

GA_INLINE u64 load_relaxed(const u64* address) { return *(const volatile u64*)address; }
GA_INLINE void store_relaxed(u64* address, u64 word) { *(volatile u64*)address = word; }
GA_INLINE u32 load_relaxed(const u32* address) { return *(const volatile u32*)address; }
GA_INLINE void store_relaxed(u32* address, u32 word) { *(volatile u32*)address = word; }
// No thread of the device sees this one's later accesses before its earlier ones.
GA_INLINE void fence() { __threadfence(); }
GA_INLINE void store_if_zero(u32* address, u32 word) { atomicCAS(address, 0, word); }
GA_INLINE u32 fetch_and_add(u32* address, u32 word) { return atomicAdd(address, word); }
GA_INLINE u64 fetch_and_add(u64* address, u64 word) { return atomicAdd(address, word); }
// Adds one to a word of shared memory.
GA_INLINE void count_in_block(u32* address) { atomicAdd(address, 1); }
GA_INLINE void raise_to(u32* address, u32 word) { atomicMax(address, word); }
GA_INLINE void raise_to(u64* address, u64 word) { atomicMax(address, word); }
// These return what the address held.
GA_INLINE u32 compare_and_swap(u32* address, u32 expected, u32 word) {
  return atomicCAS(address, expected, word);
}
GA_INLINE u64 compare_and_swap(u64* address, u64 expected, u64 word) {
  return atomicCAS(address, expected, word);
}

// In global memory, the f32 one flushes subnormals to zero.
GA_INLINE void add_atomically(f32* address, f32 x) { atomicAdd(address, x); }
GA_INLINE void add_atomically(f64* address, f64 x) {
#if __CUDA_ARCH__ >= 600
  atomicAdd(address, x);
#else
  u64 seen = *(volatile u64*)address, expected;
  do {
    expected = seen;
    const f64 sum = __longlong_as_double((i64)expected) + x;
    seen = atomicCAS((u64*)address, expected, (u64)__double_as_longlong(sum));
  } while (seen != expected);
#endif
}

GA_INLINE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
GA_INLINE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }
GA_INLINE int leading_zeros(u64 x) { return __clzll((i64)x); }
GA_INLINE int count_ones(u64 x) { return __popcll(x); }
GA_INLINE u32 count_lanes(u32 mask) { return __popc(mask); }

// IEEE 754 defines each of these exactly, so every compiler gives the same bits.
GA_INLINE f32 fma(f32 a, f32 b, f32 c) { return __fmaf_rn(a, b, c); }
GA_INLINE f64 fma(f64 a, f64 b, f64 c) { return __fma_rn(a, b, c); }
GA_INLINE f32 sqrt(f32 x) { return __fsqrt_rn(x); }
GA_INLINE f64 sqrt(f64 x) { return __dsqrt_rn(x); }
GA_INLINE f32 fabs(f32 x) { return ::fabsf(x); }
GA_INLINE f64 fabs(f64 x) { return ::fabs(x); }
GA_INLINE f32 copysign(f32 x, f32 sign) { return ::copysignf(x, sign); }
GA_INLINE f64 copysign(f64 x, f64 sign) { return ::copysign(x, sign); }
GA_INLINE f32 floor(f32 x) { return ::floorf(x); }
GA_INLINE f64 floor(f64 x) { return ::floor(x); }
GA_INLINE f32 ceil(f32 x) { return ::ceilf(x); }
GA_INLINE f64 ceil(f64 x) { return ::ceil(x); }
GA_INLINE f32 trunc(f32 x) { return ::truncf(x); }
GA_INLINE f64 trunc(f64 x) { return ::trunc(x); }
GA_INLINE f32 rint(f32 x) { return ::rintf(x); }
GA_INLINE f64 rint(f64 x) { return ::rint(x); }
GA_INLINE f32 fmod(f32 x, f32 y) { return ::fmodf(x, y); }
GA_INLINE f64 fmod(f64 x, f64 y) { return ::fmod(x, y); }

// Good to about 22 bits, which may differ between devices.
#define GA_ROUGH_EXP2 1
GA_INLINE f32 rough_exp2(f32 x) {
  asm("ex2.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

#define GA_NATIVE_HALF 1
GA_INLINE f32 half_bits_to_float(u16 bits) {
  f32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}
GA_INLINE u16 float_to_half_bits(f32 x) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

}  // namespace ga
