"""What NumPy, SciPy and NVIDIA call our names, and where their manuals have each.

Intersphinx wants each manual's inventory, which it would download. So that a build needs no
network, we write small ones from the rules by which those manuals name their pages.
"""

import builtins
import collections.abc
import importlib
import inspect
import re
import typing
import zlib
from collections.abc import Iterable
from pathlib import Path

__all__ = ["MANUALS", "TITLES", "address", "counterpart", "qualified", "write_inventories"]

MANUALS = {
    "python": "https://docs.python.org/3/",
    "numpy": "https://numpy.org/doc/stable/",
    "scipy": "https://docs.scipy.org/doc/scipy/",
    "cuda": "https://nvidia.github.io/cuda-python/cuda-bindings/latest/",
}
TITLES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "cuda": "CUDA"}

_RUNTIME = "cuda.bindings.runtime."
# The enumeration of each constant of `cuda.runtime`, by the start of its name.
_ENUMERATIONS = {
    "cudaAddressMode": "cudaTextureAddressMode",
    "cudaChannelFormatKind": "cudaChannelFormatKind",
    "cudaDevAttr": "cudaDeviceAttr",
    "cudaFilterMode": "cudaTextureFilterMode",
    "cudaLimit": "cudaLimit",
    "cudaMemcpy": "cudaMemcpyKind",
    "cudaMemoryType": "cudaMemoryType",
    "cudaReadMode": "cudaTextureReadMode",
    "cudaResourceType": "cudaResourceType",
}
# The call that each of these stands on, or that does the same.
_IN_THE_RUNTIME = {
    "Event": "cudaEventCreateWithFlags",
    "Event.done": "cudaEventQuery",
    "Event.record": "cudaEventRecord",
    "Event.synchronize": "cudaEventSynchronize",
    "Graph.launch": "cudaGraphLaunch",
    "Stream": "cudaStreamCreateWithPriority",
    "Stream.begin_capture": "cudaStreamBeginCapture",
    "Stream.done": "cudaStreamQuery",
    "Stream.end_capture": "cudaStreamEndCapture",
    "Stream.synchronize": "cudaStreamSynchronize",
    "Stream.wait_event": "cudaStreamWaitEvent",
    "get_elapsed_time": "cudaEventElapsedTime",
    "malloc_async": "cudaMallocAsync",
    "runtime.CUDARuntimeError": "cudaError_t",
    "texture.CUDAarray": "cudaMalloc3DArray",
    "texture.ChannelFormatDescriptor": "cudaChannelFormatDesc",
    "texture.ResourceDescriptor": "cudaResourceDesc",
    "texture.SurfaceObject": "cudaCreateSurfaceObject",
    "texture.TextureDescriptor": "cudaTextureDesc",
    "texture.TextureObject": "cudaCreateTextureObject",
}

# The first pattern that matches a whole name gives its page. None: their manual lacks the name.
_PAGES = {
    r"numpy\.(e|euler_gamma|inf|nan|newaxis|pi)": "reference/constants.html",
    r"numpy\.(False_|ScalarType|True_|little_endian|sctypeDict|typecodes|index_exp)": None,
    r"numpy\.lib\.format\.[A-Z_]+|numpy\.random\.[gs]et_bit_generator": None,
    r"numpy\.random\.Philox\.(lock|random_raw|seed_seq|spawn)": None,
    r"numpy\.random\.RandomState\.(random|tomaxint)": None,
    r"scipy\.ndimage\.sum|.*\.cudaDevAttr(CooperativeMultiDevice|MaxTimelineSemaphore)\w+": None,
    r"numpy\.typing\.\w+": "reference/typing.html",
    r"numpy\.random\.Generator|numpy\.random\.default_rng": "reference/random/generator.html",
    r"numpy\.random\.RandomState": "reference/random/legacy.html",
    r"numpy\.random\.Philox": "reference/random/bit_generators/philox.html",
    r"numpy\.random\.(Philox|BitGenerator|SeedSequence)\b.*": (
        "reference/random/bit_generators/generated/{}.html"
    ),
    r"numpy\.random\..+": "reference/random/generated/{}.html",
    r"(numpy|scipy)\..+": "reference/generated/{}.html",
    r"cuda\..+": "module/runtime.html",
    r"None": "library/constants.html",
    r"bool|complex|float|int|object|slice|type": "library/functions.html",
    r"bytes|dict|frozenset|list|memoryview|range|set|str|tuple": "library/stdtypes.html",
    r"\w*(Error|Exception|Warning)": "library/exceptions.html",
    r"collections\.abc\.\w+": "library/collections.abc.html",
    r"typing\.\w+": "library/typing.html",
}
_MODULE_PAGES = {
    "numpy.dtypes": "reference/routines.dtypes.html",
    "numpy.exceptions": "reference/routines.exceptions.html",
    "numpy.fft": "reference/routines.fft.html",
    "numpy.lib": "reference/routines.lib.html",
    "numpy.lib.format": "reference/generated/numpy.lib.format.html",
    "numpy.linalg": "reference/routines.linalg.html",
    "numpy.random": "reference/random/index.html",
    "numpy.testing": "reference/routines.testing.html",
}


def _look_up(name: str) -> object:
    """NumPy's or SciPy's object of this name. Raises AttributeError if it has none."""
    top, *rest = name.split(".")
    found = importlib.import_module(top)
    for part in rest:
        found = getattr(found, part)
    return found


def address(name: str) -> tuple[str, str] | None:
    """The manual that has `name`, and the address within it."""
    top = name.partition(".")[0]
    manual = top if top in MANUALS else "python"
    if manual in ("numpy", "scipy"):
        try:
            value = _look_up(name)
        except AttributeError:
            return None
        if inspect.ismodule(value):
            own = f"reference/{name.removeprefix('scipy.')}.html" if top == "scipy" else None
            page = _MODULE_PAGES.get(name, own)
            return (manual, f"{page}#module-{name}") if page else None
        if inspect.isclass(value) and issubclass(value, importlib.import_module("numpy").generic):
            return manual, f"reference/arrays.scalars.html#{name}"
    page = next((page for pattern, page in _PAGES.items() if re.fullmatch(pattern, name)), None)
    return (manual, f"{page.format(name)}#{name}") if page else None


def _in_the_runtime(name: str) -> str | None:
    if name in _IN_THE_RUNTIME:
        return _IN_THE_RUNTIME[name]
    module, _, key = name.rpartition(".")
    if module != "runtime":
        return None
    theirs = key if key.startswith("cuda") else f"cuda{key[0].upper()}{key[1:]}"
    is_constant = isinstance(_look_up(f"gpuarray.cuda.{name}"), int)
    owners = (owner for start, owner in _ENUMERATIONS.items() if theirs.startswith(start))
    return ".".join([*(owners if is_constant else ()), theirs])


def counterpart(name: str) -> str | None:
    """What another manual calls one of our public names, if it has the same."""
    rest = name.partition(".")[2]
    if rest.startswith("cuda."):
        theirs = _in_the_runtime(rest.removeprefix("cuda."))
        theirs = theirs and _RUNTIME + theirs
    elif rest.startswith("scipy."):
        # SciPy describes what all sparse formats have under each format.
        theirs = re.sub(r"\.sp(array|matrix)\.", r".csr_\1.", rest)
    else:
        theirs = f"numpy.{rest}"
    return theirs if theirs and rest and "__" not in rest and address(theirs) else None


def qualified(name: str) -> str | None:
    """The full name of a type of Python's or NumPy's that an annotation uses."""
    if name in ("ArrayLike", "DTypeLike", "NDArray"):
        return f"numpy.typing.{name}"
    if name.startswith("numpy.") or hasattr(builtins, name):
        return name
    modules = (module for module in (collections.abc, typing) if name in module.__all__)
    return next((f"{module.__name__}.{name}" for module in modules), None)


def write_inventories(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """Write one inventory for each manual, with those of `names` that it has."""
    rows: dict[str, list[str]] = {manual: [] for manual in MANUALS}
    for name in sorted(set(names)):
        if found := address(name):
            rows[found[0]].append(f"{name} py:data 1 {found[1]} -\n")
    folder.mkdir(parents=True, exist_ok=True)
    for manual, lines in rows.items():
        head = f"# Sphinx inventory version 2\n# Project: {TITLES[manual]}\n# Version: \n# zlib\n"
        body = zlib.compress("".join(lines).encode())
        (folder / f"{manual}.inv").write_bytes(head.encode() + body)
    return {manual: folder / f"{manual}.inv" for manual in MANUALS}
