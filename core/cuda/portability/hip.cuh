// The portability layer for hipRTC. Compile with the options of gpuarray/_backends/hiprtc.py.
// Compiled, not run on hardware.
#pragma once

#define GA_INLINE __device__ inline __attribute__((always_inline))
#define GA_DEVICE __device__ inline
#define GA_NOINLINE __device__ inline __attribute__((noinline))
#define GA_TABLE static __device__ const
#define GA_UNROLL _Pragma("unroll")
#define GA_NO_UNROLL _Pragma("unroll 1")

// `min_blocks` is left out: it caps registers by what NVIDIA's multiprocessors have.
#define GA_KERNEL(name, ...)                                           \
  using name##_kernel = __VA_ARGS__;                                   \
  extern "C" __global__ void __launch_bounds__(name##_kernel::threads) \
      name(const name##_kernel::Params params) {                       \
    __shared__ name##_kernel::Shared shared;                           \
    name##_kernel::run(params, ga::Thread{}, shared);                  \
  }

namespace ga {

struct Thread {
  GA_INLINE u32 index() const { return __builtin_amdgcn_workitem_id_x(); }
  GA_INLINE u32 block() const { return __builtin_amdgcn_workgroup_id_x(); }
  GA_INLINE u32 blocks() const { return gridDim.x; }
  // 64 on gfx9, 32 on gfx11 and gfx12.
  GA_INLINE u32 warp_size() const { return __builtin_amdgcn_wavefrontsize(); }
  GA_INLINE void barrier() const { __syncthreads(); }
  GA_INLINE u32 shuffle(u32 word, u32 source) const { return __shfl(word, source); }
  GA_INLINE u32 ballot(bool flag) const {
    return (u32)(__ballot(flag) >> (index() & (warp_size() - 1) & 32));
  }
  GA_INLINE u32 lanes_with(u32 byte) const {
    u32 others = 0;
    GA_UNROLL
    for (u32 bit = 0; bit < 8; ++bit) others |= ballot(byte >> bit & 1) ^ (0 - (byte >> bit & 1));
    return ~others;
  }
  GA_INLINE void warp_barrier() const {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  GA_INLINE void pause() const { __builtin_amdgcn_s_sleep(1); }
  // Each die of an MI300 starts its share of the blocks at its own pace.
  GA_INLINE bool blocks_start_in_order() const { return false; }
};

GA_INLINE void copy_bytes(void* to, const void* from, u64 bytes) {
  __builtin_memcpy(to, from, bytes);
}

GA_INLINE u32 load_once(const u32* address) { return __builtin_nontemporal_load(address); }
GA_INLINE u64 load_once(const u64* address) { return __builtin_nontemporal_load(address); }

// With the whole device as their scope, these get past each die's own cache.
GA_INLINE u64 load_relaxed(const u64* address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
GA_INLINE void store_relaxed(u64* address, u64 word) {
  __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
GA_INLINE u32 load_relaxed(const u32* address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
GA_INLINE void store_relaxed(u32* address, u32 word) {
  __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
GA_INLINE void fence() { __threadfence(); }
// Not atomic, since some buses cannot carry an atomic to the host. Either of two words may stay.
GA_INLINE void store_if_zero(u32* address, u32 word) {
  if (__hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM) == 0) {
    __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  }
}
GA_INLINE u32 fetch_and_add(u32* address, u32 word) { return atomicAdd(address, word); }
GA_INLINE u64 fetch_and_add(u64* address, u64 word) { return atomicAdd(address, word); }
GA_INLINE void count_in_block(u32* address) { atomicAdd(address, 1); }
GA_INLINE void raise_to(u32* address, u32 word) { atomicMax(address, word); }
GA_INLINE void raise_to(u64* address, u64 word) { atomicMax(address, word); }
GA_INLINE u32 compare_and_swap(u32* address, u32 expected, u32 word) {
  return atomicCAS(address, expected, word);
}
GA_INLINE u64 compare_and_swap(u64* address, u64 expected, u64 word) {
  return atomicCAS(address, expected, word);
}
GA_INLINE void add_atomically(f32* address, f32 x) { atomicAdd(address, x); }
GA_INLINE void add_atomically(f64* address, f64 x) { atomicAdd(address, x); }

GA_INLINE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
GA_INLINE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }
GA_INLINE int leading_zeros(u64 x) { return x ? __builtin_clzll(x) : 64; }
GA_INLINE int count_ones(u64 x) { return __builtin_popcountll(x); }
GA_INLINE u32 count_lanes(u32 mask) { return __builtin_popcount(mask); }

// IEEE 754 defines each of these exactly. HIP's __fsqrt_rn and Clang's builtin fmod are not exact.
GA_INLINE f32 fma(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
GA_INLINE f64 fma(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
GA_INLINE f32 sqrt(f32 x) { return ::sqrtf(x); }
GA_INLINE f64 sqrt(f64 x) { return ::sqrt(x); }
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

// No GA_NATIVE_HALF: LLVM may merge an operation with the conversion after it, and round once.

}  // namespace ga
