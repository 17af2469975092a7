// What kind of element a type is.
#pragma once

#include "types/complex.cuh"
#include "types/half.cuh"

namespace ga {

template <class T, class... Candidates>
inline constexpr bool is_one_of = (is_same<T, Candidates> || ...);

template <class T> inline constexpr bool is_bool = is_same<T, bool>;
// Signed integers only: false for floats.
template <class T> inline constexpr bool is_signed = is_one_of<T, i8, i16, i32, i64>;
template <class T> inline constexpr bool is_unsigned = is_one_of<T, u8, u16, u32, u64>;
template <class T> inline constexpr bool is_integer = is_signed<T> || is_unsigned<T>;
template <class T> inline constexpr bool is_half = is_one_of<T, f16, bf16>;
template <class T> inline constexpr bool is_float = is_one_of<T, f32, f64>;
template <class T> inline constexpr bool is_complex = is_one_of<T, c64, c128>;

// The type of one part of a complex number; any other type is its own.
template <class T> using Real = choose<is_same<T, c64>, f32, choose<is_same<T, c128>, f64, T>>;

// What `widen` returns.
template <class T> using Widened = choose<is_half<T>, f32, T>;

// Where integer arithmetic on T wraps around: C++ would promote a narrower unsigned type to int,
// whose overflow is undefined.
template <class T> using Wrapping = choose<sizeof(T) <= 4, u32, u64>;

}  // namespace ga
