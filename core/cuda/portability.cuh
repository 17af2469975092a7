// What kernel sources may assume, whichever compiler reads them. No toolkit or system header is
// included, so kernels compile quickly and with only a compiler installed.
//
// A kernel is a struct with
//   Params, Shared           its one argument and its shared memory
//   threads, min_blocks      the block size, and the blocks that should fit on one multiprocessor
//   cooperative              whether it uses barriers or shuffles
//   run(params, thread, shared)
// and GA_KERNEL(name, Struct) gives it an entry point.
#pragma once

namespace ga {
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;
}  // namespace ga

#if defined(__HIP__)
#include "portability/hip.cuh"
#elif defined(__CUDACC__)
#include "portability/cuda.cuh"
#else
#include "portability/cpu.cuh"
#endif

namespace ga {

template <class To, class From>
GA_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "bit_cast keeps the size");
  To to;
  copy_bytes(&to, &from, sizeof(To));
  return to;
}

template <class A, class B> inline constexpr bool is_same = false;
template <class A> inline constexpr bool is_same<A, A> = true;

template <bool First, class A, class B> struct Choose { using type = A; };
template <class A, class B> struct Choose<false, A, B> { using type = B; };
template <bool First, class A, class B> using choose = typename Choose<First, A, B>::type;

}  // namespace ga
