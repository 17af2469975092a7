// Eigenvalues of small Hermitian matrices, and singular values of any, by two-sided Jacobi sweeps.
//
// The vectors are products of rotations, so they are orthonormal whatever the rank. A tall matrix
// is made square with columns of zeros, which no rotation mixes with the others. As in NumPy, the
// arithmetic is in double precision even if the arrays are not.
#pragma once

#include "skeletons/frame.cuh"
#include "spectra/rotations.cuh"

namespace ga {

// A team of `order / 2 * lanes` threads takes a matrix: `lanes` of them for each pair of a round.
template <class T, int Bytes>
struct Jacobi {
  static constexpr int threads = 128;
  static constexpr bool cooperative = true;
  static constexpr u32 sweeps = 60;
  enum Outcome : i32 { done, not_finite, unconverged };

  struct Shared {
    T planes[Bytes / sizeof(T)];
    u32 peaks[threads];  // the biased exponent of each matrix's largest part
    u32 busy_until;      // one more than the last sweep that rotated anything
  };

  // A stack of matrices, of which `rows` by `columns` are read or written. Steps count elements.
  struct Stack {
    void* data;
    i64 matrix, row, column, rows, columns;
  };

  struct Params {
    Stack input;       // if `hermitian`, its lower triangle is read
    Stack vectors[2];  // the left ones, and the conjugates of the right ones
    void* values;
    i32* outcomes;
    T* scratch;  // holds the planes if it is given
    i64 count, per_block, lanes;
    i64 planes;  // the matrix, then as many sets of vectors as are wanted
    i64 hermitian, conjugated, single;
  };

  using Single = choose<is_complex<T>, c64, f32>;

  static GA_INLINE T load(const Params& p, i64 at) {
    if (!p.single) return ((const T*)p.input.data)[at];
    return cast<T>(((const Single*)p.input.data)[at]);
  }

  static GA_INLINE u32 higher_exponent(u32 exponent, f64 x) {
    const u32 other = (u32)(bit_cast<u64>(x) >> 52) & 0x7ff;
    return other > exponent ? other : exponent;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    using namespace rotations;
    const u32 order = p.input.rows, columns = p.input.columns, lanes = p.lanes, planes = p.planes;
    const u32 pitch = order | 1, plane = order * pitch;  // odd, for the banks of shared memory
    const u32 pairs = order / 2, team = pairs * lanes;
    const u32 slot = thread.index() / team, member = thread.index() - slot * team;
    const u32 lane = member / pairs, pair = member - lane * pairs;
    const i64 matrix = (i64)thread.block() * (u32)p.per_block + slot;
    const bool active = slot < (u32)p.per_block && matrix < p.count, hermitian = p.hermitian;
    const u32 extent = active ? order : 0, size = planes * plane | 1;
    T* const w = p.scratch ? p.scratch + matrix * size : shared.planes + (active ? slot * size : 0);

    shared.peaks[thread.index()] = 0;
    if (thread.index() == 0) shared.busy_until = 0;
    thread.barrier();
    u32 peak = 0;
    GA_NO_UNROLL
    for (u32 i = 0; i < extent; ++i) {
      GA_NO_UNROLL
      for (u32 j = member; j < order; j += team) {
        const bool mirror = hermitian && j > i;
        const i64 at = (mirror ? j : i) * p.input.row + (mirror ? i : j) * p.input.column;
        T x = j < columns ? load(p, matrix * p.input.matrix + at) : T{};
        if constexpr (is_complex<T>) {
          x.im = hermitian && i == j ? 0 : mirror != (bool)p.conjugated ? -x.im : x.im;
          peak = higher_exponent(peak, x.im);
        }
        peak = higher_exponent(peak, real_part(x));
        w[i * pitch + j] = x;
        GA_NO_UNROLL
        for (u32 k = 1; k < planes; ++k) w[k * plane + i * pitch + j] = of_real<T>(i == j);
      }
    }
    raise_to(&shared.peaks[slot], peak);
    thread.barrier();

    // A matrix that is not finite becomes all NaN, which takes no rotation.
    peak = shared.peaks[slot];
    const u32 exponent = peak < 1 ? 1 : peak > 2045 ? 2045 : peak;
    const f64 validity = peak == 0x7ff ? bit_cast<f64>(0x7ff8ull << 48) : 1.0;
    const f64 scale = power_of_two(2046 - exponent) * validity;
    GA_NO_UNROLL
    for (u32 i = member; i < extent * pitch; i += team) w[i] = times(w[i], scale);
    thread.barrier();

    // The rounds of a tournament: the indices of a ring pair up around each of them in turn.
    const u32 ring = (order - 1) | 1, distance = pair + (order & 1);
    const f64 tolerance = p.single ? 0x1p-56 : 0x1p-104;  // squared
    u32 sweep = 0, busy_until = 0;
    GA_NO_UNROLL
    for (; sweep < sweeps && shared.busy_until == sweep; ++sweep) {
      GA_NO_UNROLL
      for (u32 round = 0; round < ring; ++round) {
        const u32 ahead = round + distance < ring ? round + distance : round + distance - ring;
        const u32 behind = round >= distance ? round - distance : round + ring - distance;
        const u32 other = distance ? behind : ring;
        const u32 i = ahead < other ? ahead : other, j = ahead < other ? other : ahead;
        T *const upper = w + i * pitch, *const lower = w + j * pitch;
        Diagonalizer<T> turn;
        T a{}, d{};
        bool turns = false;
        if (active) {
          a = upper[i], d = lower[j];
          const T b = upper[j], c = lower[i];
          const f64 off = taxicab(b) + taxicab(c);
          const f64 diagonal = taxicab(a) * taxicab(j < columns ? d : a);
          turns = off * off > fma(diagonal, tolerance, 1e-290);
          if (turns) turn = Diagonalizer<T>(a, b, c, d, hermitian);
        }
        // The columns of each plane take their turn, and then the rows of the matrix.
        GA_NO_UNROLL
        for (u32 k = 0; k <= planes; ++k) {
          const bool rows = k == planes;
          if (k == 0 || rows) thread.barrier();
          if (!turns) continue;
          Rotation<T> by = turn.right;
          if (k == 1) by = turn.left;
          if (rows) by = {conjugate(turn.left.c), conjugate(turn.left.s)};
          const u32 along = rows ? 1 : pitch, across = rows ? pitch : 1;
          T* x = w + ((rows ? 0 : k * plane) + i * across + lane * along);
          GA_NO_UNROLL
          for (u32 place = lane; place < order; place += lanes, x += lanes * along) {
            T first = x[0], second = x[(j - i) * across];
            by.apply(first, second);
            x[0] = first, x[(j - i) * across] = second;
          }
        }
        if (turns) {
          shared.busy_until = busy_until = sweep + 1;
          // `lanes` is a power of two, and these are the lanes that have just written there.
          if ((i & (lanes - 1)) == lane) {
            lower[i] = T{};
            if (hermitian) upper[i] = of_real<T>(real_part(a) - turn.shift);
          }
          if ((j & (lanes - 1)) == lane) {
            upper[j] = T{};
            if (hermitian) lower[j] = of_real<T>(real_part(d) + turn.shift);
          }
        }
        thread.barrier();
      }
    }

    // A singular value leaves its sign or phase beside it, for its left vector.
    GA_NO_UNROLL
    for (u32 j = member; j < extent; j += team) {
      T x = w[j * pitch + j], phase = of_real<T>(1);
      if (!hermitian && taxicab(x) > 0) {
        if constexpr (is_complex<T>) {
          phase = Rotation<T>::along(times(x, scale_for(taxicab(x) + 1e-300)), T{}).c;
        } else {
          phase = copysign(1.0, x);
        }
        x = of_real<T>(real_part(product(conjugate(phase), x)));
      }
      w[j * pitch + j] = x;
      w[j * pitch + !j] = phase;
    }
    if (busy_until == sweeps) shared.peaks[slot] = ~0u;
    thread.barrier();

    if (active && member == 0) {
      p.outcomes[matrix] = peak == 0x7ff ? not_finite : shared.peaks[slot] == ~0u ? unconverged : done;
    }
    const f64 direction = hermitian ? 1 : -1;
    GA_NO_UNROLL
    for (u32 j = member; j < extent; j += team) {
      const f64 value = real_part(w[j * pitch + j]);
      u32 place = 0;
      GA_NO_UNROLL
      for (u32 i = 0; i < order; ++i) {
        const f64 lead = direction * (value - real_part(w[i * pitch + i]));
        place += lead > 0 || (!(lead < 0) && i < j);
      }
      if (place < columns) {
        const f64 result = value * power_of_two(exponent);
        if (p.single) ((f32*)p.values)[matrix * columns + place] = (f32)result;
        else ((f64*)p.values)[matrix * columns + place] = result;
      }
      GA_NO_UNROLL
      for (u32 k = 1; k < planes; ++k) {
        const Stack& out = p.vectors[k - 1];
        const T phase = times(k == 1 ? w[j * pitch + !j] : of_real<T>(1), validity);
        i64 at = matrix * out.matrix + place * out.column;
        const u32 rows = place < (u32)out.columns ? out.rows : 0;
        GA_NO_UNROLL
        for (u32 i = 0; i < rows; ++i, at += out.row) {
          const T stored = w[k * plane + i * pitch + j];
          const T x = product(phase, k == 1 ? stored : conjugate(stored));
          if (p.single) ((Single*)out.data)[at] = cast<Single>(x);
          else ((T*)out.data)[at] = x;
        }
      }
    }
  }
};

}  // namespace ga
