"""A machine with a driver and a toolkit of the test's choosing, whatever the real one has."""

import os
import shlex
import subprocess
from pathlib import Path

HOPPER = "90"
PASCAL = "61"

# It reads its answers from the environment, so one build serves every test.
_DRIVER = Path(__file__).with_name("fake_driver.cpp")


def build_driver(folder):
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    library = folder / "libcuda.so.1"
    subprocess.run([*compiler, "-shared", "-fPIC", _DRIVER, "-o", library], check=True)
    return library


class FakeMachine:
    """Changes the environment, so child processes see it. It starts with no driver or toolkit."""

    def __init__(self, folder, monkeypatch, driver_library):
        self._monkeypatch = monkeypatch
        self._driver_library = driver_library
        self._driver = folder / "driver" / "libcuda.so.1"
        self._driver.parent.mkdir()
        self.toolkit = folder / "toolkit"
        # The loader gives up at a file that is no library, which hides a real driver behind it.
        self._driver.touch()
        # Python itself may need the rest of the path, but not a toolkit on it.
        kept = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        kept = [entry for entry in kept if entry and not any(Path(entry).glob("libnvrtc.so*"))]
        monkeypatch.setenv("LD_LIBRARY_PATH", os.pathsep.join([str(self._driver.parent), *kept]))
        monkeypatch.setenv("CUDA_HOME", str(self.toolkit))
        for name in list(os.environ):
            if name.startswith(("GPUARRAY_", "CONDA_PREFIX", "CUDA_VISIBLE_DEVICES")):
                monkeypatch.delenv(name)

    def install_driver(self, version=13000, gpus=(HOPPER,), init="0"):
        """`init` is what cuInit does: an error code to return, `crash` or `hang`."""
        self._driver.unlink()
        self._driver.symlink_to(self._driver_library)
        self._monkeypatch.setenv("FAKE_CUDA_VERSION", str(version))
        self._monkeypatch.setenv("FAKE_CUDA_GPUS", " ".join(gpus))
        self._monkeypatch.setenv("FAKE_CUDA_INIT", init)

    def install_nvrtc(self, version, folder=None):
        library = (folder or self.toolkit / "lib64") / f"libnvrtc.so.{version}"
        library.parent.mkdir(parents=True, exist_ok=True)
        library.touch()
        return library
