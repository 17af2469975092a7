// A user's load or store callback as a pass of its own. It is compiled at run time.
#pragma once

#include "fourier/cufft_names.cuh"
#include "manipulation/independent.cuh"

namespace ga {

// The type of the elements that a callback is for, and void for any other function.
template <class Function> struct Loads { using type = void; };
template <class T, class Offset> struct Loads<T(void*, Offset, void*, void*)> { using type = T; };

template <class Function> struct Stores { using type = void; };
template <class T, class Offset>
struct Stores<void(void*, Offset, T, void*, void*)> { using type = T; };

// `Callback::apply(source, target, offset, info)` handles one element.
template <class T, class Callback, int Threads>
struct CallbackPass : Independent<Threads> {
  static constexpr int min_blocks = 1;

  struct Params {
    T *source, *target;
    void* info;
    u64 count;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, NoSharedMemory&) {
    const u64 offset = Independent<Threads>::template first_place<1>(thread);
    if (offset < p.count) Callback::apply(p.source, p.target, offset, p.info);
  }
};

}  // namespace ga
