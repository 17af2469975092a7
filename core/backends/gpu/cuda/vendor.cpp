// Each device is used through its primary context, which is the one that other libraries use too.
#include <atomic>
#include <cstdio>

#include "driver.h"

namespace ga::gpu::vendor {
namespace {

std::atomic<CUcontext> contexts[max_devices];

}  // namespace

void describe(Result result, const char** name, const char** meaning) {
  driver.error_name(result, name);
  driver.error_string(result, meaning);
}

// The driver API keeps no last error.
void forget_error() {}

bool is_fatal(Result result) {
  constexpr int tensor_memory_leak = 721;  // which headers before 12.8 lack
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT || int{result} == tensor_memory_leak ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

bool may_be_refusal(Result) { return false; }

bool has_shut_down() {
  CUcontext current;
  return driver.get_context(&current) == CUDA_ERROR_DEINITIALIZED;
}

bool is_current(int device, Context* current) {
  if (driver.get_context(current)) *current = nullptr;
  return *current && *current == contexts[device].load(std::memory_order_acquire);
}

Result make_current(int device) {
  CUcontext context = contexts[device].load(std::memory_order_acquire);
  if (!context) {
    // Never released, so it does no harm if two threads both get here.
    CUdevice handle;
    if (const Result result = driver.device_handle(&handle, device)) return result;
    if (const Result result = driver.retain_context(&context, handle)) return result;
    contexts[device].store(context, std::memory_order_release);
  }
  return driver.set_context(context);
}

// On a thread that had no context, ours stays current for next time.
void restore(Context previous) {
  if (previous) driver.set_context(previous);
}

Result read_properties(int device, ga_device_properties* properties) {
  CUdevice handle;
  Result result = driver.device_handle(&handle, device);
  auto attribute = [&](CUdevice_attribute name) {
    int value = 0;
    if (!result) result = driver.device_attribute(&value, name, handle);
    return value;
  };
  properties->major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  properties->minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  properties->warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  properties->processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  properties->shared_memory_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  size_t total = 0;
  if (!result) result = driver.device_memory(&total, handle);
  properties->total_memory = total;
  if (!result) result = driver.device_name(properties->name, sizeof properties->name, handle);
  std::snprintf(properties->target, sizeof properties->target, "sm_%d%d", properties->major,
                properties->minor);
  return result;
}

Result is_pinned(const void* address, bool* pinned) {
  // The plural form answers 0 for memory that the driver does not know, where the singular fails.
  CUpointer_attribute name = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned kind = 0;
  void* answer = &kind;
  const Result result = driver.pointer_attributes(1, &name, &answer, Pointer(address));
  *pinned = kind == CU_MEMORYTYPE_HOST;
  return result;
}

Result copy_on_device(void* to, const void* from, size_t bytes, Stream stream) {
  return driver.copy(Pointer(to), Pointer(from), bytes, stream);
}

static_assert(int{GA_MAX_THREADS} == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
              int{GA_REGISTERS} == CU_FUNC_ATTRIBUTE_NUM_REGS &&
              int{GA_SHARED_CARVEOUT} == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);

int set_attribute(Function function, int attribute, int value) {
  return check(driver.function_set_attribute(function, Attribute(attribute), value));
}

int parameter_size(Function function, int index, size_t* bytes) {
  if (!driver.function_parameter) return GA_NOT_READY;
  size_t offset;
  const Result result = driver.function_parameter(function, index, &offset, bytes);
  if (result != invalid_value) return check(result);
  *bytes = 0;
  return GA_OK;
}

}  // namespace ga::gpu::vendor
