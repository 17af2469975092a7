#include "platform/traps.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <utility>

namespace ga::platform {
namespace {

std::atomic<bool> catching{false}, has_escaped{false};
// Not a thread_local, whose first use in a thread calls malloc, which a handler must not.
pthread_key_t guard_key;
struct sigaction earlier[NSIG];
std::uintptr_t libc_start, libc_end;

void find_libc() {
  auto visit = [](dl_phdr_info* library, std::size_t, void*) {
    const char* name = std::strrchr(library->dlpi_name, '/');
    if (!name || (std::strncmp(name, "/libc.so", 8) && std::strncmp(name, "/libc-2", 7))) return 0;
    for (int i = 0; i < library->dlpi_phnum; ++i) {
      const auto& segment = library->dlpi_phdr[i];
      if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X)) continue;
      libc_start = library->dlpi_addr + segment.p_vaddr;
      libc_end = libc_start + segment.p_memsz;
    }
    return 1;
  };
  dl_iterate_phdr(visit, nullptr);
}

bool is_in_libc(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  const std::uintptr_t at = registers.gregs[REG_RIP];
#else
  const std::uintptr_t at = registers.pc;
#endif
  return libc_start <= at && at < libc_end;
}

void say(const char* text) {
  const int saved = errno;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, std::strlen(text));
  errno = saved;
}

// Does what the system would have done if our handler were not there.
void pass_on(int number, siginfo_t* details, void* context) {
  const struct sigaction action = earlier[number];
  const bool was_sent = details->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    if (was_sent) raise(number);
    return;  // to the instruction, which traps again
  }
  if (action.sa_flags & SA_RESETHAND) earlier[number].sa_handler = SIG_DFL;
  sigset_t blocked = action.sa_mask;
  if (!(action.sa_flags & SA_NODEFER)) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);  // the return from our handler undoes this
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, details, context);
  } else {
    action.sa_handler(number);
  }
}

void handle(int number, siginfo_t* details, void* context) {
  auto* guard = static_cast<TrapGuard*>(pthread_getspecific(guard_key));
  // A second trap means that the kernel has overwritten its own way out.
  const bool is_kernels = guard && details->si_code > 0 && !std::exchange(guard->has_trapped, true);
  if (is_kernels && is_in_libc(context)) {
    // printf and malloc hold locks, which a jump would leave shut.
    say("gpuarray: a kernel faulted inside the C library, as with a bad pointer for memcpy or "
        "printf. The process cannot go on. `python -X faulthandler` shows the launch.\n");
  } else if (is_kernels) {
    const Trap trap = number == SIGFPE   ? Trap::arithmetic
                      : number == SIGILL ? Trap::instruction
                                         : Trap::address;
    if (trap != Trap::arithmetic) has_escaped = true;
    guard->escape(guard->data, trap, details->si_code == SI_KERNEL ? nullptr : details->si_addr);
  } else if (has_escaped.exchange(false)) {
    say("gpuarray: a kernel faulted, and has probably overwritten this process's memory, which "
        "cannot go on. `python -X faulthandler` may show the launch.\n");
  }
  pass_on(number, details, context);
}

}  // namespace

TrapGuard::TrapGuard(void (*escape)(void*, Trap, const void*), void* data)
    : escape(escape), data(data), listed_(catching.load(std::memory_order_acquire)) {
  if (listed_) pthread_setspecific(guard_key, this);
}

TrapGuard::~TrapGuard() {
  if (listed_) pthread_setspecific(guard_key, nullptr);
}

void catch_traps() {
  static std::atomic<bool> tried{false};
  if (tried.exchange(true)) return;
  // A sanitizer's report says more than ours could.
  for (const char* symbol : {"__asan_init", "__tsan_init", "__msan_init"}) {
    if (dlsym(RTLD_DEFAULT, symbol)) return;
  }
  if (pthread_key_create(&guard_key, nullptr) != 0) return;
  find_libc();
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    if (sigaction(number, nullptr, &earlier[number]) != 0) continue;
    struct sigaction ours = {};
    ours.sa_sigaction = handle;
    // Not deferred, so that a jump out of the handler leaves no signal blocked.
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | (earlier[number].sa_flags & SA_RESTART);
    sigaction(number, &ours, nullptr);
  }
  catching.store(true, std::memory_order_release);
}

}  // namespace ga::platform
