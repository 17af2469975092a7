// Factors matrices of order 32 at most, and solves with them, in one launch.
//
// A team has one matrix in shared memory, and each of its lanes has one row. Columns pass through
// registers a panel at a time, so that one read of a factor serves the whole panel.
//
// An element's products are summed first and subtracted once, and a column is scaled by its pivot's
// reciprocal. OpenBLAS rounds in that order too, so a small matrix that NumPy finds singular
// usually is so here.
#pragma once

#include "factors/reciprocal.cuh"
#include "factors/team.cuh"
#include "skeletons/walk.cuh"

namespace ga {

// Matrices of one shape, with strides in bytes.
struct Stack {
  char* data;
  i64 step, row, column;

  // Not a reference to the element, which would tell the compiler that `data` is not null.
  GA_INLINE char* address(i64 matrix, i64 i, i64 j) const {
    return data + matrix * step + i * row + j * column;
  }
};

// As in gpuarray/_routines/algebra/factors/small.py.
enum class SmallTask : u64 { lu, cholesky, lower, unit_lower, upper, unit_upper };

template <class T, int Threads, int ColumnsOfTeam>
struct SmallSystems {
  static constexpr int threads = Threads;
  static constexpr bool cooperative = true;
  static constexpr int panel = 4;
  // Odd, so that neither a row nor a column lies in one bank.
  static constexpr u32 pitch = threads + 1;
  using R = Real<T>;

  struct Params {
    SmallTask task;
    u64 count, order, log_team;
    Stack a;
    Stack b;  // Without data, the identity.
    Stack x;
    u64 width;           // The columns of `b` and `x`.
    Divisor<u64> parts;  // The teams that divide those, each of which factors `a` for itself.
    // The outputs below are optional.
    Stack factors;
    T* diagonal;  // U's, with the sign changed wherever rows were exchanged.
    i32* pivots;  // From 1, as LAPACK counts.
    i32* info;    // The first pivot that fails, from 1, or 0.
  };

  struct Shared {
    T columns[team_size * pitch];
  };

  // One lane's state.
  struct Row {
    Team team;
    u32 n;
    T* matrix;
    u32 slot;  // The row of `a` that this lane has, which stays in its place in shared memory.
    u32 pivot;
    bool failed;
    T x[panel];

    GA_INLINE T& at(u32 column) { return matrix[column * pitch + slot]; }

    // Lanes go along the axis with the shorter stride. Storing zeroes the upper triangle if asked.
    template <bool Load>
    GA_INLINE void move(const Stack& stack, u64 index, bool only_lower) {
      const bool down = stack.row < stack.column;
      char* global = stack.address(index, down ? team.lane : 0, down ? 0 : team.lane);
      T* local = matrix + team.lane * (down ? 1 : pitch);
      const i64 global_step = down ? stack.column : stack.row;
      const u32 local_step = down ? pitch : 1;
      if (team.lane >= n) return;
      if constexpr (Load) {
        GA_NO_UNROLL
        for (u32 start = 0; start < n; start += panel) {
          GA_UNROLL
          for (u32 c = 0; c < panel; ++c, global += global_step) {
            if (start + c < n) x[c] = *(const T*)global;
          }
          GA_UNROLL
          for (u32 c = 0; c < panel; ++c) {
            if (start + c < n) local[(start + c) * local_step] = x[c];
          }
        }
      } else {
        if (down) local = &at(0);
        GA_NO_UNROLL
        for (u32 k = 0; k < n; ++k, global += global_step) {
          const bool above = down ? k > team.lane : k < team.lane;
          *(T*)global = only_lower && above ? T{} : local[k * local_step];
        }
      }
    }

    // Forward substitution with the first `steps` columns of a unit lower triangle. It leaves in
    // `sums` what is to be subtracted from `x`.
    GA_INLINE void eliminate(u32 steps, T (&sums)[panel]) {
      GA_NO_UNROLL
      for (u32 k = 0; k < steps; ++k) {
        const bool below = team.lane > k && team.lane < n;
        const T factor = below ? at(k) : T{};
        GA_UNROLL
        for (u32 c = 0; c < panel; ++c) {
          const T known = team.from(k, x[c] - sums[c]);
          if (below) sums[c] = multiply_add(factor, known, sums[c]);
        }
      }
    }

    // Substitution in either direction.
    GA_INLINE void substitute_panel(bool lower, bool unit) {
      const Reciprocal<T> own(team.lane < n ? at(team.lane) : of_real<T>(1));
      GA_NO_UNROLL
      for (u32 step = 0; step < n; ++step) {
        const u32 k = lower ? step : n - 1 - step;
        const T factor = element(k);
        GA_UNROLL
        for (u32 c = 0; c < panel; ++c) {
          if (team.lane == k && !unit) x[c] = own.times(x[c]);
          const T known = team.from(k, x[c]);
          if (follows(k, lower)) x[c] = multiply_add(-factor, known, x[c]);
        }
      }
    }

    // The same for one real column, with quotients that are exact where they can be.
    GA_INLINE void substitute_column(bool lower, bool unit) {
      GA_NO_UNROLL
      for (u32 step = 0; step < n; ++step) {
        const u32 k = lower ? step : n - 1 - step;
        const T factor = element(k);
        T known = team.from(k, x[0]);
        if (!unit) known = known / team.from(k, factor);
        if (follows(k, lower)) x[0] = multiply_add(-factor, known, x[0]);
        if (team.lane == k) x[0] = known;
      }
    }

    GA_INLINE bool follows(u32 k, bool lower) const {
      return lower ? team.lane > k : team.lane < k;
    }

    // LAPACK's choice: the first of the largest, where a NaN wins only if it is in place already.
    GA_INLINE u32 find_pivot(u32 k, T value) const {
      R size = taxicab(value);
      if (isnan(size)) size = team.lane == k ? FloatTraits<R>::infinity() : R(-1);
      if (team.lane < k || team.lane >= n) size = -1;
      return team.first_with(size == team.largest(size));
    }

    GA_INLINE T element(u32 column) { return team.lane < n && column < n ? at(column) : T{}; }

    GA_INLINE void factor_lu() {
      T sums[panel] = {};
      GA_NO_UNROLL
      for (u32 k = 0; k < n; ++k) {
        if (k % panel == 0) {
          GA_UNROLL
          for (u32 c = 0; c < panel; ++c) x[c] = element(k + c), sums[c] = T{};
          eliminate(k, sums);
        }
        const T value = element(k) - sums[0];
        const u32 chosen = find_pivot(k, value);
        const u32 source = team.lane == k ? chosen : team.lane == chosen ? k : team.lane;
        // A row changes hands, with what its last owner wrote.
        team.thread.warp_barrier();
        slot = team.from(source, slot);
        const bool below = team.lane > k && team.lane < n;
        const T divisor = team.from(chosen, value);
        T factor = team.from(source, value);
        if (below && divisor != T{}) factor = Reciprocal<T>(divisor).times(factor);
        if (team.lane < n) at(k) = factor;
        if (team.lane == k) pivot = chosen, failed = divisor == T{};
        // The sums move left, so that no register is indexed by `k`.
        GA_UNROLL
        for (u32 c = 1; c < panel; ++c) {
          if (k % panel + c >= panel) continue;
          const T sum = team.from(source, sums[c]), known = team.from(k, element(k + c) - sum);
          sums[c - 1] = below ? multiply_add(factor, known, sum) : sum;
        }
      }
    }

    // A NaN does not count as a failure, and spreads.
    GA_INLINE void factor_cholesky() {
      GA_NO_UNROLL
      for (u32 k = 0; k < n; ++k) {
        const bool active = team.lane >= k && team.lane < n;
        T sum = active ? at(k) : T{};
        GA_NO_UNROLL
        for (u32 j = 0; j < (active ? k : 0); ++j) {
          sum = sum - at(j) * conjugate(matrix[j * pitch + k]);
        }
        const R square = team.from(k, real_part(sum));
        const R root = sqrt(square);
        if (team.lane == k) {
          at(k) = of_real<T>(root), failed = square <= 0;
        } else if (active) {
          if constexpr (is_complex<T>) at(k) = {sum.re / root, sum.im / root};
          else at(k) = sum / root;
        }
        team.thread.warp_barrier();
      }
    }
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const Team team(thread, threads, (u32)p.log_team);
    const u64 wanted = p.parts.divide(team.number);
    const u64 part = team.number - wanted * p.parts.value;
    // Teams past the end repeat the last matrix, since their lanes must join in the shuffles.
    const u64 index = smaller(wanted, p.count - 1);
    const u32 n = (u32)p.order;
    const bool writes = wanted < p.count && team.lane < n;
    Row row{team, n, shared.columns + team.first, team.lane, team.lane, false, {}};

    row.template move<true>(p.a, index, false);
    thread.warp_barrier();
    if (p.task == SmallTask::lu) row.factor_lu();
    else if (p.task == SmallTask::cholesky) row.factor_cholesky();
    else row.failed = team.lane < n && row.at(team.lane) == T{};

    const u32 failure = team.first_with(row.failed);
    if (writes && part == 0) {
      const u64 place = index * n + team.lane;
      if (p.info && team.lane == 0) p.info[index] = failure < n ? failure + 1 : 0;
      if (p.pivots) p.pivots[place] = row.pivot + 1;
      if (p.diagonal) {
        p.diagonal[place] = row.pivot == team.lane ? row.at(team.lane) : -row.at(team.lane);
      }
      if (p.factors.data) row.template move<false>(p.factors, index, p.task != SmallTask::lu);
    }

    // LU takes two sweeps, and a triangle one.
    const bool is_lu = p.task == SmallTask::lu;
    const SmallTask first = is_lu ? SmallTask::unit_lower : p.task;
    const u32 columns = (u32)smaller<u64>(p.width, ColumnsOfTeam);
    GA_NO_UNROLL
    for (u32 done = 0; done < columns; done += panel) {
      const u64 start = part * ColumnsOfTeam + done;
      const u32 present = writes && start < p.width ? (u32)smaller<u64>(p.width - start, panel) : 0;
      const char* from = p.b.address(index, row.slot, start);
      GA_UNROLL
      for (u32 c = 0; c < panel; ++c, from += p.b.column) {
        row.x[c] = of_real<T>(row.slot == (u32)start + c);
        if (p.b.data && c < present) row.x[c] = *(const T*)from;
      }
      GA_NO_UNROLL
      for (u32 sweep = 0; sweep <= is_lu; ++sweep) {
        const SmallTask task = sweep ? SmallTask::upper : first;
        const bool lower = task == SmallTask::lower || task == SmallTask::unit_lower;
        const bool unit = task == SmallTask::unit_lower || task == SmallTask::unit_upper;
        if (!is_complex<T> && columns == 1) row.substitute_column(lower, unit);
        else row.substitute_panel(lower, unit);
      }
      char* to = p.x.address(index, team.lane, start);
      GA_UNROLL
      for (u32 c = 0; c < panel; ++c, to += p.x.column) {
        if (c < present) *(T*)to = row.x[c];
      }
    }
  }
};

}  // namespace ga
