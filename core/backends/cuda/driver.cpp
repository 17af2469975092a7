#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>

#include "last_error.h"

namespace ga::cuda {

Driver driver;

namespace {

pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;

template <class Function>
bool resolve(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (!function) fail(GA_FAILED, "libcuda has no function %s", name);
  return function;
}

#define GA_QUOTE(name) #name
#define GA_RESOLVE(name) &&resolve(library, GA_QUOTE(name), driver.name)

int open_and_initialise() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    fail(GA_FAILED, "%s", dlerror());
    library = dlopen("/usr/lib/wsl/lib/libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return no_library;
  }
  decltype(&cuInit) initialise;
  if (!resolve(library, "cuInit", initialise)) return missing_function;
  // First, because the toolkit's stub says what it is here, and may lack other functions.
  CUresult result = initialise(0);
  const bool complete = resolve(library, "cuEventElapsedTime", driver.event_elapsed_time)
      GA_DRIVER_FUNCTIONS(GA_RESOLVE);
  if (result == CUDA_SUCCESS && !complete) return missing_function;
  int count = 0;
  if (result == CUDA_SUCCESS) result = driver.cuDeviceGetCount(&count);
  if (result == CUDA_SUCCESS && count == 0) result = CUDA_ERROR_NO_DEVICE;
  if (result != CUDA_SUCCESS) {
    check(result);
    return result;
  }
  pthread_atfork(nullptr, nullptr, [] {
    driver.devices = 0;
    driver.forked = true;
  });
  driver.devices = count < max_devices ? count : max_devices;
  return CUDA_SUCCESS;
}

// After these the driver fails every call in the context, so the call that reports one is innocent.
bool is_fatal(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

}  // namespace

int start_driver() {
  if (driver.forked) {
    report_unusable(0);
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  pthread_mutex_lock(&starting);
  const int result = driver.devices ? CUDA_SUCCESS : open_and_initialise();
  pthread_mutex_unlock(&starting);
  return result;
}

int report(CUresult result, const char* format, ...) {
  char subject[640];
  va_list values;
  va_start(values, format);
  std::vsnprintf(subject, sizeof subject, format, values);
  va_end(values);
  const char *name = nullptr, *meaning = nullptr;
  if (driver.cuGetErrorName) driver.cuGetErrorName(result, &name);
  if (driver.cuGetErrorString) driver.cuGetErrorString(result, &meaning);
  const char* advice = is_fatal(result)
                           ? ". An earlier kernel failed, and this process cannot use the GPU "
                             "again. Run with GPUARRAY_SYNC=1 to find which one"
                           : "";
  return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? GA_OUT_OF_MEMORY : GA_FAILED, "%s (%s, %d)%s%s",
              meaning ? meaning : "unknown error", name ? name : "CUDA error", int(result), subject,
              advice);
}

int report_unusable(int device) {
  if (driver.forked) {
    return fail(GA_FAILED,
                "CUDA cannot be used in a process that was forked after its parent used "
                "it. Fork before the first use, or start processes with 'spawn' or 'forkserver'");
  }
  return fail(GA_FAILED, "there is no device %d: the number of GPUs is %d", device, driver.devices);
}

int enter_context(int device) {
  CUcontext context = driver.contexts[device].load(std::memory_order_acquire);
  CUresult result = CUDA_SUCCESS;
  if (!context) {
    // Never released, so it does no harm if two threads both get here.
    CUdevice handle;
    result = driver.cuDeviceGet(&handle, device);
    if (result == CUDA_SUCCESS) result = driver.cuDevicePrimaryCtxRetain(&context, handle);
    if (result == CUDA_SUCCESS) driver.contexts[device].store(context, std::memory_order_release);
  }
  if (result == CUDA_SUCCESS) result = driver.cuCtxSetCurrent(context);
  return result == CUDA_SUCCESS ? GA_OK : report(result, " for the context of device %d", device);
}

}  // namespace ga::cuda
