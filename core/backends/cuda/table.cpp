// The table, on the driver API. That API keeps no last error, so a failed call (an allocation, say)
// leaves nothing behind for the next one or for another library to trip over.
#include "table.h"

#include "driver.h"
#include "last_error.h"
#include "modules.h"

namespace ga::cuda {
namespace {

// The symbols are those without the _ptsz suffix, so stream 0 is the legacy default stream.
// GA_STREAM_PER_THREAD is CU_STREAM_PER_THREAD's value.
CUstream as_stream(ga_stream stream) { return reinterpret_cast<CUstream>(stream); }
CUevent as_event(ga_event event) { return reinterpret_cast<CUevent>(event); }
CUdeviceptr as_pointer(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

template <class Function, class... Arguments>
int call(int device, Function function, Arguments... arguments) {
  return in_context(device, [&] { return check(function(arguments...)); });
}

template <class Function, class Handle>
int query(int device, Function function, Handle handle) {
  return in_context(device, [&] {
    const CUresult result = function(handle);
    return result == CUDA_ERROR_NOT_READY ? GA_NOT_READY : check(result);
  });
}

// Destructors also run in a forked child and after the driver has shut down. There is nothing to
// release then, and nothing wrong.
template <class Action>
int release(int device, Action action) {
  CUcontext current;
  if (driver.forked || driver.cuCtxGetCurrent(&current) == CUDA_ERROR_DEINITIALIZED) return GA_OK;
  return in_context(device, [&] { return check(action()); });
}

int device_count(int* count) {
  *count = driver.devices;
  return driver.forked ? report_unusable(0) : GA_OK;
}

// Needs no context, so asking about a device costs none of its memory.
int device_properties(int device, ga_device_properties* properties) {
  if (!is_usable(device)) return report_unusable(device);
  *properties = {};
  CUdevice handle;
  CUresult result = driver.cuDeviceGet(&handle, device);
  auto attribute = [&](CUdevice_attribute name) {
    int value = 0;
    if (!result) result = driver.cuDeviceGetAttribute(&value, name, handle);
    return value;
  };
  properties->major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  properties->minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  properties->warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  properties->processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  properties->shared_memory_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  size_t total = 0;
  if (!result) result = driver.cuDeviceTotalMem(&total, handle);
  properties->total_memory = total;
  if (!result) result = driver.cuDeviceGetName(properties->name, sizeof properties->name, handle);
  std::snprintf(properties->target, sizeof properties->target, "sm_%d%d", properties->major,
                properties->minor);
  return check(result);
}

int device_synchronize(int device) { return call(device, driver.cuCtxSynchronize); }

int memory_info(int device, size_t* free_bytes, size_t* total_bytes) {
  return call(device, driver.cuMemGetInfo, free_bytes, total_bytes);
}

int memory_allocate(int device, size_t bytes, void** address) {
  *address = nullptr;
  return in_context(device, [&] {
    CUdeviceptr pointer = 0;
    CUresult result = bytes ? driver.cuMemAlloc(&pointer, bytes) : CUDA_SUCCESS;
    // The size is the only value that can be wrong, so it is absurdly large.
    if (result == CUDA_ERROR_INVALID_VALUE) result = CUDA_ERROR_OUT_OF_MEMORY;
    if (result) return report(result, " for %zu bytes on device %d", bytes, device);
    *address = reinterpret_cast<void*>(pointer);
    return int{GA_OK};
  });
}

// Both kinds of free usually wait by themselves, but the driver does not promise it.
int memory_free(int device, void* address) {
  if (!address) return GA_OK;
  return release(device, [&] {
    const CUresult result = driver.cuCtxSynchronize();
    return result ? result : driver.cuMemFree(as_pointer(address));
  });
}

int pinned_allocate(int device, size_t bytes, void** address) {
  *address = nullptr;
  return in_context(device, [&] {
    const unsigned flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    CUresult result = bytes ? driver.cuMemHostAlloc(address, bytes, flags) : CUDA_SUCCESS;
    if (result == CUDA_ERROR_INVALID_VALUE) result = CUDA_ERROR_OUT_OF_MEMORY;
    return result ? report(result, " for %zu bytes of pinned memory", bytes) : GA_OK;
  });
}

int pinned_free(int device, void* address) {
  if (!address) return GA_OK;
  return release(device, [&] {
    const CUresult result = driver.cuCtxSynchronize();
    return result ? result : driver.cuMemFreeHost(address);
  });
}

int is_pinned(int device, const void* address, int* pinned) {
  // The plural form answers 0 for memory that the driver does not know, where the singular fails.
  CUpointer_attribute name = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned kind = 0;
  void* answer = &kind;
  const int status =
      call(device, driver.cuPointerGetAttributes, 1u, &name, &answer, as_pointer(address));
  *pinned = kind == CU_MEMORYTYPE_HOST;
  return status;
}

int copy_to_device(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.cuMemcpyHtoDAsync, as_pointer(to), from, bytes, as_stream(stream));
}

int copy_to_host(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.cuMemcpyDtoHAsync, to, as_pointer(from), bytes, as_stream(stream));
}

// The general copy, so that either side may be on another device.
int copy_on_device(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.cuMemcpyAsync, as_pointer(to), as_pointer(from), bytes,
              as_stream(stream));
}

int fill_bytes(int device, void* to, int value, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.cuMemsetD8Async, as_pointer(to), static_cast<unsigned char>(value),
              bytes, as_stream(stream));
}

int stream_create(int device, int non_blocking, int priority, ga_stream* stream) {
  return call(device, driver.cuStreamCreateWithPriority, reinterpret_cast<CUstream*>(stream),
              non_blocking ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT, priority);
}

int stream_destroy(int device, ga_stream stream) {
  if (stream <= GA_STREAM_PER_THREAD) {
    return fail(GA_FAILED, "a default stream cannot be destroyed");
  }
  return release(device, [&] { return driver.cuStreamDestroy(as_stream(stream)); });
}

int stream_synchronize(int device, ga_stream stream) {
  return call(device, driver.cuStreamSynchronize, as_stream(stream));
}

int stream_query(int device, ga_stream stream) {
  return query(device, driver.cuStreamQuery, as_stream(stream));
}

int stream_wait_event(int device, ga_stream stream, ga_event event) {
  return call(device, driver.cuStreamWaitEvent, as_stream(stream), as_event(event), 0u);
}

static_assert(int{GA_EVENT_BLOCKING} == CU_EVENT_BLOCKING_SYNC &&
              int{GA_EVENT_NO_TIMING} == CU_EVENT_DISABLE_TIMING);

int event_create(int device, unsigned flags, ga_event* event) {
  return call(device, driver.cuEventCreate, reinterpret_cast<CUevent*>(event), flags);
}

int event_destroy(int device, ga_event event) {
  return release(device, [&] { return driver.cuEventDestroy(as_event(event)); });
}

int event_record(int device, ga_event event, ga_stream stream) {
  return call(device, driver.cuEventRecord, as_event(event), as_stream(stream));
}

int event_synchronize(int device, ga_event event) {
  return call(device, driver.cuEventSynchronize, as_event(event));
}

int event_query(int device, ga_event event) {
  return query(device, driver.cuEventQuery, as_event(event));
}

int event_elapsed(int device, ga_event start, ga_event end, float* milliseconds) {
  return in_context(device, [&] {
    const CUresult result = driver.event_elapsed_time(milliseconds, as_event(start), as_event(end));
    if (result == CUDA_ERROR_INVALID_HANDLE) {
      return fail(GA_FAILED,
                  "an event that was never recorded, or was created without timing, "
                  "has no time");
    }
    if (result == CUDA_ERROR_NOT_READY) {
      return fail(GA_NOT_READY, "an event has not happened yet: synchronise it first");
    }
    return check(result);
  });
}

int launch(int device, ga_function function, const ga_launch* launch, ga_stream stream) {
  return in_context(device, [&] {
    size_t bytes = launch->argument_bytes;
    void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<void*>(launch->arguments),
                      CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
    const uint32_t *grid = launch->grid, *block = launch->block;
    const CUresult result = driver.cuLaunchKernel(
        reinterpret_cast<CUfunction>(function), grid[0], grid[1], grid[2], block[0], block[1],
        block[2], launch->shared_bytes, as_stream(stream), nullptr, bytes ? packed : nullptr);
    if (result == CUDA_SUCCESS) return int{GA_OK};
    return report(result,
                  " for grid (%u, %u, %u), block (%u, %u, %u), %u bytes of "
                  "shared memory and %zu bytes of arguments",
                  grid[0], grid[1], grid[2], block[0], block[1], block[2], launch->shared_bytes,
                  bytes);
  });
}

constexpr ga_backend fill_table() {
  ga_backend filled{};
  filled.abi = GA_BACKEND_ABI;
  // clang-format off
#define GA_FILL(name) filled.name = name;
  GA_FILL(last_error) GA_FILL(device_count) GA_FILL(device_properties) GA_FILL(device_synchronize)
  GA_FILL(memory_info) GA_FILL(memory_allocate) GA_FILL(memory_free)
  GA_FILL(pinned_allocate) GA_FILL(pinned_free) GA_FILL(is_pinned)
  GA_FILL(copy_to_device) GA_FILL(copy_to_host) GA_FILL(copy_on_device) GA_FILL(fill_bytes)
  GA_FILL(stream_create) GA_FILL(stream_destroy) GA_FILL(stream_synchronize) GA_FILL(stream_query)
  GA_FILL(stream_wait_event) GA_FILL(event_create) GA_FILL(event_destroy) GA_FILL(event_record)
  GA_FILL(event_synchronize) GA_FILL(event_query) GA_FILL(event_elapsed)
  GA_FILL(module_open) GA_FILL(module_load) GA_FILL(module_function) GA_FILL(launch)
#undef GA_FILL
      // clang-format on
      return filled;
}

}  // namespace

const ga_backend table = fill_table();

}  // namespace ga::cuda
