// Solves with a triangle of a CSR matrix in one launch, with no analysis beforehand.
//
// A thread has one row of one right-hand side. It takes the row's entries in a fixed order, and
// waits at the first whose unknown is not yet found. Within a block, threads wait by going round a
// barrier, which needs no promise about how they are scheduled. Blocks take their rows in the order
// in which they start, so a block waits only for blocks that are running or done.
#pragma once

#include "skeletons/look_back.cuh"
#include "sparse_products/tiles.cuh"
#include "types/complex.cuh"

namespace ga::sparse_products {

template <class T, class I>
struct Substitute {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;

  struct Shared {
    T x[threads];
    bool known[threads];
    u32 ticket, finished;
  };

  struct Params {
    Matrix<T, I> a;
    const T* b;
    T* x;
    Mailbox<T>* boxes;  // zeroed, as are the next two
    u32 *tickets, *singular;
    Divisor<u64> width;
    u64 lower, unit;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index();
    if (t == 0) shared.ticket = fetch_and_add(p.tickets, 1), shared.finished = 0;
    shared.known[t] = false;
    thread.barrier();

    // Unknowns are numbered in the order in which they are found.
    const auto turn_of = [&](i64 index) { return p.lower ? index : p.a.rows - 1 - index; };
    const i64 part = p.width.divide(shared.ticket), side = shared.ticket - part * p.width.value;
    const i64 first = part * threads, turn = first + t, row = turn_of(turn);
    const u32 count = smaller<i64>(p.a.rows - first, threads);
    Mailbox<T>* boxes = p.boxes + side * p.a.rows;
    bool working = t < count;
    i64 entry = 0, left = 0, needed = 0;
    T sum = {}, diagonal = {}, factor = {};
    // In a sorted row, this comes last to the unknown that is found last.
    const auto next_entry = [&] {
      if (left <= 0) return;
      needed = turn_of(p.a.inside(p.a.indices[entry])), factor = p.a.data[entry];
      entry += p.lower ? 1 : -1;
    };
    if (working) {
      const i64 begin = p.a.start(row), end = p.a.start(row + 1);
      entry = p.lower ? begin : end - 1, left = end - begin;
      sum = p.b[row * p.width.value + side];
      next_entry();
    }

    for (u32 finished = 0; finished < count; finished = shared.finished) {
      for (; left > 0; --left, next_entry()) {
        if (needed == turn) diagonal = diagonal + factor;
        if (needed >= turn) continue;
        T value;
        if (needed >= first) {
          if (!shared.known[needed - first]) break;
          value = shared.x[needed - first];
        } else if (!boxes[needed].poll(value)) {
          break;
        }
        sum = sum - factor * value;
      }
      const bool found = working && left <= 0;
      if (found) {
        if (!p.unit) sum = sum / diagonal;
        if (!p.unit && diagonal == T{}) store_relaxed(p.singular, 1);
        boxes[turn].post(sum);
        p.x[row * p.width.value + side] = sum;
        working = false;
      }
      thread.barrier();
      if (found) {
        shared.x[t] = sum, shared.known[t] = true;
        count_in_block(&shared.finished);
      }
      thread.barrier();
      if (working && finished == shared.finished) thread.pause();
    }
  }
};

}  // namespace ga::sparse_products
