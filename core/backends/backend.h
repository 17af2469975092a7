/* The table that a back end fills. Nothing above it asks which back end it is on.
 *
 * Every function may be called from any thread without the GIL. `device` is an ordinal; the back
 * end makes it current for the call. A function returns GA_OK or a status, and then `last_error`
 * describes the failure to the same thread.
 *
 * The devices can be lost for good: to a kernel's fault, or in a forked child. Then the functions
 * that free or destroy do nothing and succeed, and the others fail. `device_count` asks no driver,
 * so it is how to tell: it fails too, with a count of 0 after a fork and the true one after a fault.
 * A fault's description has a second line, on how to find its place in the kernel.
 *
 * Change GA_BACKEND_ABI with any change to this file.
 */
#ifndef GPUARRAY_BACKEND_H
#define GPUARRAY_BACKEND_H

#include <stddef.h>
#include <stdint.h>

#define GA_BACKEND_ABI 7
#define GA_BACKEND_CAPSULE "gpuarray.backend"

enum ga_status { GA_OK = 0, GA_NOT_READY = 1, GA_OUT_OF_MEMORY = 2, GA_FAILED = 3 };

/* Handles are the vendor's own (CUstream, CUevent, ...), so that other libraries can share them. */
typedef uintptr_t ga_stream;
typedef uintptr_t ga_event;
typedef uintptr_t ga_module;
typedef uintptr_t ga_function;
typedef uintptr_t ga_graph; /* one that is ready to launch */

#define GA_STREAM_NULL 0
#define GA_STREAM_PER_THREAD 2

enum ga_event_flags { GA_EVENT_BLOCKING = 1, GA_EVENT_NO_TIMING = 2 };

enum ga_backend_flags {
  /* An event must not be used once the stream that it was recorded on is gone. */
  GA_EVENTS_NEED_STREAM = 1,
  /* The device reads only pinned memory, so a copy of any other passes through some. */
  GA_STAGES_PAGEABLE = 2
};

/* Numbered as both vendors number them. */
enum ga_function_attribute {
  GA_MAX_THREADS,
  GA_STATIC_SHARED_BYTES,
  GA_CONSTANT_BYTES,
  GA_LOCAL_BYTES,
  GA_REGISTERS,
  GA_PTX_VERSION,
  GA_BINARY_VERSION,
  GA_CACHE_MODE,
  GA_MAX_DYNAMIC_SHARED_BYTES, /* this and the next can be set */
  GA_SHARED_CARVEOUT
};

typedef struct ga_device_properties {
  char name[256];
  char target[32]; /* what a compiler must build for: "sm_90", "gfx942", "host" */
  int32_t major, minor;
  int32_t warp_size;
  int32_t processors;
  int64_t shared_memory_per_block;
  int64_t total_memory;
  int64_t launch_cost; /* about how many additions it could do in the time that a launch takes */
} ga_device_properties;

typedef struct ga_launch {
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t shared_bytes;
  const void* arguments; /* packed as the kernel's parameter list lays them out */
  size_t argument_bytes;
  /* Null, except for a user's kernel: then it points to each argument. Those lie in `arguments`
   * in order, each at the next multiple of 8 bytes. */
  void** separate;
  uint32_t cooperative; /* all blocks run at once, so that they can wait for each other */
} ga_launch;

typedef struct ga_backend {
  uint32_t abi;
  uint32_t flags;
  const char* (*last_error)(void);

  int (*device_count)(int* count);
  int (*device_properties)(int device, ga_device_properties* properties);
  int (*device_synchronize)(int device);

  int (*memory_info)(int device, size_t* free_bytes, size_t* total_bytes);
  int (*memory_allocate)(int device, size_t bytes, void** address); /* aligned to 256 bytes */
  int (*memory_free)(int device, void* address); /* waits for work that may still use it */
  int (*pinned_allocate)(int device, size_t bytes, void** address); /* kernels can address it too */
  int (*pinned_free)(int device, void* address);
  int (*is_pinned)(int device, const void* address, int* pinned);

  /* Queued on `stream`. A pageable source may be reused as soon as the call returns. */
  int (*copy_to_device)(int device, void* to, const void* from, size_t bytes, ga_stream stream);
  int (*copy_to_host)(int device, void* to, const void* from, size_t bytes, ga_stream stream);
  int (*copy_on_device)(int device, void* to, const void* from, size_t bytes, ga_stream stream);
  int (*fill_bytes)(int device, void* to, int value, size_t bytes, ga_stream stream);

  int (*stream_create)(int device, int non_blocking, int priority, ga_stream* stream);
  int (*stream_destroy)(int device, ga_stream stream);
  int (*stream_synchronize)(int device, ga_stream stream);
  int (*stream_query)(int device, ga_stream stream); /* GA_OK or GA_NOT_READY */
  int (*stream_wait_event)(int device, ga_stream stream, ga_event event);

  int (*event_create)(int device, unsigned flags, ga_event* event);
  int (*event_destroy)(int device, ga_event event);
  int (*event_record)(int device, ga_event event, ga_stream stream);
  int (*event_synchronize)(int device, ga_event event);
  int (*event_query)(int device, ga_event event); /* GA_OK or GA_NOT_READY */
  int (*event_elapsed)(int device, ga_event start, ga_event end, float* milliseconds);

  /* Modules stay loaded for the life of the process. */
  int (*module_open)(int device, const char* path, ga_module* module);
  int (*module_load)(int device, const void* image, size_t bytes, ga_module* module);
  int (*module_function)(int device, ga_module module, const char* name, ga_function* function);
  int (*module_global)(int device, ga_module module, const char* name, void** at, size_t* bytes);
  int (*function_attribute)(int device, ga_function function, int attribute, int* value);
  int (*function_set_attribute)(int device, ga_function function, int attribute, int value);
  /* 0 bytes after the last. GA_NOT_READY if the back end cannot tell. */
  int (*function_parameter)(int device, ga_function function, int index, size_t* bytes);
  int (*launch)(int device, ga_function function, const ga_launch* launch, ga_stream stream);

  /* Between these two, what is queued on `stream` goes into a graph instead of running. Nothing
   * may wait for that stream or its device then, and no memory may be freed. */
  int (*capture_begin)(int device, ga_stream stream);
  int (*capture_end)(int device, ga_stream stream, ga_graph* graph);
  int (*graph_launch)(int device, ga_graph graph, ga_stream stream);
  int (*graph_destroy)(int device, ga_graph graph); /* its launches must have finished */

  /* Runs `action(data)` with the device current, which is how a vendor's library learns of it. */
  int (*run_on_device)(int device, void (*action)(void*), void* data);
} ga_backend;

#endif
