// Turns a kernel's bad access, which would kill the process, into a failed launch.
#pragma once

namespace ga::platform {

enum class Trap { address, instruction, arithmetic };

// While one of these lives, a trap on its thread calls `escape`, from a signal handler. That jumps
// out of the kernel, or returns if no kernel was running. The trap then goes the way that it would
// have gone without us: to the handler that was there before, or to the end of the process.
class TrapGuard {
 public:
  TrapGuard(void (*escape)(void* data, Trap trap, const void* address), void* data);
  ~TrapGuard();
  TrapGuard(const TrapGuard&) = delete;

  void (*const escape)(void*, Trap, const void*);
  void* const data;
  bool has_trapped = false;

 private:
  bool listed_;
};

// Guards do nothing before this. It acts once, so a handler that is installed later goes first.
void catch_traps();

}  // namespace ga::platform
