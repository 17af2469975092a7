# The declarations of core/backends/backend.h.

from libc.stdint cimport int32_t, int64_t, uint32_t, uintptr_t


cdef extern from "backend.h" nogil:
    enum: GA_BACKEND_ABI
    const char* GA_BACKEND_CAPSULE

    enum:
        GA_OK, GA_NOT_READY, GA_OUT_OF_MEMORY, GA_FAILED
    enum:
        GA_STREAM_NULL, GA_STREAM_PER_THREAD
    enum:
        GA_EVENT_BLOCKING, GA_EVENT_NO_TIMING

    ctypedef uintptr_t ga_stream
    ctypedef uintptr_t ga_event
    ctypedef uintptr_t ga_module
    ctypedef uintptr_t ga_function

    ctypedef struct ga_device_properties:
        char name[256]
        char target[32]
        int32_t major, minor, warp_size, processors
        int64_t shared_memory_per_block, total_memory

    ctypedef struct ga_launch:
        uint32_t grid[3]
        uint32_t block[3]
        uint32_t shared_bytes
        const void* arguments
        size_t argument_bytes

    ctypedef struct ga_backend:
        uint32_t abi
        const char* last_error()

        int device_count(int*)
        int device_properties(int, ga_device_properties*)
        int device_synchronize(int)

        int memory_info(int, size_t*, size_t*)
        int memory_allocate(int, size_t, void**)
        int memory_free(int, void*)
        int pinned_allocate(int, size_t, void**)
        int pinned_free(int, void*)
        int is_pinned(int, const void*, int*)

        int copy_to_device(int, void*, const void*, size_t, ga_stream)
        int copy_to_host(int, void*, const void*, size_t, ga_stream)
        int copy_on_device(int, void*, const void*, size_t, ga_stream)
        int fill_bytes(int, void*, int, size_t, ga_stream)

        int stream_create(int, int, int, ga_stream*)
        int stream_destroy(int, ga_stream)
        int stream_synchronize(int, ga_stream)
        int stream_query(int, ga_stream)
        int stream_wait_event(int, ga_stream, ga_event)

        int event_create(int, unsigned, ga_event*)
        int event_destroy(int, ga_event)
        int event_record(int, ga_event, ga_stream)
        int event_synchronize(int, ga_event)
        int event_query(int, ga_event)
        int event_elapsed(int, ga_event, ga_event, float*)

        int module_open(int, const char*, ga_module*)
        int module_load(int, const void*, size_t, ga_module*)
        int module_function(int, ga_module, const char*, ga_function*)
        int launch(int, ga_function, const ga_launch*, ga_stream)
