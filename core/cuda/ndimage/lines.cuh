// Runs a filter along the middle one of three axes, straight from global memory.
// gpuarray/scipy/ndimage/_line_plans.py packs the parameters.
#pragma once

#include "ndimage/line_filters.cuh"
#include "skeletons/frame.cuh"

namespace ga::ndimage {

template <class Filter, int Size, class Index>
struct Pass {
  using Value = typename Filter::Value;
  static constexpr int known_size = Size;

  Axis<Index> axis;
  Filter filter;

  // The results at V positions from `first` of a line. If V > 1, the line is longer than V and
  // the window together.
  template <class In, int V>
  GA_INLINE void along(const In* line, Index stride, Index first, Value (&results)[V]) const {
    const Index start = first - axis.before;
    if (start >= 0 && start + axis.size + V - 1 <= axis.length) {
      const In* from = line + start * stride;
      const auto load = [&](Index i) { return Filter::enter(from[i * stride]); };
      filter.template slide<Size>(axis.size, load, results);
    } else {
      const auto load = [&](Index i) {
        const Index place = V > 1 ? axis.near(start + i) : axis.anywhere(start + i);
        const Value value = Filter::enter(line[greater<Index>(place, 0) * stride]);
        return place < 0 ? filter.constant() : value;
      };
      filter.template slide<Size>(axis.size, load, results);
    }
  }
};

// A thread gives V results of one line, and neighbouring threads take neighbouring lines.
template <class In, class Out, class Index, int V, class Along>
struct Lines {
  static constexpr int threads = 128;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Unsigned = Wrapping<Index>;

  struct Params {
    const In* source;
    Out* target;
    Divisor<Unsigned> inner, runs;
    Unsigned count;
    Along pass;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Unsigned index = (Unsigned)thread.block() * threads + thread.index();
    if (index >= p.count) return;
    const Unsigned rest = p.inner.divide(index), outer = p.runs.divide(rest);
    const Index stride = p.inner.value, length = p.pass.axis.length;
    const Index first = (rest - outer * p.runs.value) * V;
    const Index line = outer * length * stride + (index - rest * stride);
    typename Along::Value results[V];
    p.pass.along(p.source + line, stride, first, results);
    Out* to = p.target + (line + first * stride);
    GA_UNROLL
    for (int v = 0; v < V; ++v) {
      if (first + v < length) to[v * stride] = p.pass.filter.template leave<Out>(results[v]);
    }
  }
};

}  // namespace ga::ndimage
