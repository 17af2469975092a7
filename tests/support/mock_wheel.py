"""A toolkit wheel's real extension, on a mock of its vendor's library, in a process of its own."""

import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

from support.children import child_environment

TESTS = Path(__file__).parents[1]
BACKEND = TESTS.parent / "core" / "backends" / "gpu"

_PRELUDE = """
import ctypes, os, sys
from support.backend_table import Table, TableError
from gpuarray._backends.selection import Selection
from gpuarray._backends.interface import BackendUnavailable

try:
    backend = Selection({name!r}).load()
except BackendUnavailable as error:
    print(error)
    sys.exit()
table = Table(backend.table)
mock = ctypes.CDLL({soname!r})
mock.mock_log.restype = ctypes.c_char_p

def log():
    print(mock.mock_log().decode(), end="")

def attempt(function, *arguments, **keywords):
    try:
        print(function(*arguments, **keywords))
    except TableError as error:
        print(error.status, error)
"""

# A script that uses the entries that every vendor has, and what the mock should then have seen.
EACH_ENTRY = """
table.call("device_synchronize")
table.launch(9, (1, 2, 3), (4, 5, 6), b"A" * 24, shared_bytes=7, stream=2)
for entry in ("copy_to_device", "copy_to_host", "copy_on_device", "fill_bytes"):
    table.call(entry, 11, 12, 2**33, 14)
    table.call(entry, 0, 0, 0, 0)
table.call("memory_free", table.make("memory_allocate", 2**33))
table.call("memory_info", 0, 0)
table.call("pinned_free", 3)
table.make("stream_create", 1, -2)
table.make("event_create", 3)
for kind in ("stream", "event"):
    for action in ("query", "synchronize", "destroy"):
        table.call(f"{kind}_{action}", 5)
table.call("stream_wait_event", 5, 6)
table.call("event_record", 6, 5)
table.make("event_elapsed", 6, 7)
table.make("module_function", 8, b"kernel")
table.call("capture_begin", 5)
table.make("capture_end", 5)
table.call("graph_launch", 6, 5)
table.call("graph_destroy", 6)
table.make("module_global", 8, b"variable", ctypes.byref(ctypes.c_size_t()))
assert table.output(ctypes.c_int, "function_attribute", 9, 4) == 1004
assert table.call("function_parameter", 9, 0, 0) == 1
for cooperative in (False, True):
    table.launch(9, 2, 3, b"B" * 8, 7, stream=2, separate=True, cooperative=cooperative)
log()
"""
EACH_CALL = [
    *("synchronize", "launch 9 1 2 3 4 5 6 7 2 65 24"),
    *(f"{name} 11 12 {2**33} 14" for name in ("upload", "download", "copy", "fill")),
    *(f"allocate {2**33}", "synchronize", "free 4096", "info", "synchronize", "unpin 3"),
    *("stream 1 2", "event 3"),
    *(f"{do}_{kind} 5" for kind in ("stream", "event") for do in ("query", "finish", "destroy")),
    *("wait 5 6 0", "record 6 5", "time 6 7", "kernel 8"),
    *("capture 5 2", "end_capture 5", "instantiate 77", "destroy_graph 77"),
    *("replay 6 5", "destroy_replay 6"),
    *("variable 8", "attribute 9", "separate 9 66", "cooperative 9 2 3 7 2 66"),
]


class MockWheel:
    """Builds the extension into the package in `folder`, and the mock beside that."""

    def __init__(self, folder, name, vendor, mock, soname, headers=()):
        self.folder, self.package = folder, folder / f"gpuarray_{name}"
        self._prelude = _PRELUDE.format(name=name, soname=soname)
        includes = [BACKEND, BACKEND.parent, BACKEND / vendor, sysconfig.get_path("include")]
        command = ["c++", "-std=c++17", "-shared", "-fPIC"]
        command += [f"-I{path}" for path in [*includes, *headers]]
        sources = [*BACKEND.glob("*.cpp"), *BACKEND.glob(f"{vendor}/*.cpp")]
        sources.append(BACKEND.parent / "platform/linux/system.cpp")
        # As one file, since nearly all the time goes on the headers.
        (joined := folder / "joined.cpp").write_text("".join(f'#include "{s}"\n' for s in sources))
        library = [TESTS / "backends" / mock, f"-Wl,-soname,{soname}", "-o", folder / soname]
        for arguments in ([joined, "-o", self.package / "_table.abi3.so"], library):
            subprocess.run([*command, *arguments], check=True)

    def python(self, *arguments, backend="", **mock):
        settings = {f"MOCK_{name.upper()}": str(value) for name, value in mock.items()}
        settings |= {"LD_LIBRARY_PATH": str(self.folder), "GPUARRAY_BACKEND": backend}
        command = [sys.executable, *arguments]
        environment = child_environment(self.folder, **settings)
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def run(self, script="print('loaded')", before="", **mock):
        """The lines that the script prints, or else why the back end was refused."""
        done = self.python("-c", before + self._prelude + textwrap.dedent(script), **mock)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()
