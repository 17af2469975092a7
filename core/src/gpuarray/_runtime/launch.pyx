"""Modules of kernels, and their launch."""

import os

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

from gpuarray._runtime.backend cimport check, table
from gpuarray._runtime.stream cimport after_queueing, journal
from gpuarray._runtime.table cimport (
    GA_NOT_READY, GA_STREAM_NULL, ga_backend, ga_launch, ga_module, ga_stream,
)

from gpuarray import _settings
from gpuarray._runtime import loss
from gpuarray._runtime.stream import await_loading

cdef bint synchronous = False
cdef bint settings_read = False


@cython.final
cdef class Function:
    """A kernel, loaded on one device."""

    def __repr__(self):
        return f"<kernel {self.name} on device {self.device_id}>"

    @property
    def ptr(self):
        """The handle, for other libraries."""
        return self.handle

    def attribute(self, int which):
        """The value of a `ga_function_attribute`."""
        cdef int value
        cdef int status = table().function_attribute(self.device_id, self.handle, which, &value)
        check(status, f"read an attribute of {ascii(self.name)}".encode())
        return value

    def set_attribute(self, int which, int value):
        cdef int status = table().function_set_attribute(self.device_id, self.handle, which, value)
        check(status, f"set an attribute of {ascii(self.name)} to {value}".encode())

    def parameter_sizes(self):
        """The bytes of each parameter, or None if the back end cannot tell."""
        cdef size_t size
        cdef int status
        sizes = []
        while True:
            status = table().function_parameter(self.device_id, self.handle, len(sizes), &size)
            if status == GA_NOT_READY:
                return None
            check(status, f"list the parameters of {ascii(self.name)}".encode())
            if size == 0:
                return sizes
            sizes.append(size)


@cython.final
cdef class Module:
    """Kernels loaded on one device, for the life of the process. Any thread may load one."""

    cdef readonly int device_id
    cdef ga_module handle

    @staticmethod
    def open(int device, path):
        """Load a file."""
        cdef const ga_backend* api = table()
        cdef Module module = Module.__new__(Module)
        cdef bytes encoded = os.fsencode(path)
        cdef const char* text = encoded
        cdef int status
        module.device_id = device
        await_loading(device)
        with nogil:
            status = api.module_open(device, text, &module.handle)
        check(status, f"load {ascii(path)}".encode())
        return module

    @staticmethod
    def load(int device, bytes image not None):
        """Load what the back end's compiler made."""
        cdef const ga_backend* api = table()
        cdef Module module = Module.__new__(Module)
        cdef const char* data = image
        cdef size_t nbytes = len(image)
        cdef int status
        module.device_id = device
        await_loading(device)
        with nogil:
            status = api.module_load(device, data, nbytes, &module.handle)
        check(status, "load a compiled module")
        return module

    def variable(self, str name not None):
        """The address and the size of a global variable."""
        cdef const ga_backend* api = table()
        cdef bytes encoded = name.encode()
        cdef const char* text = encoded
        cdef void* address
        cdef size_t nbytes
        cdef int status
        with nogil:
            status = api.module_global(self.device_id, self.handle, text, &address, &nbytes)
        check(status, f"find variable {ascii(name)}".encode())
        return <size_t>address, nbytes

    def function(self, str name not None, str label=None):
        """The kernel with this symbol. Messages call it `label`, if that is given."""
        global synchronous, settings_read
        cdef const ga_backend* api = table()
        cdef Function function = Function.__new__(Function)
        cdef bytes encoded = name.encode()
        cdef const char* text = encoded
        cdef int status
        if not settings_read:  # here, because every launch needs a function first
            synchronous = _settings.sync()
            settings_read = True
        function.name = label or name
        function.device_id = self.device_id
        with nogil:
            status = api.module_function(self.device_id, self.handle, text, &function.handle)
        check(status, f"find kernel {ascii(function.name)}".encode())
        return function


cdef int launch(
    Function function, unsigned blocks, unsigned threads, const void* arguments, size_t nbytes,
    Stream stream
) except -1:
    cdef ga_launch plan
    if blocks == 0:
        return check_device(function, stream)
    plan.grid[0] = blocks
    plan.block[0] = threads
    plan.grid[1] = plan.grid[2] = plan.block[1] = plan.block[2] = 1
    plan.shared_bytes = plan.cooperative = 0
    plan.arguments = arguments
    plan.argument_bytes = nbytes
    plan.separate = NULL
    return launch_planned(function, &plan, stream)


cdef inline int check_device(Function function, Stream stream) except -1:
    if function.device_id != stream.device_id:
        raise ValueError(f"{function!r} cannot run on a stream of device {stream.device_id}")
    return 0


cdef int launch_planned(Function function, const ga_launch* plan, Stream stream) except -1:
    cdef ga_stream handle = stream.handle
    cdef int status
    check_device(function, stream)
    # Any thread may queue a backlog. Another's own stream takes turns with the null stream.
    if stream.thread != 0 and stream.thread != <unsigned long>PyThread_get_thread_ident():
        handle = GA_STREAM_NULL
    with nogil:
        status = stream.api.launch(stream.device_id, function.handle, plan, handle)
    after_queueing(stream)
    cdef list entries = journal()
    if entries is not None:
        entries.append(function.name)
    if status:
        blocks = <size_t>plan.grid[0] * plan.grid[1] * plan.grid[2]
        threads = plan.block[0] * plan.block[1] * plan.block[2]
        check(status, f"launch {ascii(function.name)} on {blocks} x {threads} threads".encode())
    if synchronous and stream.capture is None:
        wait_for_kernel(function, stream)
    return 0


cdef int wait_for_kernel(Function function, Stream stream) except -1:
    try:
        stream.wait()
    except RuntimeError as error:
        if loss.is_loss(error):
            error.add_note(f"The fault was found right after the launch of {function.name!r}.")
        raise
    return stream.raise_fault()


def launch_packed(
    Function function not None, unsigned blocks, unsigned threads, bytes arguments not None,
    Stream stream not None,
):
    """`launch` for callers in Python, who must have acquired what the arguments point to."""
    launch(function, blocks, threads, <const char*>arguments, len(arguments), stream)
