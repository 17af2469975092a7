// Kernels that exercise the portability layer. Each writes one word for each thread.
#include "portability.cuh"

using namespace ga;

struct Base {
  struct Params {
    u64* out;
  };
  struct Shared {
    u32 words[256];
  };
  static constexpr u32 threads = 256, min_blocks = 1;
  static constexpr bool cooperative = true;

  static GA_INLINE u64& slot(const Params& p, Thread t) {
    return p.out[t.block() * 256 + t.index()];
  }
};

struct Positions : Base {
  static constexpr bool cooperative = false;
  static GA_INLINE void run(const Params& p, Thread t, Shared&) {
    slot(p, t) += t.blocks() * 1000000ull + t.block() * 256 + t.index();
  }
};
GA_KERNEL(positions, Positions)

// Five times over, every thread takes its right neighbour's word.
struct Rotate : Base {
  static GA_INLINE void run(const Params& p, Thread t, Shared& shared) {
    u32 word = t.block() * 256 + t.index();
    for (int step = 0; step < 5; ++step) {
      shared.words[t.index()] = word;
      t.barrier();
      word = shared.words[(t.index() + 1) % 256];
      t.barrier();
    }
    slot(p, t) = word;
  }
};
GA_KERNEL(rotate, Rotate)

// The double lives in a register across every switch.
struct WarpSums : Base {
  static GA_INLINE void run(const Params& p, Thread t, Shared&) {
    f64 sum = t.block() * 256 + t.index();
    for (u32 step = 1; step < t.warp_size(); step *= 2)
      sum += t.shuffle((u32)sum, t.index() ^ step);
    slot(p, t) = (u64)sum;
  }
};
GA_KERNEL(warp_sums, WarpSums)

// Warp w shuffles w times, so the warps reach the barrier out of step.
struct Uneven : Base {
  static GA_INLINE void run(const Params& p, Thread t, Shared& shared) {
    u32 word = t.index();
    for (u32 step = 0; step < t.index() / t.warp_size(); ++step)
      word = t.shuffle(word, t.index() + 1);
    shared.words[t.index()] = word;
    t.barrier();
    slot(p, t) = shared.words[255 - t.index()];
  }
};
GA_KERNEL(uneven, Uneven)

// Only the first 100 threads stay, which splits a warp at either width.
struct Leavers : Base {
  static GA_INLINE void run(const Params& p, Thread t, Shared& shared) {
    if (t.index() >= 100) return;
    u32 word = t.shuffle(t.index(), t.index() ^ 1);
    shared.words[t.index()] = t.shuffle(word, t.index() ^ 2);
    t.barrier();
    slot(p, t) = shared.words[99 - t.index()];
  }
};
GA_KERNEL(leavers, Leavers)

// Each block waits for the one before it.
struct Chain : Base {
  static GA_INLINE void run(const Params& p, Thread t, Shared& shared) {
    if (t.index() == 0) {
      u64 before = 0;
      while (t.block() && !(before = load_relaxed(&slot(p, t) - 256))) t.pause();
      shared.words[0] = (u32)before;
    }
    t.barrier();
    store_relaxed(&slot(p, t), shared.words[0] + 1);
  }
};
GA_KERNEL(chain, Chain)

// Block 0 is wrong: half a warp shuffles while the rest is at the barrier. The others wait for it.
struct Stuck : Base {
  static GA_INLINE void run(const Params& p, Thread t, Shared&) {
    while (t.block() && !load_relaxed(p.out)) t.pause();
    if (t.index() % 2) t.shuffle(0, 0);
    t.barrier();
    store_relaxed(p.out, 1);
  }
};
GA_KERNEL(stuck, Stuck)

// (2^k + 1)^2 ends in a one that rounding loses. Only `fma` may bring it back.
struct Fused : Base {
  static constexpr bool cooperative = false;
  template <class T>
  static GA_INLINE u64 lost(T x, bool fused) {
    return (u64)(fused ? ga::fma(x, x, -(x * x)) : x * x - (x - 1) * (x + 1));
  }
  static GA_INLINE void run(const Params& p, Thread t, Shared&) {
    const bool fused = t.index() % 2;
    slot(p, t) = lost<f32>(t.blocks() + 0x1p14f, fused) + lost<f64>(t.blocks() + 0x1p30, fused);
  }
};
GA_KERNEL(fused, Fused)
