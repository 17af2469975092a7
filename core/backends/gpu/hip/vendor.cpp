// HIP has no contexts: each thread has a current device, which is 0 until it sets another.
#include <cstdio>
#include <cstring>

#include "driver.h"
#include "last_error.h"

namespace ga::gpu::vendor {

void describe(Result result, const char** name, const char** meaning) {
  *name = driver.error_name(result);
  *meaning = driver.error_string(result);
}

// From ROCm 7 a thread's error stays until it is read. PyTorch would take it for its own.
void forget_error() {
  if (driver.take_last_error) driver.take_last_error();
}

bool is_fatal(Result result) {
  return result == hipErrorIllegalAddress || result == hipErrorLaunchTimeOut ||
         result == hipErrorAssert || result == hipErrorLaunchFailure;
}

// HIP also returns it for a block beyond a kernel's bounds.
bool may_be_refusal(Result result) { return result == hipErrorLaunchFailure; }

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

static_assert(int{GA_MAX_THREADS} == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
              int{GA_MAX_DYNAMIC_SHARED_BYTES} ==
                  HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
              int{GA_SHARED_CARVEOUT} == HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);

// A kernel may use all shared memory without asking, and that memory is no part of the cache.
int set_attribute(Function function, int attribute, int value) {
  if (attribute != GA_MAX_DYNAMIC_SHARED_BYTES) {
    return fail(GA_FAILED, "an AMD GPU does not divide its cache and its shared memory");
  }
  int most = 0;
  if (int status = check(driver.function_attribute(&most, Attribute(attribute), function))) {
    return status;
  }
  return value <= most ? GA_OK : fail(GA_FAILED, "this kernel can have %d bytes at most", most);
}

int parameter_size(Function, int, size_t*) { return GA_NOT_READY; }

}  // namespace ga::gpu::vendor
