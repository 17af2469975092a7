"""Puts a table that is written in C++ in front of a back end's own."""

import ctypes
import functools
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

CAPSULE = b"gpuarray.backend"


@functools.cache
def build(name):
    """The library made from the source of this name, which lies beside this file.

    Processes that run in turn can share it through the folder `TABLES_FOLDER`.
    """
    source = Path(__file__).with_name(f"{name}.cpp")
    headers = Path(__file__).parents[2] / "core" / "backends"
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    with tempfile.TemporaryDirectory() as folder:
        library = Path(os.environ.get("TABLES_FOLDER", folder), f"{name}.so")
        options = ["-std=c++17", "-shared", "-fPIC", f"-I{headers}"]
        if not library.exists():
            subprocess.run([*compiler, *options, source, "-o", library], check=True)
        return ctypes.CDLL(str(library))


def wrapped(backend, function):
    """`backend`, with the table that this C function makes of its own."""
    pointer, text = ctypes.c_void_p, ctypes.c_char_p
    python = ctypes.pythonapi
    unwrap = ctypes.PYFUNCTYPE(pointer, ctypes.py_object, text)(("PyCapsule_GetPointer", python))
    wrap = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, text, pointer)(("PyCapsule_New", python))
    function.argtypes, function.restype = [pointer], pointer
    backend.table = wrap(function(unwrap(backend.table, CAPSULE)), CAPSULE, None)
    return backend
