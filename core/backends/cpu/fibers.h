// Runs the threads of one block as fibers on the calling thread.
#pragma once

#include <atomic>

#include "portability/cpu_block.h"

namespace ga::cpu {

inline constexpr unsigned max_threads = 1024;

enum class BlockFailure { none, no_memory, deadlock };

struct Fibers;

// A ga_cpu_block with its functions filled in.
struct Block : ga_cpu_block {
  explicit Block(std::atomic<BlockFailure>* failure);

  std::atomic<BlockFailure>* failure;  // shared by the whole grid
  Fibers* fibers = nullptr;
};

}  // namespace ga::cpu
