// What the CPU back end hands a kernel's entry point: one call runs one block.
#pragma once

struct ga_cpu_block {
  unsigned index[3], grid[3], size[3];
  unsigned warp_size;
  void* dynamic_shared;
  // Runs body(closure, thread) for every thread of the block, each on a fiber of its own.
  void (*run_fibers)(ga_cpu_block*, void (*body)(void* closure, unsigned thread), void* closure);
  // From a fiber: returns once every thread of the block that has not finished has called it.
  void (*barrier)(ga_cpu_block*);
  // From a fiber: posts a word and waits for the rest of the warp. Returns the warp's words by
  // lane, which stay valid until this fiber's next exchange.
  const unsigned long long* (*exchange)(ga_cpu_block*, unsigned long long word);
  // Gives the core away while spinning on another block. Blocks start in index order.
  void (*pause)();
};

using ga_cpu_entry = void (*)(const void* arguments, ga_cpu_block* block);
