// Collective steps over groups of threads. Shuffles stay within 32 lanes on every device, so the
// order of a sum does not depend on the width of a warp.
#pragma once

#include "portability.cuh"

namespace ga {

inline constexpr u32 team_size = 32;
inline constexpr int fold_threads = 256;  // the block size of every reduction and scan

// The value that lane `source` of this thread's team of 32 passes.
template <class T>
GA_INLINE T shuffle_in_team(const Thread& thread, const T& value, u32 source) {
  struct Words {
    u32 word[sizeof(T) / 4];
  };
  Words words = bit_cast<Words>(value);
  const u32 team = thread.index() & (thread.warp_size() - 1) & ~(team_size - 1);
  GA_UNROLL
  for (u32 i = 0; i < sizeof(T) / 4; ++i) {
    words.word[i] = thread.shuffle(words.word[i], team + source % team_size);
  }
  return bit_cast<T>(words);
}

// Merges the states of each run of `lanes` threads, a power of two, into the run's first thread.
// `shared` holds one state for each team.
template <class Reducer, class State>
GA_INLINE State merge_lanes(const Reducer& reducer, const Thread& thread, State state, u32 lanes,
                            State* shared) {
  const u32 t = thread.index();
  GA_NO_UNROLL
  for (u32 distance = 1; distance < lanes && distance < team_size; distance *= 2) {
    state = reducer.merge(state, shuffle_in_team(thread, state, t + distance));
  }
  if (lanes > team_size) {
    if (t % team_size == 0) shared[t / team_size] = state;
    thread.barrier();
    if ((t & (lanes - 1)) == 0) {
      GA_NO_UNROLL
      for (u32 i = 1; i < lanes / team_size; ++i) {
        state = reducer.merge(state, shared[t / team_size + i]);
      }
    }
  }
  return state;
}

// Seen as rows of `lanes` threads, merges the block's states down each column into the first row.
template <class Reducer, class State, int V>
GA_INLINE void merge_rows(const Reducer& reducer, const Thread& thread, State (&states)[V],
                          u32 lanes, State (&shared)[V][fold_threads / 2]) {
  const u32 t = thread.index();
  GA_NO_UNROLL
  for (u32 half = fold_threads / 2; half >= lanes; half /= 2) {
    if (t >= half && t < 2 * half) {
      GA_UNROLL
      for (int v = 0; v < V; ++v) shared[v][t - half] = states[v];
    }
    thread.barrier();
    if (t < half) {
      GA_UNROLL
      for (int v = 0; v < V; ++v) states[v] = reducer.merge(states[v], shared[v][t]);
    }
    thread.barrier();
  }
}

}  // namespace ga
