// One panel of the factorisation A = L D L' with Bunch and Kaufman's pivots, where ' transposes
// and for a Hermitian matrix also conjugates. A column is brought up to date only when the search
// for a pivot needs it. The caller then subtracts the whole panel from the rest, as one product.
//
// A panel starts at column `base`, or at the next if the last panel ended inside a 2 by 2 pivot. So
// its buffers have one column more than `width`, and the columns that it does not use are zero.
#pragma once

#include "math/real_or_complex.cuh"
#include "types/complex.cuh"

namespace ga {

template <class T>
struct IndefinitePanel {
  static constexpr int threads = 1024;
  static constexpr bool cooperative = true;
  using R = f64;
  static_assert(is_same<Real<T>, R>);

  // Each matrix is dense and column-major, with `n` rows, and its offsets fit in 32 bits.
  struct Params {
    T* a;            // the lower triangle of what is left to factor, with the exchanges made
    T* multipliers;  // this panel's columns of L, in the rows of `a`
    T* columns;      // the same of L D
    T* lu;           // L, in the rows of the original matrix; starts as zeros
    T* d;            // starts as zeros
    i64* order;      // the original row at each position
    i64 count, n, base, width;
    i64 by_warps;  // whether a matrix has one warp and not a block
    i64 hermitian, last_of_ties;
  };

  struct Largest {
    R size;
    u32 row;
  };

  struct Shared {
    Largest of_warps[threads / 32];
  };

  static GA_INLINE T minus_product(T sum, T a, T b) {
    if constexpr (is_complex<T>) {
      return {fma(a.im, b.im, fma(-a.re, b.re, sum.re)),
              fma(-a.im, b.re, fma(-a.re, b.im, sum.im))};
    } else {
      return fma(-a, b, sum);
    }
  }

  // Division is long, so there is one copy of it.
  static GA_NOINLINE R ratio(R a, R b) { return a / b; }

  static GA_INLINE T quotient(T a, T b) {
    if constexpr (is_complex<T>) return complex_quotient(a, b);
    else return ratio(a, b);
  }

  // Dividing `b` by its size first keeps its square in range.
  static GA_NOINLINE c128 complex_quotient(c128 a, c128 b) {
    const R size = taxicab(b);
    const c128 unit = {ratio(b.re, size), -ratio(b.im, size)}, product = a * unit;
    const R scale = size * (unit.re * unit.re + unit.im * unit.im);
    return {ratio(product.re, scale), ratio(product.im, scale)};
  }

  // The threads that share one matrix.
  struct Crew {
    const Params& p;
    const Thread& thread;
    Shared& shared;
    u32 lane, lanes, n;
    T *a, *multipliers, *columns, *lu, *d;
    i64* order;

    GA_INLINE void wait() const {
      if ((u32)p.by_warps) thread.warp_barrier();
      else thread.barrier();
    }

    GA_INLINE T mirrored(T x) const {
      if constexpr (is_complex<T>) x.im = (u32)p.hermitian ? -x.im : x.im;
      return x;
    }

    GA_INLINE Largest larger(Largest x, Largest y) const {
      const bool wins_tie = (y.row > x.row) == ((u32)p.last_of_ties != 0);
      return y.size > x.size || (y.size == x.size && wins_tie) ? y : x;
    }

    // Every thread gets the result, and sees what the others wrote before the call.
    GA_INLINE Largest largest_of_all(Largest mine) const {
      const u32 width = thread.warp_size(), place = thread.index() & (width - 1);
      GA_NO_UNROLL
      for (int round = p.by_warps ? 1 : 0;; ++round) {
        GA_NO_UNROLL
        for (u32 distance = 1; distance < width; distance *= 2) {
          const u32 other = place ^ distance;
          const u64 bits = bit_cast<u64>(mine.size);
          const u64 high = thread.shuffle((u32)(bits >> 32), other);
          const R size = bit_cast<R>(high << 32 | thread.shuffle((u32)bits, other));
          mine = larger(mine, {size, thread.shuffle(mine.row, other)});
        }
        if (round == 0 && place == 0) shared.of_warps[thread.index() / width] = mine;
        wait();
        if (round == 1) return mine;
        mine = shared.of_warps[place & (threads / width - 1)];
      }
    }

    // Writes column `q` from row `k` down, less the panel's first `done` terms. Returns its largest
    // element off the diagonal.
    GA_INLINE Largest bring_up_to_date(u32 q, u32 k, u32 done, T* target) const {
      Largest largest = {0, q};
      GA_NO_UNROLL
      for (u32 i = k + lane; i < n; i += lanes) {
        T value = a[i >= q ? i + q * n : q + i * n];
        if (i < q) value = mirrored(value);
        constexpr u32 in_flight = sizeof(T) > 8 ? 2 : 4;
        GA_NO_UNROLL
        for (u32 column = 0; column < done * n; column += in_flight * n) {
          T x[in_flight] = {}, y[in_flight] = {};
          GA_UNROLL
          for (u32 u = 0, at = column; u < in_flight; ++u, at += n) {
            if (at < done * n) x[u] = multipliers[at + i], y[u] = columns[at + q];
          }
          GA_UNROLL
          for (u32 u = 0; u < in_flight; ++u) value = minus_product(value, x[u], mirrored(y[u]));
        }
        if constexpr (is_complex<T>) {
          if (i == q && p.hermitian) value.im = 0;
        }
        target[i] = value;
        if (i != q) largest = larger(largest, {taxicab(value), i});
      }
      return largest_of_all(largest);
    }

    // Exchanges the positions `near` and `far`. Column `near` of `a` is not needed again.
    GA_INLINE void exchange(u32 near, u32 far, u32 slots) const {
      GA_NO_UNROLL
      for (u32 i = near + lane; i < n; i += lanes) {
        const T value = a[i + near * n];
        const bool crosses = i > near && i < far;
        const u32 place = crosses ? far + i * n : (i == near ? far : i) + far * n;
        if (i != far) a[place] = crosses ? mirrored(value) : value;
      }
      GA_NO_UNROLL
      for (u32 t = lane; t < 2 * slots; t += lanes) {
        T* const column = (t & 1 ? multipliers : columns) + (t >> 1) * n;
        const T held = column[near];
        column[near] = column[far];
        column[far] = held;
      }
      if (lane == 0) {
        const i64 held = order[near];
        order[near] = order[far];
        order[far] = held;
      }
    }

    // Divides by the pivot at `k`, of `step` rows. A pivot of one row has its column in `source`.
    GA_INLINE void eliminate(u32 k, u32 step, const T* source) const {
      const u32 slot = (k - (u32)p.base) * n;
      const T pivot = source[k];
      T first_ratio{}, second_ratio{}, scale{};
      if (step == 2) {
        // The element off the diagonal is the largest, so dividing through by it avoids overflow.
        const T off = source[k + 1], last = source[n + k + 1];
        first_ratio = quotient(last, off);
        second_ratio = quotient(pivot, mirrored(off));
        const T remainder = minus_product(of_real<T>(1), first_ratio, second_ratio);
        scale = quotient(of_real<T>(-1), remainder * off);
        if (lane == 0) {
          T* const block = d + k + k * n;
          block[1] = off, block[n] = mirrored(off), block[n + 1] = last;
        }
      }
      if (lane == 0) d[k + k * n] = pivot;
      GA_NO_UNROLL
      for (u32 i = k + lane; i < n; i += lanes) {
        const T x = source[i];
        const bool is_below = i >= k + step;
        T factor = x;
        if (step == 2) {
          const T y = source[n + i];
          factor = -minus_product(y, first_ratio, x) * mirrored(scale);
          const T next = is_below ? -minus_product(x, second_ratio, y) * scale : of_real<T>(i > k);
          multipliers[slot + n + i] = lu[(u32)order[i] + (k + 1) * n] = next;
        } else if (is_below) {
          columns[slot + i] = x;
          if (pivot != T{}) factor = quotient(x, pivot);
        }
        multipliers[slot + i] = lu[(u32)order[i] + k * n] = is_below ? factor : of_real<T>(i == k);
      }
    }

    GA_INLINE void factor() const {
      const R threshold = R(0.6403882032022076);  // (1 + sqrt(17)) / 8 bounds the growth best
      const u32 base = (u32)p.base, width = (u32)p.width, end = base + width < n ? base + width : n;
      GA_NO_UNROLL
      for (u32 i = base + lane; i < n; i += lanes) {
        if (base == 0) order[i] = i;
        multipliers[i] = columns[i] = multipliers[i + width * n] = columns[i + width * n] = T{};
      }
      u32 k = base + (base > 0 && d[base + (base - 1) * n] != T{});
      wait();
      GA_NO_UNROLL
      while (k < end) {
        const u32 done = k - base;
        T* const own = columns + done * n;
        const T* source = own;
        u32 row = k, step = 1;
        R diagonal = 0, column_largest = 0;
        // Column `k`, and then if its diagonal is too small, that of its largest element.
        GA_NO_UNROLL
        for (T* target = own;; target += n) {
          const Largest largest = bring_up_to_date(row, k, done, target);
          const R on_diagonal = taxicab(target[row]);
          const bool is_enough = !(on_diagonal < threshold * largest.size);
          if (target == own) {
            if (is_enough) break;
            diagonal = on_diagonal, column_largest = largest.size, row = largest.row;
            continue;
          }
          const R needed = threshold * column_largest * ratio(column_largest, largest.size);
          // Where `needed` underflows, it must not admit a pivot of zero.
          if (diagonal >= needed && diagonal > 0) row = k;
          else if (is_enough) source = target;
          else step = 2;
          break;
        }
        if (row > k + step - 1) {
          wait();
          exchange(k + step - 1, row, done + 2);
          wait();
        }
        eliminate(k, step, source);
        wait();
        k += step;
      }
    }
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 lanes = p.by_warps ? thread.warp_size() : threads;
    const u32 crews = p.by_warps ? threads / thread.warp_size() : 1;
    const u32 crew = p.by_warps ? thread.index() / thread.warp_size() : 0;
    const i64 square = p.n * p.n, panel = p.n * (p.width + 1);
    GA_NO_UNROLL
    for (i64 m = (i64)crew * thread.blocks() + thread.block(); m < p.count;
         m += (i64)crews * thread.blocks()) {
      Crew{p, thread, shared, thread.index() & (lanes - 1), lanes, (u32)p.n,
           p.a + m * square, p.multipliers + m * panel, p.columns + m * panel,
           p.lu + m * square, p.d + m * square, p.order + m * p.n}.factor();
    }
  }
};

}  // namespace ga
