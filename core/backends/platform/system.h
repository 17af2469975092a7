// What the back ends need of the operating system, beyond standard C++. Each system has a folder
// here, and no file outside this one's includes a system header.
#pragma once

#include <cstddef>

namespace ga::platform {

// Null on failure, which `library_error` then describes. A library is never closed.
void* open_library(const char* path);
void* find_symbol(void* library, const char* name);
const char* library_error();

// Any of the three may be null. Where there is no fork, none is ever called.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Starts a thread that nobody joins, and that leaves signals to the interpreter's threads.
bool start_worker(void* (*body)(void*), void* argument);

// From now on, an exit whose handlers have not ended in time prints `complaint`, flushes C's files
// and ends with its status. The clock starts before the handlers that are registered by now.
void limit_exit(const char* complaint);

// Large pages where `huge`, which should be 2 MiB aligned. Null if the system refuses.
void* allocate_aligned(std::size_t alignment, std::size_t bytes, bool huge);
void free_aligned(void* address, std::size_t bytes);

// `memcpy`, with stores that go straight to memory where the processor has those.
void* copy_past_caches(void* to, const void* from, std::size_t bytes) noexcept;

// Address space of which only the pages that get touched cost memory. Null if the system refuses.
void* reserve_stacks(std::size_t bytes);
void release_stacks(void* address, std::size_t bytes);

}  // namespace ga::platform
