// Forward transforms of 2, 3, 4, 5, 7 and 8 points in registers, and the roots of unity.
#pragma once

#include "fourier/spectrum.cuh"
#include "math/trigonometric.cuh"

namespace ga::fourier {

template <class T>
GA_INLINE Bin<T> sum(Bin<T> a, Bin<T> b) { return {a.re + b.re, a.im + b.im}; }

template <class T>
GA_INLINE Bin<T> difference(Bin<T> a, Bin<T> b) { return {a.re - b.re, a.im - b.im}; }

template <class T>
GA_INLINE Bin<T> product(Bin<T> a, Bin<T> b) {
  return {fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
}

// Times -i.
template <class T>
GA_INLINE Bin<T> quarter_turn(Bin<T> a) { return {a.im, -a.re}; }

// exp(-2 pi i k / n), where `quarters` is 4 / n. Whole quarter turns come off in integers.
template <class T>
GA_INLINE Bin<T> root_of_unity(i64 k, i64 n, T quarters) {
  const int whole = (int)rint((T)k * quarters);
  const T rest = (T)(4 * k - whole * n) * (quarters * (pi<T> / 8));
  return {elementary::sin_in_quadrant(rest, whole + 1),
          elementary::sin_in_quadrant(rest, whole + 2)};
}

// exp(2 pi i k / R) for an odd radix R and 0 < k < R.
template <class T, int R>
GA_INLINE Bin<T> odd_root(int k) {
  const int j = 2 * k < R ? k : R - k;
  const f64 cosine = R == 3   ? -0.5
                     : R == 5 ? (j == 1 ? 0.30901699437494742410 : -0.80901699437494742410)
                     : j == 1 ? 0.62348980185873353053
                     : j == 2 ? -0.22252093395631440429
                              : -0.90096886790241912624;
  const f64 sine = R == 3   ? 0.86602540378443864676
                   : R == 5 ? (j == 1 ? 0.95105651629515357212 : 0.58778525229247312917)
                   : j == 1 ? 0.78183148246802980871
                   : j == 2 ? 0.97492791218182360702
                            : 0.43388373911755812048;
  return {(T)cosine, (T)(j == k ? sine : -sine)};
}

// Points j and R - j share their cosines, and so do the results k and R - k.
template <class T, int R>
GA_INLINE void odd_butterfly(Bin<T> (&x)[R]) {
  constexpr int H = R / 2;
  const Bin<T> first = x[0];
  Bin<T> sums[H], differences[H];
  GA_UNROLL
  for (int j = 0; j < H; ++j) {
    sums[j] = sum(x[j + 1], x[R - 1 - j]);
    differences[j] = difference(x[j + 1], x[R - 1 - j]);
    x[0] = sum(x[0], sums[j]);
  }
  GA_UNROLL
  for (int k = 1; k <= H; ++k) {
    Bin<T> even = first, odd = {0, 0};
    GA_UNROLL
    for (int j = 0; j < H; ++j) {
      const Bin<T> w = odd_root<T, R>((j + 1) * k % R);
      even = {fma(w.re, sums[j].re, even.re), fma(w.re, sums[j].im, even.im)};
      odd = {fma(w.im, differences[j].re, odd.re), fma(w.im, differences[j].im, odd.im)};
    }
    x[k] = sum(even, quarter_turn(odd));
    x[R - k] = difference(even, quarter_turn(odd));
  }
}

template <class T, int R>
GA_INLINE void butterfly(Bin<T> (&x)[R]) {
  if constexpr (R % 2 == 0) {
    constexpr int H = R / 2;
    Bin<T> even[H], odd[H];
    GA_UNROLL
    for (int j = 0; j < H; ++j) even[j] = x[2 * j], odd[j] = x[2 * j + 1];
    butterfly(even);
    butterfly(odd);
    GA_UNROLL
    for (int k = 0; k < H; ++k) {
      const int eighths = 8 * k / R;
      const T half_root = (T)0.70710678118654752440;
      Bin<T> z = odd[k];
      if (eighths & 1) z = {(z.re + z.im) * half_root, (z.im - z.re) * half_root};
      if (eighths & 2) z = quarter_turn(z);
      x[k] = sum(even[k], z);
      x[k + H] = difference(even[k], z);
    }
  } else if constexpr (R > 1) {
    odd_butterfly(x);
  }
}

}  // namespace ga::fourier
