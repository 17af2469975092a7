// A libcuda with two GPUs that run nothing. The environment sets its answers, and `mock_log` tells
// what it was asked. It includes cuda.h, so its signatures and symbol names are the real ones.
//
// With MOCK_LIFELIKE=1 it keeps no log, and does enough to carry the whole library: its memory and
// copies are real. A kernel named `faulty` makes all calls fail, from the next that is no launch.
// A call from a forked child fails that child, and so does the exit handler there.
#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>

#include "mock_log.h"

namespace {

thread_local CUcontext current;
std::atomic<CUresult> failure, coming;
const bool lifelike = setting("MOCK_LIFELIKE", 0);
const CUfunction faulty = CUfunction(1);
pid_t started_in;

void refuse_child() {
  if (!lifelike || getpid() == started_in) return;
  std::fputs("the driver was called in a forked child\n", stderr);
  _exit(99);
}

void shut_down() {
  refuse_child();
  while (failure && setting("MOCK_HANGS_AT_EXIT", 0)) pause();
}

template <class... Values>
CUresult note(const char* name, Values... values) {
  refuse_child();
  const bool launches = !std::strcmp(name, "launch") || !std::strcmp(name, "separate");
  if (coming && !launches) failure = coming.load();
  if (!lifelike) record(size_t(current), name, values...);
  return failure ? failure.load() : current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

template <class To, class From>
CUresult give(To* to, From value) {
  *to = (To)(size_t)value;
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult made(Handle* handle, CUresult result) {
  static std::atomic<size_t> last{0x1000};
  if (lifelike && !result) give(handle, last += 16);
  return result;
}

template <class To, class From>
CUresult moved(To to, From from, size_t bytes, CUresult result) {
  if (lifelike && !result) std::memmove((void*)to, (const void*)from, bytes);
  return result;
}

// Never unmapped. It is not there in a forked child, which has no business with it.
void* mapped(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(start, bytes, MADV_DONTFORK);
  return start;
}

}  // namespace

extern "C" {

void mock_fail(CUresult result) { failure = result; }

CUresult cuInit(unsigned) {
  if (!started_in) started_in = getpid(), std::atexit(shut_down);
  refuse_child();
  return CUresult(setting("MOCK_INIT", 0));
}
CUresult cuDriverGetVersion(int* version) { return give(version, setting("MOCK_VERSION", 13000)); }
CUresult cuGetErrorName(CUresult, const char** text) { return give(text, "CUDA_ERROR_X"); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, "it failed"); }
CUresult cuDeviceGetCount(int* count) { return give(count, setting("MOCK_DEVICES", 2)); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, 1ull << 36); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, size, "Mock GPU");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute name, CUdevice) {
  refuse_child();
  const int capability = setting("MOCK_CAPABILITY", 86);
  if (name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, capability / 10);
  if (name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, capability % 10);
  return give(value, name == CU_DEVICE_ATTRIBUTE_WARP_SIZE ? 32 : 1);
}

CUresult cuDeviceGetPCIBusId(char* text, int size, CUdevice) {
  refuse_child();
  std::snprintf(text, size, "0000:01:00.0");
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  note("retain", device);
  return give(context, 100 + device);
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return failure == CUDA_ERROR_DEINITIALIZED ? failure.load() : give(context, current);
}
CUresult cuCtxSetCurrent(CUcontext context) {
  note("set", context);
  return give(&current, context);
}
CUresult cuCtxSynchronize() { return note("synchronize"); }

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  *address = lifelike ? CUdeviceptr(mapped(bytes)) : 4096;
  return note("allocate", bytes);
}
CUresult cuMemGetInfo(size_t* free, size_t* total) {
  if (lifelike) *free = *total = 1ull << 36;
  return note("info");
}
CUresult cuMemFree(CUdeviceptr address) { return note("free", address); }
CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  if (lifelike) *address = mapped(bytes);
  return note("pin", bytes, flags);
}
CUresult cuMemFreeHost(void* address) { return note("unpin", address); }
CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** data, CUdeviceptr address) {
  return give((unsigned*)data[0], lifelike ? 0 : address);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return moved(to, from, bytes, note("upload", to, from, bytes, stream));
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return moved(to, from, bytes, note("download", to, from, bytes, stream));
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return moved(to, from, bytes, note("copy", to, from, bytes, stream));
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return note("fill", to, value, bytes, stream);
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return made(stream, note("stream", flags, -priority));
}
CUresult cuStreamDestroy(CUstream stream) { return note("destroy_stream", stream); }
CUresult cuStreamSynchronize(CUstream stream) { return note("finish_stream", stream); }
CUresult cuStreamQuery(CUstream stream) { return note("query_stream", stream); }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return note("wait", stream, event, flags);
}
CUresult cuEventCreate(CUevent* event, unsigned flags) { return made(event, note("event", flags)); }
CUresult cuEventDestroy(CUevent event) { return note("destroy_event", event); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return note("record", event, stream); }
CUresult cuEventSynchronize(CUevent event) { return note("finish_event", event); }
CUresult cuEventQuery(CUevent event) { return note("query_event", event); }
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float*, CUevent start, CUevent end) { return note("time", start, end); }

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return note("capture", stream, mode);
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  *graph = (CUgraph)77;
  return note("end_capture", stream);
}
#undef cuGraphInstantiate
CUresult cuGraphInstantiate(CUgraphExec* replay, CUgraph graph, CUgraphNode*, char*, size_t) {
  return made(replay, note("instantiate", graph));
}
CUresult cuGraphDestroy(CUgraph graph) { return note("destroy_graph", graph); }
CUresult cuGraphLaunch(CUgraphExec replay, CUstream on) { return note("replay", replay, on); }
CUresult cuGraphExecDestroy(CUgraphExec replay) { return note("destroy_replay", replay); }

CUresult cuModuleLoadData(CUmodule*, const void* image) { return note("load", *(char*)image); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const CUresult result = made(function, note(name, module));
  if (!std::strcmp(name, "faulty")) *function = faulty;
  return result;
}
CUresult cuModuleGetGlobal(CUdeviceptr* at, size_t* bytes, CUmodule module, const char* name) {
  *at = 4096;
  *bytes = 12;
  return note(name, module);
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute name, CUfunction function) {
  *value = 1000 + name;
  return note("attribute", function);
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute name, int value) {
  return note("set_attribute", function, name, value);
}
CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned x, unsigned, unsigned,
                                   unsigned width, unsigned, unsigned, unsigned shared,
                                   CUstream stream, void** separate) {
  return note("cooperative", function, x, width, shared, stream, *(char*)separate[0]);
}
CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned depth, unsigned shared, CUstream stream,
                        void** separate, void** packed) {
  if (function == faulty) coming = CUresult(setting("MOCK_FAULT", CUDA_ERROR_ILLEGAL_ADDRESS));
  if (separate && !packed) return note("separate", function, *(char*)separate[0]);
  if (separate || packed[0] != CU_LAUNCH_PARAM_BUFFER_POINTER ||
      packed[2] != CU_LAUNCH_PARAM_BUFFER_SIZE || packed[4] != CU_LAUNCH_PARAM_END) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return note("launch", function, x, y, z, width, height, depth, shared, stream, *(char*)packed[1],
              *(size_t*)packed[3]);
}

}
