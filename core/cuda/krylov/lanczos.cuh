// A step of the Lanczos method with full reorthogonalisation that reads the basis V only once.
//
// The three-term recurrence leaves a vector u = length v + V h, where the drift h is a rounding
// error. Measuring h takes one pass over V and removing it another, so the removal waits for the
// next step's pass, and the operator A is applied to u rather than to v. As A V is known from the
// projected matrix T, the difference is known too: it is the correction g.
//
//   w = A u                                       (by the caller, into the row after u)
//   Measure   a = u.w / length^2,  scale = |w| / length,  g = (T h - a h) / (length scale)
//   Sweep     v = (u - V h) / length                                  (over u)
//             u' = ((w - a u) / length - previous) / scale - V g      (over w)
//             h' = [V v]^H u'
//
// That is sound only while h and g are small beside u'. Where they are not, as when the Krylov
// space closes, the step records that it has failed and the later ones do nothing.
#pragma once

#include "krylov/grid_sum.cuh"
#include "math/float_traits.cuh"

namespace ga::krylov {

// gpuarray/scipy/sparse/linalg/_lanczos.py lays these out.
template <class T>
struct LanczosStep {
  static constexpr int threads = block_threads;
  static constexpr bool cooperative = true;
  using W = Wide<T>;
  using Part = Tile<T>;

  struct State {
    f64 failed_step, length, shift, scale;
  };

  struct Params {
    u64 step;
    // The rows before this one are Ritz vectors, and T couples each to this row alone. The row
    // before the basis holds their sum, weighted by those couplings.
    u64 kept;
    T* basis;
    State* state;
    Shares* shares;
    u64 count, pitch, size;  // `size` rows, and one more for the last u

    GA_INLINE f64* diagonal() const { return (f64*)(state + 1); }
    GA_INLINE f64* coupling() const { return diagonal() + size; }
    GA_INLINE W* drift() const { return (W*)(coupling() + size); }
    GA_INLINE W* correction() const { return drift() + size; }
    GA_INLINE T* row(u64 i) const { return basis + i * pitch; }
    GA_INLINE bool has_failed() const { return state->failed_step < (f64)step; }
  };
};

template <class T>
struct Measure : LanczosStep<T> {
  using Base = LanczosStep<T>;
  using typename Base::Params;
  using typename Base::Part;
  using typename Base::W;
  using Shared = GridSum<c128>;  // of two real sums

  // Element `i` of (T - shift) h.
  static GA_INLINE W shifted_drift(const Params& p, u64 i, f64 shift) {
    const W* h = p.drift();
    const f64* coupling = p.coupling();
    W sum = scaled(p.diagonal()[i] - shift, h[i]);
    const u64 next = i < p.kept ? p.kept : i + 1;
    if (next < p.step) sum = sum + scaled(coupling[i], h[next]);
    if (i >= p.kept) {
      for (u64 c = i == p.kept ? 0 : i - 1; c < i; ++c) sum = sum + scaled(coupling[c], h[c]);
    }
    return sum;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    if (p.has_failed()) return;
    c128 sums = {};
    Part::for_all(thread, p.count, true, [&](Part part) {
      T u[Part::each], w[Part::each];
      part.load(p.row(p.step), u);
      part.load(p.row(p.step + 1), w);
      GA_UNROLL
      for (int e = 0; e < Part::each; ++e) {
        sums.re = real_part(add_inner(u[e], w[e], of_real<W>(sums.re)));
        sums.im = real_part(add_inner(w[e], w[e], of_real<W>(sums.im)));
      }
    });
    if (!shared.finish(thread, p.shares, sums)) return;

    auto& state = *p.state;
    if (thread.index() == 0) {
      state.shift = sums.re / (state.length * state.length);
      state.scale = sqrt(sums.im) / state.length;
    }
    thread.barrier();
    const u32 i = thread.index();
    if (i < p.step) {
      const f64 weight = 1 / (state.length * state.scale);
      p.correction()[i] = scaled(weight, shifted_drift(p, i, state.shift));
    }
  }
};

// It has a thread and a slot for each of `step + 2` sums: with the rows of V, with v, and of u'
// with itself.
template <class T>
struct Sweep : LanczosStep<T> {
  using Base = LanczosStep<T>;
  using typename Base::Params;
  using typename Base::Part;
  using typename Base::W;
  using R = Real<T>;
  static constexpr int each = Part::each, group = 4;

  struct Shared {
    union {
      T of_teams[teams][block_threads];
      W totals[block_threads];
    };
    T drift[block_threads], correction[block_threads];
    bool last;
  };

  // Adds four sums of every lane to a team's slots from `first` up to `end`. Lanes trade halves of
  // what they hold, which takes 6 shuffles where one sum after another would take 20.
  static GA_INLINE void add_to_slots(const Thread& thread, const T (&sums)[group], T* slots,
                                     u32 first, u32 end) {
    const u32 lane = thread.index() % team_size;
    const auto trade = [&](T low, T high, u32 bit) {
      const bool upper = lane & bit;
      const T kept = upper ? high : low, sent = upper ? low : high;
      return kept + shuffle_in_team(thread, sent, lane ^ bit);
    };
    const T even = trade(sums[0], sums[2], 16), odd = trade(sums[1], sums[3], 16);
    T sum = trade(even, odd, 8);
    GA_UNROLL
    for (u32 bit = 4; bit > 0; bit /= 2) sum = sum + shuffle_in_team(thread, sum, lane ^ bit);
    const u32 slot = first + lane / 8;
    if (lane % 8 == 0 && slot < end) slots[slot] = slots[slot] + sum;
  }

  static GA_INLINE void sweep(const Params& p, const Thread& thread, Shared& shared) {
    const auto state = *p.state;
    const u32 j = (u32)p.step;
    const bool follows_restart = j == p.kept;
    const T* previous = follows_restart ? p.basis - p.pitch : p.row(j - 1);
    const R of_w = (R)(1 / (state.length * state.scale)), shift = (R)state.shift;
    const R of_previous = (R)((follows_restart ? 1 : p.coupling()[j - 1]) / state.scale);
    const R of_v = (R)(1 / state.length);
    T* slots = shared.of_teams[thread.index() / team_size];
    Part::for_all(thread, p.count, false, [&](Part part) {
      if (part.first - thread.index() % 64 >= p.count) return;  // whole warps of either width
      T v[each], u[each], small[each];
      part.load(p.row(j), v);
      part.load(p.row(j + 1), u);
      part.load(previous, small);
      GA_UNROLL
      for (int e = 0; e < each; ++e) {
        u[e] = scaled(of_w, u[e] - scaled(shift, v[e])) - scaled(of_previous, small[e]);
        small[e] = {};
      }
      GA_NO_UNROLL
      for (u32 first = 0; first < j; first += group) {
        T rows[group][each], sums[group] = {};
        GA_UNROLL
        for (u32 r = 0; r < group; ++r) {
          Part{part.first, first + r < j ? p.count : 0}.load(p.row(first + r), rows[r]);
        }
        GA_UNROLL
        for (u32 r = 0; r < group; ++r) {
          const T h = shared.drift[first + r], g = shared.correction[first + r];
          GA_UNROLL
          for (int e = 0; e < each; ++e) {
            v[e] = multiply_add(-h, rows[r][e], v[e]);
            small[e] = multiply_add(g, rows[r][e], small[e]);
            sums[r] = multiply_add(conjugate(rows[r][e]), u[e], sums[r]);
          }
        }
        add_to_slots(thread, sums, slots, first, j);
      }
      T sums[group] = {};
      GA_UNROLL
      for (int e = 0; e < each; ++e) {
        v[e] = scaled(of_v, v[e]);
        u[e] = u[e] - small[e];
        sums[0] = multiply_add(conjugate(v[e]), u[e], sums[0]);
        sums[1] = multiply_add(conjugate(u[e]), u[e], sums[1]);
      }
      part.store(p.row(j), v);
      part.store(p.row(j + 1), u);
      add_to_slots(thread, sums, slots, j, j + 2);
    });
  }

  // Leaves the grid's sums in `totals`. The threads form as many ranks of one thread a sum as fit.
  static GA_INLINE void add_shares(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), slots = (u32)p.step + 2, ranks = block_threads / slots;
    W sum = {};
    if (t < ranks * slots) {
      constexpr u32 in_flight = 8;
      const u32 end = thread.blocks() * slots, stride = ranks * slots;
      for (u32 first = t; first < end; first += in_flight * stride) {
        W loaded[in_flight];
        GA_UNROLL
        for (u32 i = 0; i < in_flight; ++i) {
          const u32 share = first + i * stride;
          loaded[i] = share < end ? p.shares->template get<W>(share) : W{};
        }
        GA_UNROLL
        for (u32 i = 0; i < in_flight; ++i) sum = sum + loaded[i];
      }
    }
    shared.totals[t] = sum;
    thread.barrier();
    if (t < slots) {
      for (u32 rank = 1; rank < ranks; ++rank) sum = sum + shared.totals[rank * slots + t];
      // The rows are orthonormal, so V^H V g is g.
      shared.totals[t] = t < p.step ? sum - cast<W>(shared.correction[t]) : sum;
    }
    thread.barrier();
  }

  static GA_INLINE void conclude(const Params& p, const Shared& shared) {
    auto& state = *p.state;
    const u32 j = (u32)p.step;
    f64 drift = 0, correction = 0;
    for (u32 i = 0; i <= j; ++i) {
      drift += squared(shared.totals[i]);
      correction += squared(shared.correction[i]);
    }
    const f64 whole = real_part(shared.totals[j + 1]);
    const f64 least = FloatTraits<R>::power_of_two(-FloatTraits<R>::digits);
    // Below this scale the squares that Measure adds lose their digits.
    const f64 least_scale = 1e-140;
    if (!(whole > least && 100 * (drift + correction) < whole && state.scale > least_scale)) {
      state.failed_step = j;
      return;
    }
    const f64 leaked = j > p.kept ? p.coupling()[j - 1] * real_part(shared.drift[j - 1]) : 0;
    p.diagonal()[j] =
        state.shift - leaked / state.length + real_part(shared.totals[j]) * state.scale;
    state.length = sqrt(whole - drift);
    p.coupling()[j] = state.length * state.scale;
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    if (p.has_failed()) return;
    const u32 t = thread.index(), slots = (u32)p.step + 2;
    shared.drift[t] = t < p.step ? cast<T>(p.drift()[t]) : T{};
    shared.correction[t] = t < p.step ? cast<T>(p.correction()[t]) : T{};
    for (u32 i = t % team_size; i < slots; i += team_size) shared.of_teams[t / team_size][i] = {};
    thread.barrier();
    sweep(p, thread, shared);
    thread.barrier();
    if (t < slots) {
      W share = {};
      GA_UNROLL
      for (u32 team = 0; team < teams; ++team) {
        share = share + cast<W>(shared.of_teams[team][t]);
      }
      p.shares->put((u64)thread.block() * slots + t, share);
      fence();
    }
    if (!p.shares->arrives_last(thread, shared.last)) return;
    add_shares(p, thread, shared);
    if (t <= p.step) p.drift()[t] = shared.totals[t];
    if (t == 0) conclude(p, shared);
  }
};

}  // namespace ga::krylov
