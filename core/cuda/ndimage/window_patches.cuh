// Filters with a small window whose shape is known when they are compiled. A thread gives a patch
// of results from elements that it holds in registers, so neighbours share loads and comparisons.
// gpuarray/scipy/ndimage/_patches.py packs the parameters.
#pragma once

#include "ndimage/window_filters.cuh"
#include "skeletons/frame.cuh"

namespace ga::ndimage {

template <int Z, int Y, int X>
struct Box {
  static constexpr int z = Z, y = Y, x = X, size = Z * Y * X;
};

// Applies a filter of window_filters.cuh to every window of a patch.
template <class Filter>
struct Stepwise : Filter {
  template <class Window, class Patch, class At, class Value>
  GA_INLINE void apply(const At& at, Value (&results)[Patch::size]) const {
    using Held = Box<Window::z + Patch::z - 1, Window::y + Patch::y - 1, Window::x + Patch::x - 1>;
    decltype(at(0, 0, 0)) held[Held::size];
    GA_UNROLL
    for (int i = 0; i < Held::size; ++i) {
      held[i] = at(i / Held::x / Held::y, i / Held::x % Held::y, i % Held::x);
    }
    GA_UNROLL
    for (int n = 0; n < Patch::size; ++n) results[n] = this->start();
    GA_UNROLL
    for (int k = 0; k < Window::size; ++k) {
      if (!this->takes(k)) continue;
      GA_UNROLL
      for (int n = 0; n < Patch::size; ++n) {
        const auto x = held[within<Held, Window>(k) + within<Held, Patch>(n)];
        results[n] = this->step(results[n], x, k);
      }
    }
  }

  // The index in `Outer` of the cell that has `index` in `Inner`, when their corners meet.
  template <class Outer, class Inner>
  static GA_INLINE int within(int index) {
    const int row = index / Inner::x;
    return (row / Inner::y * Outer::y + row % Inner::y) * Outer::x + index % Inner::x;
  }
};

// Applies a network of comparisons that gpuarray/scipy/ndimage/_networks.py generates.
template <class T, class Network>
struct Selection : Ordered<T> {
  template <class Window, class Patch, class At, class Value>
  GA_INLINE void apply(const At& at, Value (&results)[Patch::size]) const {
    Network::select(at, results);
  }
};

// The array has the axes (outer, z, y, x, inner). Along each that the window spans, it is at least
// as long as the window and the patch together. `Filled` is for the constant mode.
template <class In, class Out, class Index, class Window, class Patch, bool Filled, class Filter>
struct Patches {
  static constexpr int threads = 128;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;
  using Unsigned = Wrapping<Index>;
  using Value = typename Filter::Value;

  struct Params {
    const In* source;
    Out* target;
    Divisor<Unsigned> inner, patches[3];
    Unsigned count;
    Axis<Index> axes[3];
    alignas(8) In outside;
    alignas(8) Filter filter;
  };

  // Takes the patch's place along one axis out of `rest`. Offsets are negative at the constant.
  template <int Size, int Results>
  struct Reach {
    Index first = 0, offsets[Size + Results - 1] = {};

    GA_INLINE Reach(const Params& p, int d, Index stride, Unsigned& rest) {
      if constexpr (Size > 1) {
        const Unsigned outer = p.patches[d].divide(rest);
        first = (rest - outer * p.patches[d].value) * Results;
        rest = outer;
        const Index start = first - p.axes[d].before;
        if (start >= 0 && start + Size + Results - 1 <= p.axes[d].length) {
          GA_UNROLL
          for (int i = 0; i < Size + Results - 1; ++i) offsets[i] = (start + i) * stride;
        } else {
          GA_UNROLL
          for (int i = 0; i < Size + Results - 1; ++i) {
            offsets[i] = p.axes[d].near(start + i) * stride;
          }
        }
      }
    }
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const Unsigned index = (Unsigned)thread.block() * threads + thread.index();
    if (index >= p.count) return;
    Unsigned rest = p.inner.divide(index);
    const Index x_stride = p.inner.value, inner = index - rest * x_stride;
    const Index y_stride = x_stride * p.axes[2].length, z_stride = y_stride * p.axes[1].length;
    const Reach<Window::x, Patch::x> xs(p, 2, x_stride, rest);
    const Reach<Window::y, Patch::y> ys(p, 1, y_stride, rest);
    const Reach<Window::z, Patch::z> zs(p, 0, z_stride, rest);
    const Index base = rest * z_stride * p.axes[0].length + inner;

    const auto at = [&](int z, int y, int x) {
      const bool outside = Filled && (zs.offsets[z] | ys.offsets[y] | xs.offsets[x]) < 0;
      const In* row = p.source + (base + zs.offsets[z] + ys.offsets[y]);
      In element = p.outside;
      if (!outside) element = row[xs.offsets[x]];
      return Filter::enter(element);
    };
    Value results[Patch::size];
    p.filter.template apply<Window, Patch>(at, results);

    Out* to = p.target + (base + zs.first * z_stride + ys.first * y_stride + xs.first * x_stride);
    GA_UNROLL
    for (int n = 0; n < Patch::size; ++n) {
      const int z = n / Patch::x / Patch::y, y = n / Patch::x % Patch::y, x = n % Patch::x;
      if ((!z || zs.first + z < p.axes[0].length) && (!y || ys.first + y < p.axes[1].length) &&
          (!x || xs.first + x < p.axes[2].length)) {
        to[z * z_stride + y * y_stride + x * x_stride] = Filter::template leave<Out>(results[n]);
      }
    }
  }
};

}  // namespace ga::ndimage
