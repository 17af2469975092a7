// The NVIDIA driver, opened at run time, and the primary context of each device.
#pragma once

#include <cuda.h>

#include <atomic>

#include "backend.h"

// cuda.h renames some of these to a numbered version, in the member and in the symbol alike.
#define GA_DRIVER_FUNCTIONS(X)                                                                  \
  X(cuCtxGetCurrent) X(cuLaunchKernel) X(cuCtxSetCurrent) X(cuCtxSynchronize)                   \
  X(cuGetErrorName) X(cuGetErrorString)                                                         \
  X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetAttribute)                 \
  X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain)                                               \
  X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost)                 \
  X(cuPointerGetAttributes)                                                                     \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyAsync) X(cuMemsetD8Async)                 \
  X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamQuery)      \
  X(cuStreamWaitEvent)                                                                          \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventQuery)     \
  X(cuModuleLoadData) X(cuModuleGetFunction)

namespace ga::cuda {

inline constexpr int max_devices = 64;

struct Driver {
#define GA_MEMBER(name) decltype(&::name) name;
  GA_DRIVER_FUNCTIONS(GA_MEMBER)
#undef GA_MEMBER
  // The first version: the header's needs a 12.8 driver, whichever toolkit it came with.
  CUresult (*event_elapsed_time)(float*, CUevent, CUevent);

  int devices;  // 0 until the driver has started, and again in a forked child
  bool forked;
  std::atomic<CUcontext> contexts[max_devices];
};

extern Driver driver;

inline constexpr int no_library = -1, missing_function = -2;

// Returns a CUresult or one of the two codes above, and describes a failure in last_error.
int start_driver();

// Describes a failure in last_error, followed by the values in `format`. Returns its status.
__attribute__((cold, format(printf, 2, 3))) int report(CUresult result, const char* format, ...);
__attribute__((cold)) int report_unusable(int device);

inline bool is_usable(int device) { return unsigned(device) < unsigned(driver.devices); }

inline int check(CUresult result) { return result ? report(result, "%s", "") : GA_OK; }

// Makes the device's primary context current, and creates it the first time.
int enter_context(int device);

// Returns `action()`, run in the device's primary context. The context stays current for next time
// unless it displaced another, since that would change PyTorch's current device behind its back.
template <class Action>
inline int in_context(int device, Action action) {
  if (!is_usable(device)) return report_unusable(device);
  CUcontext current;
  if (driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS) current = nullptr;
  if (current && current == driver.contexts[device].load(std::memory_order_acquire)) {
    return action();
  }
  if (int status = enter_context(device)) return status;
  const int status = action();
  if (current) driver.cuCtxSetCurrent(current);
  return status;
}

}  // namespace ga::cuda
