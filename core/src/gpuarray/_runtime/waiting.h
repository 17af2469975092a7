// A wait that can be given up. No driver's own wait can, so this asks until the answer is yes.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "backend.h"

namespace ga::waiting {

using Query = int (*)(int device, uintptr_t handle);

// Asks for up to `seconds`, and adds the time that it took to `waited`. Returns the last answer.
//
// The gap between two questions is a small part of the wait so far. So no wait ends much too late,
// and a long one leaves the driver's locks and then the core to other threads.
inline int poll(Query query, int device, uintptr_t handle, double seconds, bool sleeps,
                double* waited) noexcept {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  constexpr double share = 1.0 / 256, shortest_sleep = 200e-6, longest_sleep = 1e-3;
  int status = query(device, handle);
  if (status != GA_NOT_READY) return status;
  const auto start = Clock::now();
  auto now = [&] { return Seconds(Clock::now() - start).count(); };
  double passed = 0;
  for (; status == GA_NOT_READY && passed < seconds; passed = now()) {
    const double gap = (*waited + passed) * share;
    if (sleeps || gap >= shortest_sleep) {
      std::this_thread::sleep_for(Seconds(std::min(gap + 1e-6, longest_sleep)));
    } else if (gap > 4e-6) {
      while (now() < passed + gap) std::this_thread::yield();
    }
    status = query(device, handle);
  }
  *waited += passed;
  return status;
}

}  // namespace ga::waiting
