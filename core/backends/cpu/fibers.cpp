#include "fibers.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <thread>

#include "platform/system.h"
#include "processor.h"
#include "stack_switch.h"

namespace ga::cpu {
namespace {

using Word = unsigned long long;

// Not a multiple of the page size, or the tops of all stacks would share a few cache sets.
constexpr size_t stack_bytes = (128 << 10) + 320;
// A guard page for each stack would use up the process's mappings on a machine with many cores.
constexpr Word canary = 0x9e3779b97f4a7c15;

struct Fiber {
  void* stack;
  Fiber* next;
};

struct Queue {
  Fiber* first = nullptr;
  Fiber* last = nullptr;

  void push(Fiber* fiber) {
    fiber->next = nullptr;
    (first ? last->next : first) = fiber;
    last = fiber;
  }
};

// The fibers that must meet: a warp, or the block.
struct Group {
  Queue waiting;
  unsigned live = 0, missing = 0;
};

struct Warp : Group {
  // Two sets, because a fiber may post its next word before the others have read this one.
  Word words[2][64] = {};
  unsigned turn = 0;
};

}  // namespace

struct Fibers {
  Fiber all[max_threads];
  Warp warps[max_threads / 32];
  Group block;
  Fiber* current = nullptr;
  Fiber* ready = nullptr;
  void* caller = nullptr;
  StackBounds caller_bounds = {};
  unsigned warp_shift = 0;
  void (*body)(void*, unsigned) = nullptr;
  void* closure = nullptr;
  std::atomic<BlockFailure>* failure = nullptr;
  char* stacks = nullptr;
  unsigned capacity = 0;

  ~Fibers() { unmap(); }

  void unmap() {
    if (stacks) platform::release_stacks(stacks, capacity * stack_bytes);
    stacks = nullptr;
    capacity = 0;
  }

  Word& bottom(unsigned thread) { return *reinterpret_cast<Word*>(stacks + thread * stack_bytes); }

  char* top(unsigned thread) { return stacks + (thread + 1) * stack_bytes; }
  StackBounds bounds(Fiber* fiber) { return {stacks + (fiber - all) * stack_bytes, stack_bytes}; }

  bool reserve(unsigned threads) {
    if (threads <= capacity) return true;
    unmap();
    stacks = static_cast<char*>(platform::reserve_stacks(threads * stack_bytes));
    if (!stacks) return false;
    capacity = threads;
    for (unsigned thread = 0; thread < threads; ++thread) bottom(thread) = canary;
    return true;
  }

  // The woken go first, so that a warp runs from shuffle to shuffle while its stacks are in cache.
  void wake(Group& group) {
    if (group.waiting.first) {
      group.waiting.last->next = ready;
      ready = group.waiting.first;
    }
    group.waiting = {};
    group.missing = group.live;
  }

  // With no fiber ready, the block has finished or is stuck: back to run_fibers.
  const Word* yield(const Word* result) {
    Fiber* self = current;
    current = ready;
    if (!current) return switch_stack(&self->stack, caller, caller_bounds, result);
    ready = current->next;
    return switch_stack(&self->stack, current->stack, bounds(current), result);
  }
};

namespace {

thread_local std::unique_ptr<Fibers> own_fibers;

void barrier(ga_cpu_block* block) {
  Fibers& fibers = *static_cast<Block*>(block)->fibers;
  if (--fibers.block.missing == 0) return fibers.wake(fibers.block);
  fibers.block.waiting.push(fibers.current);
  fibers.yield(nullptr);
}

const Word* exchange(ga_cpu_block* block, Word word) {
  Fibers& fibers = *static_cast<Block*>(block)->fibers;
  const unsigned thread = fibers.current - fibers.all;
  Warp& warp = fibers.warps[thread >> fibers.warp_shift];
  Word* words = warp.words[warp.turn];
  words[thread & (block->warp_size - 1)] = word;
  if (--warp.missing == 0) {
    warp.turn ^= 1;
    fibers.wake(warp);
    return words;
  }
  warp.waiting.push(fibers.current);
  return fibers.yield(words);
}

void run_fiber(void* erased) {
  Fibers& fibers = *static_cast<Fibers*>(erased);
  const unsigned thread = fibers.current - fibers.all;
  arrive_on_stack(thread == 0 ? &fibers.caller_bounds : nullptr);
  fibers.body(fibers.closure, thread);
  if (fibers.bottom(thread) != canary) {
    std::fprintf(stderr, "gpuarray: a kernel's thread overflowed its stack of %zu KiB\n",
                 stack_bytes >> 10);
    std::abort();
  }
  // The others may have been waiting for this thread alone.
  --fibers.block.live;
  if (--fibers.block.missing == 0) fibers.wake(fibers.block);
  Warp& warp = fibers.warps[thread >> fibers.warp_shift];
  --warp.live;
  if (--warp.missing == 0) {
    warp.turn ^= 1;
    fibers.wake(warp);
  }
  fibers.yield(nullptr);
}

void run_fibers(ga_cpu_block* plain, void (*body)(void*, unsigned), void* closure) {
  Block& block = *static_cast<Block*>(plain);
  const unsigned threads = block.size[0] * block.size[1] * block.size[2];
  if (!own_fibers) own_fibers.reset(new (std::nothrow) Fibers);
  if (!own_fibers || !own_fibers->reserve(threads)) {
    return block.failure->store(BlockFailure::no_memory);
  }
  Fibers& fibers = *(block.fibers = own_fibers.get());
  fibers.body = body;
  fibers.closure = closure;
  fibers.failure = block.failure;
  fibers.warp_shift = __builtin_ctz(block.warp_size);
  fibers.block = {{}, threads, threads};
  for (unsigned first = 0; first < threads; first += block.warp_size) {
    const unsigned lanes = std::min(block.warp_size, threads - first);
    static_cast<Group&>(fibers.warps[first >> fibers.warp_shift]) = {{}, lanes, lanes};
  }
  for (unsigned thread = 0; thread < threads; ++thread) {
    void* stack = prepare_stack(fibers.top(thread), run_fiber, &fibers);
    fibers.all[thread] = {stack, fibers.all + thread + 1};
  }
  fibers.all[threads - 1].next = nullptr;
  fibers.current = fibers.all;
  fibers.ready = fibers.current->next;
  switch_stack(&fibers.caller, fibers.current->stack, fibers.bounds(fibers.current), nullptr);
  for (unsigned thread = 0; thread < threads; ++thread) {
    abandon_frames(fibers.all[thread].stack, fibers.top(thread));
  }
  if (fibers.block.live) {
    BlockFailure none = BlockFailure::none;
    block.failure->compare_exchange_strong(none, BlockFailure::deadlock);
  }
}

void pause() {
  Fibers* fibers = own_fibers.get();
  if (fibers && fibers->current && fibers->failure->load() != BlockFailure::none) {
    // The block that this one waits for may be the one that failed.
    fibers->ready = nullptr;
    fibers->yield(nullptr);
  }
  static thread_local unsigned spins;
  if (++spins % 64) {
    relax();
  } else {
    std::this_thread::yield();
  }
}

void suspend(ga_cpu_user_block* block) { static_cast<Block*>(block)->fibers->yield(nullptr); }

void resume(ga_cpu_user_block* block, unsigned thread) {
  Fibers& fibers = *static_cast<Block*>(block)->fibers;
  fibers.all[thread].next = fibers.ready;
  fibers.ready = fibers.all + thread;
}

void grid_barrier(ga_cpu_user_block* block) { static_cast<Block*>(block)->gathering->meet(); }

thread_local Block* running_block;

void stop(const char* reason) {
  Block& block = *running_block;
  const char* none = nullptr;
  block.reason->compare_exchange_strong(none, reason);
  block.failure->store(BlockFailure::stopped);
  if (Fibers* fibers = own_fibers.get(); fibers && fibers->current) {
    fibers->ready = nullptr;
    fibers->yield(nullptr);
  }
  std::longjmp(block.escape, 1);
}

}  // namespace

void Block::run(ga_cpu_entry entry, const void* arguments) {
  running_block = this;
  if (!setjmp(escape)) entry(arguments, this);
}

Block::Block(std::atomic<BlockFailure>* failure) : ga_cpu_user_block{}, failure(failure) {
  run_fibers = cpu::run_fibers;
  barrier = cpu::barrier;
  exchange = cpu::exchange;
  pause = cpu::pause;
  suspend = cpu::suspend;
  resume = cpu::resume;
  grid_barrier = cpu::grid_barrier;
  stop = cpu::stop;
}

}  // namespace ga::cpu
