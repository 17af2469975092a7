"""Find out what this machine has. The meta-wheel ships this file: standard library only."""

from __future__ import annotations

import os
import sys

from gpuarray._backends import driver_query
from gpuarray._backends.facts import Driver, DriverState, Facts, Gpu, Nvrtc

__all__ = ["may_have_gpu", "probe"]

_STATE_OF_ERROR: dict[int, DriverState] = {
    0: "no_device",
    34: "stub",
    100: "no_device",
    803: "mismatch",
    804: "mismatch",
}


def may_have_gpu() -> bool:
    """Whether any GPU driver is installed. Unlike `probe`, this is quick and starts no process."""
    return _has_amd_gpu() or driver_query.open_driver() is not None


def probe(*, visible_only: bool, time_limit: float = 10.0) -> Facts:
    """Collect the facts. Faulty hardware is one of them, and never an exception.

    `visible_only` leaves out the GPUs that `CUDA_VISIBLE_DEVICES` hides. The driver has
    `time_limit` seconds to answer.
    """
    import sysconfig

    return Facts(
        platform=sysconfig.get_platform(),
        driver=_probe_driver(visible_only, time_limit),
        nvrtcs=_find_nvrtcs(sysconfig.get_path("purelib")),
        amd_gpu=_has_amd_gpu(),
    )


def _has_amd_gpu() -> bool:
    return os.path.exists("/dev/kfd")


def _probe_driver(visible_only: bool, time_limit: float) -> Driver:
    import json
    import subprocess
    import threading

    environment = dict(os.environ)
    if not visible_only:
        environment.pop("CUDA_VISIBLE_DEVICES", None)
    try:
        child = subprocess.Popen(
            [sys.executable, "-I", "-S", driver_query.__file__],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        output, _ = child.communicate(timeout=time_limit)
        answer = json.loads(output.rstrip().rpartition(b"\n")[2])
    except subprocess.TimeoutExpired:
        child.kill()
        # A process that is stuck inside the kernel's driver outlives the signal: do not wait here.
        threading.Thread(target=child.communicate, daemon=True).start()
        return Driver("hung")
    except (OSError, ValueError):
        return Driver("crashed")
    if answer is None:
        return Driver("absent")
    gpus = tuple(Gpu(*gpu) for gpu in answer["gpus"])
    state: DriverState = "working" if gpus else _STATE_OF_ERROR.get(answer["error"], "failed")
    return Driver(state, answer["version"], answer["error"], gpus)


def _find_nvrtcs(site_packages: str) -> tuple[Nvrtc, ...]:
    """Go by file names, which carry the major version: loading each copy would be far slower."""
    import glob

    folders = sorted(glob.glob(os.path.join(glob.escape(site_packages), "nvidia", "*", "lib")))
    if conda := os.environ.get("CONDA_PREFIX"):
        folders.append(os.path.join(conda, "lib"))
    folders += filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    if toolkit := os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        folders += [os.path.join(toolkit, "lib64"), os.path.join(toolkit, "lib")]
    else:
        folders += ["/usr/local/cuda/lib64", *glob.glob("/usr/lib/*-linux-gnu")]

    found: dict[str, Nvrtc] = {}
    for folder in folders:
        for name in sorted(glob.glob("libnvrtc.so.*", root_dir=folder)):
            major, path = name.split(".")[2], os.path.realpath(os.path.join(folder, name))
            if major.isdecimal() and os.path.isfile(path):
                found.setdefault(path, Nvrtc(int(major), path))
    return tuple(found.values())
