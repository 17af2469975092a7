"""What the operating system tells about itself and its GPUs, and where it keeps libraries.

Only this file asks which system it is on, apart from `driver_query.py`, which runs by itself.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterable, Iterator

from gpuarray import _settings
from gpuarray._machine.facts import Gpu, Host

__all__ = [
    "absolute_paths",
    "amd_gpus",
    "amd_is_forbidden",
    "cuda_drivers",
    "describe_host",
    "library_folders",
    "list_folder",
    "loaded_libraries",
    "nvidia_gpus",
    "nvidia_module_is_loaded",
    "open_library",
    "python_executable",
    "read_text",
    "rooted",
    "signals_restored",
    "skip_native_exit_handlers",
]

_NVIDIA_VENDOR, _DISPLAY_CLASS = "0x10de", "0x03"


def rooted(path: str) -> str:
    """Where one of the system's absolute paths is."""
    return _settings.system_root() + path


def read_text(path: str) -> str:
    """A file's text, or nothing if it cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def list_folder(folder: str, prefix: str | tuple[str, ...] = "") -> list[str]:
    """The paths in a folder whose names start with `prefix`, or none if it cannot be read."""
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return [os.path.join(folder, name) for name in sorted(n for n in names if n.startswith(prefix))]


def absolute_paths(entries: Iterable[str]) -> list[str]:
    """Those entries of a list such as `sys.path` that are paths. The working folder may be gone."""
    paths = []
    for entry in entries:
        with contextlib.suppress(OSError, TypeError):
            paths.append(os.path.abspath(entry))
    return paths


def python_executable() -> str:
    """A Python to start, or nothing where `sys.executable` is a program that embeds this one."""
    is_python = os.path.basename(sys.executable or "").lower().startswith(("python", "pypy"))
    return sys.executable if is_python and not getattr(sys, "frozen", False) else ""


def library_folders(home: str) -> list[str]:
    """Where the libraries of a toolkit, a package or a conda prefix may be."""
    windows = ("bin", "bin/x64", "bin/x86_64", "Library/bin")
    parts = windows if sys.platform == "win32" else ("lib64", "lib")
    return [os.path.join(home, part) for part in parts]


def cuda_drivers() -> list[str]:
    """The names under which NVIDIA's driver may load, the usual one first."""
    if sys.platform == "win32":
        return ["nvcuda.dll"]
    return ["libcuda.so.1", rooted("/usr/lib/wsl/lib/libcuda.so.1")]


def open_library(path: str) -> ctypes.CDLL:
    """Load a large library while other threads run. Raises `OSError`."""
    # ctypes would hold the GIL while it loads. A foreign call does not.
    process = ctypes.CDLL(None)
    process.dlopen.restype = ctypes.c_void_p
    process.dlopen(os.fsencode(path), os.RTLD_NOW)
    return ctypes.CDLL(path)


def skip_native_exit_handlers() -> None:
    """Have `exit` flush C's files and end there, before the handlers that libraries have so far."""
    process = ctypes.CDLL(None)
    if hasattr(process, "on_exit"):  # they run last to first, and this one is given the status
        process.on_exit(process["_exit"], None)
        process["__cxa_atexit"](process.fflush, None, None)


def loaded_libraries(sonames: Iterable[str]) -> list[str]:
    """Those of these that are in this process already, from whichever file."""
    loaded = []
    for soname in sonames if sys.platform == "linux" else ():
        with contextlib.suppress(OSError):
            ctypes.CDLL(soname, os.RTLD_NOLOAD)
            loaded.append(soname)
    return loaded


def describe_host() -> Host:
    """The platform, and what kind of Linux machine this is."""
    if sys.platform != "linux":
        import sysconfig

        return Host(sysconfig.get_platform())
    try:
        # Python's own name for its platform is the same with either C library.
        system = "linux" if os.confstr("CS_GNU_LIBC_VERSION") else "musllinux"
    except (OSError, ValueError):
        system = "musllinux"
    release = _fields(rooted("/etc/os-release"), "=")
    host = Host(
        # The toolkit wheels are abi3, which a Python with no GIL does not take.
        platform=f"{system}-{os.uname().machine}{'-freethreaded' * ('t' in sys.abiflags)}",
        container=any(os.path.exists(rooted(p)) for p in ("/.dockerenv", "/run/.containerenv")),
        distribution=release.get("ID", "").strip('"'),
    )
    if "microsoft" in read_text(rooted("/proc/sys/kernel/osrelease")).lower():
        return host._replace(kind="wsl")
    board = read_text(rooted("/proc/device-tree/compatible"))
    if "nvidia,tegra" in board or os.path.exists(rooted("/etc/nv_tegra_release")):
        return host._replace(kind="jetson")
    return host


def nvidia_gpus() -> tuple[Gpu, ...]:
    """NVIDIA's GPUs on the PCI bus, which show with no driver."""
    return tuple(
        Gpu("NVIDIA GPU", f"PCI {os.path.basename(device)}")
        for device in list_folder(rooted("/sys/bus/pci/devices"))
        if read_text(f"{device}/vendor").startswith(_NVIDIA_VENDOR)
        and read_text(f"{device}/class").startswith(_DISPLAY_CLASS)
    )


def nvidia_module_is_loaded() -> bool:
    """Whether NVIDIA's kernel module is running."""
    return os.path.exists(rooted("/proc/driver/nvidia"))


def amd_gpus() -> tuple[Gpu, ...]:
    """The GPUs that AMD's kernel driver offers for computing, which show with no ROCm."""
    # A container sees the host's GPUs in /sys whether or not it was given the device.
    if not os.path.exists(rooted("/dev/kfd")):
        return ()
    gpus = []
    for node in list_folder(rooted("/sys/class/kfd/kfd/topology/nodes")):
        number = _fields(f"{node}/properties", " ").get("gfx_target_version", "")
        # Two decimal digits each for the minor and the stepping: 90010 is gfx90a. A CPU has 0.
        if number.isdecimal() and (code := int(number)):
            gpus.append(Gpu("AMD GPU", f"gfx{code // 10000}{code // 100 % 100:x}{code % 100:x}"))
    return tuple(gpus)


def amd_is_forbidden() -> bool:
    """Whether AMD's device is there, but closed to this user."""
    device = rooted("/dev/kfd")
    return os.path.exists(device) and not os.access(device, os.R_OK | os.W_OK)


def _fields(path: str, separator: str) -> dict[str, str]:
    lines = (line.partition(separator) for line in read_text(path).splitlines())
    return {name: value.strip() for name, _, value in lines}


@contextlib.contextmanager
def signals_restored(*numbers: int) -> Iterator[None]:
    """Afterwards these signals' actions are as before, unless they have other handlers by then.

    Unlike `signal.signal`, it works in any thread and keeps the flags.
    """
    if sys.platform == "win32":
        yield
        return
    sigaction = ctypes.PyDLL(None).sigaction

    def action(number: int) -> ctypes.Array[ctypes.c_size_t]:
        found = (ctypes.c_size_t * 32)()  # room for a struct sigaction, which the handler starts
        sigaction(number, None, found)
        return found

    earlier = {number: action(number) for number in numbers}
    try:
        yield
    finally:
        for number, saved in earlier.items():
            if action(number)[0] == saved[0]:
                sigaction(number, saved, None)
