#include <algorithm>
#include <cstring>
#include <map>

#include "devices.h"
#include "entries.h"
#include "graphs.h"
#include "last_error.h"
#include "locked.h"
#include "platform/machine.h"
#include "platform/system.h"

namespace ga::cpu {
namespace {

constexpr size_t huge_page = 2 << 20;
constexpr int host = most_devices;  // the owner of pinned memory, which every device can use

struct Allocation {
  size_t bytes;
  int owner;
  int device;  // that asked for it
};

struct Heap {
  std::map<uintptr_t, Allocation> allocations;
  size_t used = 0, used_by[host + 1] = {};

  size_t room(int owner) const {
    const size_t share = owner == host ? usable_memory() : memory_of_a_device();
    return std::min(usable_memory() - used, share - std::min(share, used_by[owner]));
  }

  const Allocation* around(const void* address) const {
    const auto position = reinterpret_cast<uintptr_t>(address);
    auto after = allocations.upper_bound(position);
    if (after == allocations.begin()) return nullptr;
    const auto& [start, allocation] = *--after;
    return position - start < allocation.bytes ? &allocation : nullptr;
  }
};

int allocate(int device, int owner, size_t bytes, void** address) {
  *address = nullptr;
  if (bytes == 0) return GA_OK;
  Locked<Heap> heap;
  // Linux would promise the memory anyway, and kill the process when it is first written.
  if (const size_t room = heap->room(owner); bytes > room) {
    return fail(GA_OUT_OF_MEMORY,
                "cannot allocate %zu bytes: %zu are left, of the %zu that this process may use",
                bytes, room, usable_memory());
  }
  const bool huge = bytes >= 2 * huge_page;
  *address = platform::allocate_aligned(huge ? huge_page : 256, bytes, huge);
  if (!*address) return fail(GA_OUT_OF_MEMORY, "the system refused to allocate %zu bytes", bytes);
  heap->allocations[reinterpret_cast<uintptr_t>(*address)] = {bytes, owner, device};
  heap->used += bytes;
  heap->used_by[owner] += bytes;
  return GA_OK;
}

int release(int owner, void* address) {
  if (!address) return GA_OK;
  size_t bytes;
  {
    Locked<Heap> heap;
    const auto found = heap->allocations.find(reinterpret_cast<uintptr_t>(address));
    if (found == heap->allocations.end() || (found->second.owner == host) != (owner == host)) {
      return fail(GA_FAILED, "%p is not the start of a live %s allocation", address,
                  owner == host ? "pinned" : "device");
    }
    if (int status = check_owner("memory", found->second.owner, owner)) return status;
    bytes = found->second.bytes;
    heap->used -= bytes;
    heap->used_by[owner] -= bytes;
    heap->allocations.erase(found);
  }
  platform::free_aligned(address, bytes);
  return GA_OK;
}

// Fails for memory that another device allocated.
int check_reach(int device, const void* address) {
  int owner;
  bool pinned;
  if (devices == 1 || !find_allocation(address, &owner, &pinned) || pinned) return GA_OK;
  return check_owner("memory", owner, device);
}

// `own` is the side that must be on the device.
int copy(int device, void* to, const void* from, size_t bytes, ga_stream stream, const void* own) {
  if (int status = stream_check(device, stream)) return status;
  if (bytes == 0) return GA_OK;
  if (!to || !from) return fail(GA_FAILED, "cannot copy %zu bytes from %p to %p", bytes, from, to);
  if (int status = check_reach(device, own)) return status;
  auto work = [=]() -> int { return std::memmove(to, from, bytes), GA_OK; };
  return is_captured(stream) ? capture(stream, work) : work();
}

}  // namespace

size_t memory_of_a_device() { return usable_memory() / devices; }

bool find_allocation(const void* address, int* device, bool* pinned) {
  Locked<Heap> heap;
  const Allocation* found = heap->around(address);
  if (!found) return false;
  *device = found->device;
  *pinned = found->owner == host;
  return true;
}

int memory_info(int device, size_t* free_bytes, size_t* total_bytes) {
  *total_bytes = memory_of_a_device();
  const size_t available = available_memory();
  *free_bytes = std::min(available, Locked<Heap>()->room(device));
  return GA_OK;
}

int memory_allocate(int device, size_t bytes, void** address) {
  return allocate(device, device, bytes, address);
}

int pinned_allocate(int device, size_t bytes, void** address) {
  return allocate(device, host, bytes, address);
}

int memory_free(int device, void* address) { return release(device, address); }
int pinned_free(int, void* address) { return release(host, address); }

int is_pinned(int device, const void* address, int* pinned) {
  bool answer;
  *pinned = find_allocation(address, &device, &answer) && answer;
  return GA_OK;
}

int copy_to_device(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  return copy(device, to, from, bytes, stream, to);
}

int copy_to_host(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  return copy(device, to, from, bytes, stream, from);
}

// Either side may be on another device.
int copy_on_device(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  return copy(device, to, from, bytes, stream, check_reach(device, to) == GA_OK ? to : from);
}

int fill_bytes(int device, void* to, int value, size_t bytes, ga_stream stream) {
  if (int status = stream_check(device, stream)) return status;
  if (bytes == 0) return GA_OK;
  if (!to) return fail(GA_FAILED, "cannot fill %zu bytes at a null address", bytes);
  if (int status = check_reach(device, to)) return status;
  auto work = [=]() -> int { return std::memset(to, value, bytes), GA_OK; };
  return is_captured(stream) ? capture(stream, work) : work();
}

}  // namespace ga::cpu
