// `float16` and `bfloat16` for users' kernels. They convert to float, in which all arithmetic
// happens, so `a * b + c` is rounded only when it is stored.
#pragma once

#include "dialect/scalars.cuh"
#include "dialect/swapping.cuh"
#include "ops/representation.cuh"

// Neither the class nor its argument is from namespace ga, where a call such as `sqrt(x)` would
// then find rivals to CUDA's functions.
template <bool Brain>
class ga_half {
  using Stored = ga::choose<Brain, ga::bf16, ga::f16>;
  static constexpr ga::u16 infinity = Brain ? 0x7f80 : 0x7c00;
  ga::u16 bits_;

 public:
  ga_half() = default;

  template <class Scalar, class = ga::dialect::IfReal<Scalar>>
  GA_INLINE ga_half(Scalar value) : bits_(ga::dialect::rounded<Stored>(value).bits) {}

  GA_INLINE operator float() const { return ga::widen(Stored{bits_}); }

  GA_INLINE bool iszero() const { return (bits_ & 0x7fff) == 0; }
  GA_INLINE bool isnan() const { return (bits_ & 0x7fff) > infinity; }
  GA_INLINE bool isinf() const { return (bits_ & 0x7fff) == infinity; }
  GA_INLINE bool isfinite() const { return (bits_ & 0x7fff) < infinity; }
  GA_INLINE bool signbit() const { return bits_ >> 15; }

#define GA_ASSIGNMENT(op)                                                  \
  template <class Scalar>                                                  \
  GA_INLINE ga_half& operator op##=(Scalar other) {                        \
    using Float = ga::dialect::Promoted<float, Scalar>;                    \
    return *this = static_cast<float>(*this) op static_cast<Float>(other); \
  }
  GA_ASSIGNMENT(+) GA_ASSIGNMENT(-) GA_ASSIGNMENT(*) GA_ASSIGNMENT(/)
#undef GA_ASSIGNMENT
};

using float16 = ga_half<false>;
using bfloat16 = ga_half<true>;

template <bool Brain> GA_INLINE bool iszero(ga_half<Brain> x) { return x.iszero(); }
template <bool Brain> GA_INLINE bool isnan(ga_half<Brain> x) { return x.isnan(); }
template <bool Brain> GA_INLINE bool isinf(ga_half<Brain> x) { return x.isinf(); }
template <bool Brain> GA_INLINE bool isfinite(ga_half<Brain> x) { return x.isfinite(); }
template <bool Brain> GA_INLINE bool signbit(ga_half<Brain> x) { return x.signbit(); }
// Lest the C library's abs(int) be chosen.
template <bool Brain> GA_INLINE float abs(ga_half<Brain> x) { return ::fabsf(x); }

#define GA_ON_BITS(name)                                                                  \
  template <bool Brain>                                                                   \
  GA_INLINE ga_half<Brain> name(ga_half<Brain> a, ga_half<Brain> b) {                     \
    using Stored = ga::choose<Brain, ga::bf16, ga::f16>;                                  \
    const Stored result = ga::op::name(ga::bit_cast<Stored>(a), ga::bit_cast<Stored>(b)); \
    return ga::bit_cast<ga_half<Brain>>(result);                                          \
  }
GA_ON_BITS(copysign) GA_ON_BITS(nextafter)
#undef GA_ON_BITS

#define GA_ON_FLOATS(Result, name, function)                       \
  template <bool Brain>                                            \
  GA_INLINE Result name(ga_half<Brain> a, ga_half<Brain> b) {      \
    return function(static_cast<float>(a), static_cast<float>(b)); \
  }
GA_ON_FLOATS(ga_half<Brain>, min, ::fminf) GA_ON_FLOATS(ga_half<Brain>, fmin, ::fminf)
GA_ON_FLOATS(ga_half<Brain>, max, ::fmaxf) GA_ON_FLOATS(ga_half<Brain>, fmax, ::fmaxf)
GA_ON_FLOATS(float, pow, ::powf) GA_ON_FLOATS(float, atan2, ::atan2f)
GA_ON_FLOATS(float, fmod, ::fmodf) GA_ON_FLOATS(float, hypot, ::hypotf)
#undef GA_ON_FLOATS

// Beside an integer or a double, several of these functions' own overloads would fit equally well.
#define GA_MIXED(name)                                                     \
  template <bool Brain, class Scalar, class = ga::dialect::IfReal<Scalar>> \
  GA_INLINE auto name(ga_half<Brain> a, Scalar b) {                        \
    using Float = ga::dialect::Promoted<float, Scalar>;                    \
    return name(static_cast<Float>(a), static_cast<Float>(b));             \
  }                                                                        \
  template <bool Brain, class Scalar, class = ga::dialect::IfReal<Scalar>> \
  GA_INLINE auto name(Scalar a, ga_half<Brain> b) {                        \
    using Float = ga::dialect::Promoted<float, Scalar>;                    \
    return name(static_cast<Float>(a), static_cast<Float>(b));             \
  }
GA_MIXED(min) GA_MIXED(max) GA_MIXED(fmin) GA_MIXED(fmax) GA_MIXED(copysign)
GA_MIXED(pow) GA_MIXED(atan2) GA_MIXED(fmod) GA_MIXED(hypot)
#undef GA_MIXED

GA_INLINE float16 atomicAdd(float16* address, float16 term) {
  return ga::bit_cast<float16>(
      ga::dialect::add_half_atomically((ga::f16*)address, ga::bit_cast<ga::f16>(term)));
}
GA_INLINE bfloat16 atomicAdd(bfloat16* address, bfloat16 term) {
  return ga::bit_cast<bfloat16>(
      ga::dialect::add_half_atomically((ga::bf16*)address, ga::bit_cast<ga::bf16>(term)));
}
