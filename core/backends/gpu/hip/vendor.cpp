// HIP has no contexts: each thread has a current device, which is 0 until it sets another.
#include <cstdio>
#include <cstring>

#include "driver.h"

namespace ga::gpu::vendor {

void describe(Result result, const char** name, const char** meaning) {
  *name = driver.error_name(result);
  *meaning = driver.error_string(result);
}

// From ROCm 7 a thread's error stays until it is read. PyTorch would take it for its own.
void forget_error() {
  if (driver.take_last_error) driver.take_last_error();
}

// Not hipErrorLaunchFailure, which HIP also returns for a block beyond a kernel's bounds.
bool is_fatal(Result result) {
  return result == hipErrorIllegalAddress || result == hipErrorLaunchTimeOut ||
         result == hipErrorAssert;
}

// HIP has no way to tell, and its exit handlers run after Python's destructors.
bool has_shut_down() { return false; }

bool is_current(int device, Context* current) {
  if (driver.get_device(current)) *current = -1;
  return *current == device;
}

Result make_current(int device) { return driver.set_device(device); }

void restore(Context previous) {
  if (previous >= 0) driver.set_device(previous);
}

Result read_properties(int device, ga_device_properties* properties) {
  hipDeviceProp_tR0600 found{};
  if (const Result result = driver.device_properties(&found, device)) return result;
  // Without libdrm's table of names, the runtime has none to give.
  std::snprintf(properties->name, sizeof properties->name, "%s",
                *found.name ? found.name : "AMD GPU");
  // Code that is built for no particular setting of `:sramecc` and `:xnack` runs under each.
  std::snprintf(properties->target, sizeof properties->target, "%.*s",
                int(std::strcspn(found.gcnArchName, ":")), found.gcnArchName);
  properties->major = found.major;
  properties->minor = found.minor;
  properties->warp_size = found.warpSize;
  properties->processors = found.multiProcessorCount;
  properties->shared_memory_per_block = found.sharedMemPerBlock;
  properties->total_memory = found.totalGlobalMem;
  return success;
}

Result is_pinned(const void* address, bool* pinned) {
  hipPointerAttribute_t attributes{};
  const Result result = driver.pointer_attributes(&attributes, address);
  *pinned = !result && attributes.type == hipMemoryTypeHost;
  // Some versions answer so for memory that they do not know.
  if (result != hipErrorInvalidValue) return result;
  forget_error();
  return success;
}

Result copy_on_device(void* to, const void* from, size_t bytes, Stream stream) {
  return driver.copy(to, from, bytes, hipMemcpyDefault, stream);
}

}  // namespace ga::gpu::vendor
