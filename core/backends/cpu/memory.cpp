#include <algorithm>
#include <cstring>
#include <map>

#include "entries.h"
#include "graphs.h"
#include "last_error.h"
#include "locked.h"
#include "platform/machine.h"
#include "platform/system.h"

namespace ga::cpu {
namespace {

constexpr size_t huge_page = 2 << 20;

struct Allocation {
  size_t bytes;
  bool pinned;
};

struct Heap {
  std::map<uintptr_t, Allocation> allocations;
  size_t used = 0;
};

int allocate(size_t bytes, bool pinned, void** address) {
  *address = nullptr;
  if (bytes == 0) return GA_OK;
  const size_t limit = usable_memory();
  Locked<Heap> heap;
  // Linux would promise the memory anyway, and kill the process when it is first written.
  if (bytes > limit - heap->used) {
    return fail(GA_OUT_OF_MEMORY,
                "cannot allocate %zu bytes: %zu are allocated, of the %zu that "
                "this process may use",
                bytes, heap->used, limit);
  }
  const bool huge = bytes >= 2 * huge_page;
  *address = platform::allocate_aligned(huge ? huge_page : 256, bytes, huge);
  if (!*address) return fail(GA_OUT_OF_MEMORY, "the system refused to allocate %zu bytes", bytes);
  heap->allocations[reinterpret_cast<uintptr_t>(*address)] = {bytes, pinned};
  heap->used += bytes;
  return GA_OK;
}

int release(void* address, bool pinned) {
  if (!address) return GA_OK;
  {
    Locked<Heap> heap;
    const auto found = heap->allocations.find(reinterpret_cast<uintptr_t>(address));
    if (found == heap->allocations.end() || found->second.pinned != pinned) {
      return fail(GA_FAILED, "%p is not the start of a live %s allocation", address,
                  pinned ? "pinned" : "device");
    }
    heap->used -= found->second.bytes;
    heap->allocations.erase(found);
  }
  platform::free_aligned(address);
  return GA_OK;
}

}  // namespace

int memory_info(size_t* free_bytes, size_t* total_bytes) {
  *total_bytes = usable_memory();
  const size_t available = available_memory();
  *free_bytes = std::min(available, *total_bytes - Locked<Heap>()->used);
  return GA_OK;
}

int memory_allocate(size_t bytes, void** address) { return allocate(bytes, false, address); }
int memory_free(void* address) { return release(address, false); }
int pinned_allocate(size_t bytes, void** address) { return allocate(bytes, true, address); }
int pinned_free(void* address) { return release(address, true); }

int is_pinned(const void* address, int* pinned) {
  const auto position = reinterpret_cast<uintptr_t>(address);
  Locked<Heap> heap;
  auto after = heap->allocations.upper_bound(position);
  *pinned = false;
  if (after != heap->allocations.begin()) {
    const auto& [start, allocation] = *--after;
    *pinned = allocation.pinned && position - start < allocation.bytes;
  }
  return GA_OK;
}

int copy(void* to, const void* from, size_t bytes, ga_stream stream) {
  if (int status = stream_check(stream)) return status;
  if (bytes == 0) return GA_OK;
  if (!to || !from) return fail(GA_FAILED, "cannot copy %zu bytes from %p to %p", bytes, from, to);
  if (is_captured(stream)) return capture(stream, [=] { return copy(to, from, bytes, 0); });
  std::memmove(to, from, bytes);
  return GA_OK;
}

int fill_bytes(void* to, int value, size_t bytes, ga_stream stream) {
  if (int status = stream_check(stream)) return status;
  if (bytes == 0) return GA_OK;
  if (!to) return fail(GA_FAILED, "cannot fill %zu bytes at a null address", bytes);
  if (is_captured(stream)) return capture(stream, [=] { return fill_bytes(to, value, bytes, 0); });
  std::memset(to, value, bytes);
  return GA_OK;
}

}  // namespace ga::cpu
