// One row of a C-contiguous matrix, shared among `Lanes` threads, and the kernel that deals rows.
#pragma once

#include "operands/pack.cuh"
#include "skeletons/frame.cuh"
#include "skeletons/group.cuh"

namespace ga::nn {

// The row is cut into packs of 16 bytes at the boundaries of the whole matrix, so unless `Even`,
// its first and last may be partial. A thread takes `Items` packs at a time. If `Held`, that is all
// its share, and it stays in registers. Otherwise each pass reads the row again.
template <class T, int Lanes, int Items, bool Even, bool Held>
struct Row {
  using Value = Widened<T>;
  static constexpr int width = 16 / sizeof(T), teams = (Lanes + team_size - 1) / team_size;
  static constexpr int threads = Lanes < 128 ? 128 : Lanes;
  static constexpr bool held = Held;
  using Column = choose<Held, i32, i64>;
  struct Shared {
    Pair<Value, Value> totals[2][threads / team_size];  // for each merge, to spare a barrier
  };

  const Thread& thread;
  Shared& shared;
  const T* source;
  i64 number, start;
  Column length, first;  // `first` is the column of this thread's first pack, and may be negative
  Value values[Items][width];

  GA_INLINE Row(const Thread& thread, Shared& shared, const T* matrix, i64 rows, i64 columns)
      : thread(thread), shared(shared) {
    number = (i64)thread.block() * (threads / Lanes) + thread.index() / Lanes;
    start = number * columns;
    source = matrix + start;
    length = number < rows ? columns : 0;
    first = (Column)(thread.index() % Lanes * width) - (Even ? 0 : (Column)(start % width));
    if constexpr (Held) load(first);
  }

  GA_INLINE bool leads() const { return thread.index() % Lanes == 0 && length > 0; }

  // Calls `visit(from)` with each `Items` packs of this thread's in registers.
  template <class Visit>
  GA_INLINE void batches(Visit visit, bool backwards = false) {
    if constexpr (Held) {
      visit(first);
    } else {
      constexpr Column span = Items * Lanes * width;
      const Column count = (length - first + span - 1) / span;
      for (Column n = 0; n < count; ++n) {
        const Column from = first + (backwards ? count - 1 - n : n) * span;
        load(from);
        visit(from);
      }
    }
  }

  template <class Visit>
  GA_INLINE void each_in_batch(Column from, Visit visit) {
    packs(from, [&](Value(&pack)[width], Column column, bool whole) {
      GA_UNROLL
      for (int v = 0; v < width; ++v) {
        if (whole || has(column + v)) visit(pack[v]);
      }
    });
  }

  // Calls `visit(value)` for each of this thread's elements. A change stays only if `held`.
  template <class Visit>
  GA_INLINE void each(Visit visit) {
    batches([&](Column from) { each_in_batch(from, visit); });
  }

  // The same, where `visit` adds to `sums`. A row that is not held may give a thread millions of
  // terms, whose rounding would swamp an f32, so each batch starts afresh and is carried in f64.
  template <class Visit, class... Sum>
  GA_INLINE void add_up(Visit visit, Sum&... sums) {
    if constexpr (Held) {
      each(visit);
    } else {
      f64 carried[sizeof...(Sum)] = {};
      batches([&](Column from) {
        each_in_batch(from, visit);
        int n = 0;
        ((carried[n++] += sums, sums = 0), ...);
      });
      int n = 0;
      ((sums = (Value)carried[n++]), ...);
    }
  }

  // Writes `result(value, gain, offset)` to this row of `matrix`. The last two come from the
  // vectors, and are 1 and -0 for a null one.
  template <class Out, class Weight, class Result>
  GA_INLINE void write(Out* matrix, const Weight* gains, const Weight* offsets, Result result) {
    const auto store = [&](Value(&pack)[width], Column column, bool whole) {
      Value gain[width], offset[width];
      read(gains, column, whole, Even, Value(1), gain);
      read(offsets, column, whole, Even, -Value(0), offset);
      Out results[width];
      GA_UNROLL
      for (int v = 0; v < width; ++v) results[v] = cast<Out>(result(pack[v], gain[v], offset[v]));
      Out* target = matrix + start + column;
      if (whole) return Pack<Out, width>::store((char*)target, results);
      GA_UNROLL
      for (int v = 0; v < width; ++v) {
        if (has(column + v)) target[v] = results[v];
      }
    };
    // Backwards, since the end of a long row is the part that is still in the cache.
    batches([&](Column from) { packs(from, store); }, true);
  }

  template <class Out, class Result>
  GA_INLINE void write(Out* matrix, Result result) {
    const T* none = nullptr;
    write(matrix, none, none, [&](Value x, Value, Value) { return result(x); });
  }

  // What all of the row's threads pass, merged. Every thread of the block must call it, with `turn`
  // 0 and then 1. `merge` must commute, so that they all get the same.
  template <class Total, class Merge>
  GA_INLINE Total merged(int turn, Total value, Merge merge) {
    value = across<(Lanes < team_size ? Lanes : team_size)>(value, merge);
    if constexpr (teams > 1) {
      Total* totals = (Total*)shared.totals[turn];
      const u32 t = thread.index();
      if (t % team_size == 0) totals[t / team_size] = value;
      thread.barrier();
      value = across<teams>(totals[t / Lanes * teams + t % teams], merge);
    }
    return value;
  }

  GA_INLINE Value sum(int turn, Value value) {
    return merged(turn, value, [&](Value a, Value b) { return a + b; });
  }

 private:
  GA_INLINE bool has(Column column) const { return column >= 0 && column < length; }
  GA_INLINE bool is_whole(Column column) const {
    return (Even || column >= 0) && column + width <= length;
  }

  template <u32 Count, class Total, class Merge>
  GA_INLINE Total across(Total value, Merge merge) const {
    GA_UNROLL
    for (u32 distance = 1; distance < Count; distance *= 2) {
      value = merge(value, shuffle_in_team(thread, value, thread.index() ^ distance));
    }
    return value;
  }

  template <class Stored>
  GA_INLINE void read(const Stored* line, Column column, bool whole, bool aligned, Value absent,
                      Value (&pack)[width]) const {
    if (line && whole && aligned) {
      Stored stored[width];
      Pack<Stored, width>::load((const char*)(line + column), stored);
      GA_UNROLL
      for (int v = 0; v < width; ++v) pack[v] = widen(stored[v]);
      return;
    }
    GA_UNROLL
    for (int v = 0; v < width; ++v) {
      pack[v] = !Even && line && has(column + v) ? widen(line[column + v]) : absent;
    }
  }

  // Every load is under way before the first is converted.
  GA_INLINE void load(Column from) {
    using Words = typename Pack<T, width>::Words;
    Words words[Items] = {};
    GA_UNROLL
    for (int item = 0; item < Items; ++item) {
      const Column column = from + item * Lanes * width;
      if (is_whole(column)) words[item] = *(const Words*)(source + column);
    }
    GA_UNROLL
    for (int item = 0; item < Items; ++item) {
      const Column column = from + item * Lanes * width;
      if (Even || is_whole(column)) read((const T*)&words[item], 0, true, true, 0, values[item]);
      else read(source, column, false, false, 0, values[item]);
    }
  }

  template <class Visit>
  GA_INLINE void packs(Column from, Visit visit) {
    GA_UNROLL
    for (int item = 0; item < Items; ++item) {
      const Column column = from + item * Lanes * width;
      if (is_whole(column)) visit(values[item], column, true);
      else if (!Even && column < length) visit(values[item], column, false);
    }
  }
};

// `Operation` has the rest of the `Params`, and `apply(row, params)`.
template <class Operation, class T, int Lanes, int Items, bool Even, bool Held>
struct Rows {
  using Line = Row<T, Lanes, Items, Even, Held>;
  using Shared = typename Line::Shared;
  static constexpr int threads = Line::threads;
  static constexpr bool cooperative = Lanes > 1;

  struct Params {
    const T* source;
    i64 rows, columns;
    typename Operation::Params rest;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    Line row(thread, shared, p.source, p.rows, p.columns);
    Operation::apply(row, p.rest);
  }
};

}  // namespace ga::nn
