// A kernel that reached a bad address may have written to any good one first. So, as on a GPU, the
// process is given nothing more from the devices.
#pragma once

#include <atomic>

#include "backend.h"
#include "last_error.h"
#include "platform/traps.h"

namespace ga::cpu {

struct Fault {
  std::atomic<bool> claimed{false}, happened{false};
  platform::Trap trap{};
  const void* address = nullptr;
};

inline Fault fault;

inline bool has_faulted() { return fault.happened.load(std::memory_order_acquire); }

// Safe in a signal handler. The first fault is the one that is kept.
inline void record_fault(platform::Trap trap, const void* address) {
  if (fault.claimed.exchange(true)) return;
  fault.trap = trap;
  fault.address = address;
  fault.happened.store(true, std::memory_order_release);
}

__attribute__((cold)) inline int report_fault() {
  const char* advice =
      "To find the line in the kernel, assert its indices, or on an NVIDIA GPU compile it with "
      "options=('-lineinfo',) and run the program under compute-sanitizer.";
  if (fault.trap == platform::Trap::instruction) {
    return fail(GA_FAILED, "an illegal instruction\n%s", advice);
  }
  if (!fault.address) return fail(GA_FAILED, "a null, misaligned or illegal address\n%s", advice);
  return fail(GA_FAILED, "an illegal memory access at %p\n%s", fault.address, advice);
}

}  // namespace ga::cpu
