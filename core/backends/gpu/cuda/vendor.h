// NVIDIA's driver API, under the names that the shared code uses.
#pragma once

#include <cuda.h>

#include <cstdint>

// The first version: the newer headers' needs a 12.8 driver, whichever toolkit they came with.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
// Likewise: the later ones need 11.4.
#undef cuGraphInstantiate
extern "C" CUresult cuGraphInstantiate(CUgraphExec* replay, CUgraph graph, CUgraphNode* culprit,
                                       char* log, size_t log_bytes);
// Headers have it from 12.4 on, and so do drivers.
extern "C" CUresult cuFuncGetParamInfo(CUfunction, size_t index, size_t* offset, size_t* bytes);

#define GA_VENDOR "CUDA"
#define GA_FAULT_ADVICE                                                                  \
  "To find the line in the kernel, compile it with options=('-lineinfo',) and run the " \
  "program under compute-sanitizer."

// These are the symbols without the _ptsz suffix, so stream 0 is the legacy default stream.
#define GA_DRIVER_FUNCTIONS(X)                     \
  X(initialise, cuInit)                            \
  X(error_name, cuGetErrorName)                    \
  X(error_string, cuGetErrorString)                \
  X(device_count, cuDeviceGetCount)                \
  X(device_handle, cuDeviceGet)                    \
  X(device_name, cuDeviceGetName)                  \
  X(device_attribute, cuDeviceGetAttribute)        \
  X(device_memory, cuDeviceTotalMem)               \
  X(device_synchronize, cuCtxSynchronize)          \
  X(retain_context, cuDevicePrimaryCtxRetain)      \
  X(get_context, cuCtxGetCurrent)                  \
  X(set_context, cuCtxSetCurrent)                  \
  X(memory_info, cuMemGetInfo)                     \
  X(memory_allocate, cuMemAlloc)                   \
  X(memory_free, cuMemFree)                        \
  X(pinned_allocate, cuMemHostAlloc)               \
  X(pinned_free, cuMemFreeHost)                    \
  X(pointer_attributes, cuPointerGetAttributes)    \
  X(copy_to_device, cuMemcpyHtoDAsync)             \
  X(copy_to_host, cuMemcpyDtoHAsync)               \
  X(copy, cuMemcpyAsync)                           \
  X(fill_bytes, cuMemsetD8Async)                   \
  X(stream_create, cuStreamCreateWithPriority)     \
  X(stream_destroy, cuStreamDestroy)               \
  X(stream_synchronize, cuStreamSynchronize)       \
  X(stream_query, cuStreamQuery)                   \
  X(stream_wait_event, cuStreamWaitEvent)          \
  X(event_create, cuEventCreate)                   \
  X(event_destroy, cuEventDestroy)                 \
  X(event_record, cuEventRecord)                   \
  X(event_synchronize, cuEventSynchronize)         \
  X(event_query, cuEventQuery)                     \
  X(event_elapsed, cuEventElapsedTime)             \
  X(capture_begin, cuStreamBeginCapture)           \
  X(capture_end, cuStreamEndCapture)               \
  X(graph_instantiate, cuGraphInstantiate)         \
  X(graph_destroy, cuGraphDestroy)                 \
  X(graph_launch, cuGraphLaunch)                   \
  X(replay_destroy, cuGraphExecDestroy)            \
  X(module_load, cuModuleLoadData)                 \
  X(module_function, cuModuleGetFunction)          \
  X(module_global, cuModuleGetGlobal)              \
  X(function_attribute, cuFuncGetAttribute)        \
  X(function_set_attribute, cuFuncSetAttribute)    \
  X(launch_cooperative, cuLaunchCooperativeKernel) \
  X(launch, cuLaunchKernel)

// Null where the driver is too old.
#define GA_OPTIONAL_DRIVER_FUNCTIONS(X) X(function_parameter, cuFuncGetParamInfo)

namespace ga::gpu {

using Result = CUresult;
using Context = CUcontext;
using Pointer = CUdeviceptr;
using Stream = CUstream;
using Event = CUevent;
using Module = CUmodule;
using Function = CUfunction;
using Attribute = CUfunction_attribute;
using Graph = CUgraph;
using Replay = CUgraphExec;

inline constexpr Result success = CUDA_SUCCESS, invalid_value = CUDA_ERROR_INVALID_VALUE,
                        out_of_memory = CUDA_ERROR_OUT_OF_MEMORY, no_device = CUDA_ERROR_NO_DEVICE,
                        invalid_handle = CUDA_ERROR_INVALID_HANDLE,
                        not_ready = CUDA_ERROR_NOT_READY;
inline constexpr unsigned pinned_flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP,
                          stream_non_blocking = CU_STREAM_NON_BLOCKING,
                          event_blocking = CU_EVENT_BLOCKING_SYNC,
                          event_no_timing = CU_EVENT_DISABLE_TIMING;
inline constexpr auto capture_relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
inline void *const launch_buffer = CU_LAUNCH_PARAM_BUFFER_POINTER,
                   *const launch_size = CU_LAUNCH_PARAM_BUFFER_SIZE,
                   *const launch_end = CU_LAUNCH_PARAM_END;

inline constexpr std::uint32_t table_flags = 0;
// Along one axis of a launch. Only the grid and the block have limits, which the driver checks.
inline constexpr std::uint64_t most_threads = UINT64_MAX;
// The driver copies what it needs of a module's image.
inline constexpr bool reads_image_later = false;

}  // namespace ga::gpu
