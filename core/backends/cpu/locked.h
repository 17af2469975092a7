// Bookkeeping that any thread may use.
#pragma once

#include <mutex>

#include "platform/system.h"

namespace ga::cpu {

// Holds the lock on the process's one `State`. The state is never destroyed, because daemon
// threads outlive static destructors, and fork waits for the lock, so a child finds it whole.
template <class State>
class Locked {
 public:
  Locked() { shared().mutex.lock(); }
  ~Locked() { shared().mutex.unlock(); }
  Locked(const Locked&) = delete;
  State* operator->() const { return &shared().state; }

 private:
  struct Shared {
    std::mutex mutex;
    State state;
  };

  static Shared& shared() {
    static Shared* one = [] {
      auto unlock = [] { shared().mutex.unlock(); };
      platform::on_fork([] { shared().mutex.lock(); }, unlock, unlock);
      return new Shared;
    }();
    return *one;
  }
};

}  // namespace ga::cpu
