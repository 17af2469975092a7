// AMD's HIP runtime, under the names that the shared code uses. Compiled, not run on hardware.
#pragma once

#include <cstdint>

#include "api.h"
#include "backend.h"

#define GA_VENDOR "HIP"
#define GA_FAULT_ADVICE                                                                       \
  "To find the line in the kernel, compile it with options=('-g',) and run the program under " \
  "rocgdb."

#define GA_DRIVER_FUNCTIONS(X)                      \
  X(initialise, hipInit)                            \
  X(error_name, hipGetErrorName)                    \
  X(error_string, hipGetErrorString)                \
  X(take_last_error, hipGetLastError)               \
  X(device_count, hipGetDeviceCount)                \
  X(device_properties, hipGetDevicePropertiesR0600) \
  X(device_synchronize, hipDeviceSynchronize)       \
  X(get_device, hipGetDevice)                       \
  X(set_device, hipSetDevice)                       \
  X(memory_info, hipMemGetInfo)                     \
  X(memory_allocate, hipMalloc)                     \
  X(memory_free, hipFree)                           \
  X(pinned_allocate, hipHostMalloc)                 \
  X(pinned_free, hipHostFree)                       \
  X(pointer_attributes, hipPointerGetAttributes)    \
  X(copy_to_device, hipMemcpyHtoDAsync)             \
  X(copy_to_host, hipMemcpyDtoHAsync)               \
  X(copy, hipMemcpyAsync)                           \
  X(fill_bytes, hipMemsetD8Async)                   \
  X(stream_create, hipStreamCreateWithPriority)     \
  X(stream_destroy, hipStreamDestroy)               \
  X(stream_synchronize, hipStreamSynchronize)       \
  X(stream_query, hipStreamQuery)                   \
  X(stream_wait_event, hipStreamWaitEvent)          \
  X(event_create, hipEventCreateWithFlags)          \
  X(event_destroy, hipEventDestroy)                 \
  X(event_record, hipEventRecord)                   \
  X(event_synchronize, hipEventSynchronize)         \
  X(event_query, hipEventQuery)                     \
  X(event_elapsed, hipEventElapsedTime)             \
  X(capture_begin, hipStreamBeginCapture)           \
  X(capture_end, hipStreamEndCapture)               \
  X(graph_instantiate, hipGraphInstantiate)         \
  X(graph_destroy, hipGraphDestroy)                 \
  X(graph_launch, hipGraphLaunch)                   \
  X(replay_destroy, hipGraphExecDestroy)            \
  X(module_load, hipModuleLoadData)                 \
  X(module_function, hipModuleGetFunction)          \
  X(module_global, hipModuleGetGlobal)              \
  X(function_attribute, hipFuncGetAttribute)        \
  X(launch_cooperative, hipModuleLaunchCooperativeKernel) \
  X(launch, hipModuleLaunchKernel)

#define GA_OPTIONAL_DRIVER_FUNCTIONS(X)

namespace ga::gpu {

using Result = hipError_t;
using Context = int;
using Pointer = void*;
using Stream = hipStream_t;
using Event = hipEvent_t;
using Module = hipModule_t;
using Function = hipFunction_t;
using Attribute = hipFunction_attribute;
using Graph = hipGraph_t;
using Replay = hipGraphExec_t;

inline constexpr Result success = hipSuccess, invalid_value = hipErrorInvalidValue,
                        out_of_memory = hipErrorOutOfMemory, no_device = hipErrorNoDevice,
                        invalid_handle = hipErrorInvalidHandle, not_ready = hipErrorNotReady;
// Coherent whatever HIP_HOST_COHERENT says, since kernels record their faults in pinned memory.
inline constexpr unsigned pinned_flags =
    hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
inline constexpr unsigned stream_non_blocking = hipStreamNonBlocking,
                          event_blocking = hipEventBlockingSync,
                          event_no_timing = hipEventDisableTiming;
inline constexpr auto capture_relaxed = hipStreamCaptureModeRelaxed;
inline void *const launch_buffer = reinterpret_cast<void*>(HIP_LAUNCH_PARAM_BUFFER_POINTER),
                   *const launch_size = reinterpret_cast<void*>(HIP_LAUNCH_PARAM_BUFFER_SIZE),
                   *const launch_end = reinterpret_cast<void*>(HIP_LAUNCH_PARAM_END);

// Queries and waits read the stream that an event was recorded on, without checking that it lives.
inline constexpr std::uint32_t table_flags = GA_EVENTS_NEED_STREAM;
// Along one axis of a launch. The hardware counts a grid in threads, not blocks, and in 32 bits.
inline constexpr std::uint64_t most_threads = UINT32_MAX;
// The runtime keeps the pointer to a module's image, not a copy.
inline constexpr bool reads_image_later = true;

}  // namespace ga::gpu
