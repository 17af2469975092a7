#include "platform/system.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace ga::platform {

void* open_library(const char* path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }
void* find_symbol(void* library, const char* name) { return dlsym(library, name); }
const char* library_error() { return dlerror(); }

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

bool start_worker(void* (*body)(void*), void* argument) {
  // A kernel's own faults must still reach the thread that made them.
  sigset_t blocked, previous;
  sigfillset(&blocked);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread;
  const bool started = pthread_create(&thread, nullptr, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (started) {
    pthread_setname_np(thread, "gpuarray-cpu");
    pthread_detach(thread);
  }
  return started;
}

void limit_exit([[maybe_unused]] const char* complaint) {
#ifdef __GLIBC__  // no other C library tells a handler the status
  static int status;
  auto start_clock = [](int given, void* complaint) {
    status = given;
    auto give_up = [](void* complaint) -> void* {
      for (unsigned seconds = 10; seconds;) seconds = sleep(seconds);
      std::fputs(static_cast<const char*>(complaint), stderr);
      std::fflush(nullptr);
      _exit(status);
    };
    start_worker(give_up, complaint);
  };
  on_exit(start_clock, const_cast<char*>(complaint));
#endif
}

namespace {

// Large blocks stay out of the C library's heap, where the holes that they leave would be resident
// for good. AddressSanitizer guards only what is in that heap.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t smallest_mapped = SIZE_MAX;
#else
constexpr std::size_t smallest_mapped = 256 << 10;
#endif

void* map_aligned(std::size_t alignment, std::size_t bytes) {
  const std::size_t page = sysconf(_SC_PAGESIZE), slack = alignment > page ? alignment - page : 0;
  bytes = (bytes + page - 1) / page * page;
  void* found =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (found == MAP_FAILED) return nullptr;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(found) % alignment;
  char* start = static_cast<char*>(found) + before;
  if (before) munmap(found, before);
  if (before < slack) munmap(start + bytes, slack - before);
  return start;
}

}  // namespace

void* allocate_aligned(std::size_t alignment, std::size_t bytes, bool huge) {
  void* address = nullptr;
  if (bytes >= smallest_mapped) {
    address = map_aligned(alignment, bytes);
  } else if (posix_memalign(&address, alignment, bytes) != 0) {
    return nullptr;
  }
  if (address && huge) madvise(address, bytes, MADV_HUGEPAGE);
  return address;
}

void free_aligned(void* address, std::size_t bytes) {
  if (bytes >= smallest_mapped) {
    munmap(address, bytes);
  } else {
    std::free(address);
  }
}

void* copy_past_caches(void* to, const void* from, std::size_t bytes) noexcept {
  std::size_t done = 0;
#ifdef __SSE2__
  if (reinterpret_cast<std::uintptr_t>(to) % 16 == 0) {
    const __m128i* source = static_cast<const __m128i*>(from);
    for (__m128i* target = static_cast<__m128i*>(to); done + 64 <= bytes; done += 64) {
      for (int i = 0; i < 4; ++i) _mm_stream_si128(target++, _mm_loadu_si128(source++));
    }
    _mm_sfence();
  }
#endif
  return std::memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done,
                     bytes - done);
}

void* reserve_stacks(std::size_t bytes) {
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  madvise(mapped, bytes, MADV_NOHUGEPAGE);
  return mapped;
}

void release_stacks(void* address, std::size_t bytes) { munmap(address, bytes); }

}  // namespace ga::platform
