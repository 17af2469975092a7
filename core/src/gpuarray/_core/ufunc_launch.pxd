cimport cython
from cpython.object cimport PyObject


@cython.final
cdef class Options:
    cdef object where, dtype, signature, casting
    cdef char order


cdef class Launcher:
    cdef readonly int nin, nout
    cdef str name
    cdef int operation
    cdef bint compares
    cdef dict loops
    cdef long recent_kinds  # of the last call without options, which used `recent_loop`
    cdef object recent_loop

    cdef int bind(self, str key) except -1

    # `outputs` is None or has one entry, perhaps None, for each. `options` may be None.
    cdef object apply(self, tuple inputs, tuple outputs, Options options)

    # The short cut that `apply` takes for the commonest calls; None for the others.
    cdef object apply_dense(self, PyObject** inputs)
    cdef object apply_any(self, tuple inputs, tuple outputs, Options options)
