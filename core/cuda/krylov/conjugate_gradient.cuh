// The vector passes of the conjugate gradient method. Its scalars stay on the device, and passes
// beyond the iteration that ended it do nothing, so the host can queue many iterations at once.
#pragma once

#include "krylov/grid_sum.cuh"

namespace ga::krylov {

// The passes share a kernel because each compile keeps the user waiting.
template <class T>
struct ConjugateGradient {
  static constexpr int threads = block_threads;
  static constexpr bool cooperative = true;
  using W = Wide<T>;
  using Part = Tile<T>;
  using Shared = GridSum<W>;

  enum Pass : u64 {
    step_length,  // alpha = rho / (first . second), of the direction and its product
    residual,     // first -= alpha second, and the test for convergence
    plain_residual,  // the same, and then `alignment` of the residual with itself
    alignment,    // rho = first . second, of the residual and its preconditioned form
    direction,    // solution += alpha first, and first = second + beta first
  };

  // gpuarray/scipy/sparse/linalg/_conjugate_gradient.py knows the first four fields.
  struct State {
    f64 last_iteration, residual_norm, goal;
    f64 unit;  // of every vector but the solution
    W rho, alpha, beta;
  };

  struct Params {
    Pass pass;
    u64 iteration;
    T* first;
    const T* second;
    T* solution;
    State* state;
    Shares* shares;
    u64 count;
  };

  static GA_INLINE void advance(const Params& p, const Thread& thread) {
    const T alpha = cast<T>(scaled(p.state->unit, p.state->alpha));
    const T beta = cast<T>(p.state->beta);
    Part::for_all(thread, p.count, true, [&](Part part) {
      T d[Part::each], z[Part::each], x[Part::each];
      part.load(p.first, d);
      part.load(p.second, z);
      part.load(p.solution, x);
      GA_UNROLL
      for (int e = 0; e < Part::each; ++e) {
        x[e] = multiply_add(alpha, d[e], x[e]);
        d[e] = multiply_add(beta, d[e], z[e]);
      }
      part.store(p.solution, x);
      part.store(p.first, d);
    });
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    State& state = *p.state;
    if ((f64)p.iteration > state.last_iteration) return;
    if (p.pass == direction) return advance(p, thread);

    const bool updates = p.pass == residual || p.pass == plain_residual;
    const T step = -cast<T>(state.alpha);
    W sum = {};
    Part::for_all(thread, p.count, !updates, [&](Part part) {
      T a[Part::each], b[Part::each];
      part.load(p.first, a);
      part.load(p.second, b);
      GA_UNROLL
      for (int e = 0; e < Part::each; ++e) {
        if (updates) a[e] = b[e] = multiply_add(step, b[e], a[e]);
        sum = add_inner(a[e], b[e], sum);
      }
      if (updates) part.store(p.first, a);
    });
    if (!shared.finish(thread, p.shares, sum) || thread.index() != 0) return;

    if (p.pass == step_length) {
      state.alpha = state.rho / sum;
    } else if (p.pass != residual) {
      state.beta = sum / state.rho;
      state.rho = sum;
    }
    if (updates) {
      state.residual_norm = sqrt(real_part(sum));
      if (!(state.residual_norm > state.goal)) state.last_iteration = (f64)p.iteration;
    }
  }
};

}  // namespace ga::krylov
