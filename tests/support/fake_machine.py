"""A machine with drivers and toolkits of the test's choosing, whatever the real one has."""

import os
import shlex
import subprocess
from pathlib import Path

from gpuarray._machine.facts import HIDING
from gpuarray._machine.libraries import VARIABLES
from gpuarray._matrix import WHEELS

KEPLER, PASCAL, VOLTA, AMPERE, HOPPER, BLACKWELL = "37", "61", "70", "80", "90", "120"
CUDA_OF_DRIVER = {418: 10010, 470: 11040, 535: 12020, 570: 12080, 580: 13000}
NVRTC_FILES = {
    11: ("libnvrtc.so.11.2", "libnvrtc-builtins.so.11.8"),
    12: ("libnvrtc.so.12", "libnvrtc-builtins.so.12.8"),
    13: ("libnvrtc.so.13", "libnvrtc-builtins.so.13.0"),
}


def math_libraries(major):
    """The requirement for each soname."""
    libraries = WHEELS[f"cuda{major}x"].libraries
    return {soname: needed for soname, needed in libraries if "nvrtc" not in soname}


def build_libraries(folder):
    """They read their answers from the environment, so one build serves every test."""
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    for name in ("driver", "hip", "nvrtc"):
        source = Path(__file__).with_name(f"fake_{name}.cpp")
        subprocess.run([*compiler, "-shared", "-fPIC", source, "-o", folder / name], check=True)
    return folder


class FakeMachine:
    """Changes the environment, so child processes see it. It starts with no driver or toolkit."""

    def __init__(self, folder, monkeypatch, libraries):
        self.root = folder / "root"
        self.setenv = monkeypatch.setenv
        self._libraries = libraries
        # The loader gives up at a file that is no library, which hides a real driver behind it.
        self.driver = self.write("driver/libcuda.so.1", "")
        self._starts = self.write("driver/starts", "")
        # Python itself may need the rest of the path, but not a toolkit or a driver on it.
        kept = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
        vendors = ("libnvrtc.so*", "libcuda.so*", "libamdhip64.so*")
        kept = [entry for entry in kept if not any(any(Path(entry).glob(v)) for v in vendors)]
        for name in list(os.environ):
            if name.startswith(("GPUARRAY_", *HIDING, *VARIABLES)):
                monkeypatch.delenv(name)
        self.setenv("LD_LIBRARY_PATH", os.pathsep.join([str(self.driver.parent), *kept]))
        self.setenv("_GPUARRAY_SYSTEM_ROOT", str(self.root))
        self.setenv("FAKE_CUDA_STARTS", str(self._starts))

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def install_driver(self, release=580, gpus=(HOPPER,), init="0", path=None):
        """`init` is what cuInit does: an error code to return, or an action of fake_driver.cpp."""
        library = self.write(path or self.driver, (self._libraries / "driver").read_bytes())
        self.setenv("FAKE_CUDA_VERSION", str(CUDA_OF_DRIVER[release]))
        self.setenv("FAKE_CUDA_GPUS", " ".join(gpus))
        self.setenv("FAKE_CUDA_INIT", init)
        return library

    def driver_starts(self):
        """The process of each call to cuInit so far."""
        return [int(line) for line in self._starts.read_text().split()]

    def install_nvrtc(self, major, folder="usr/local/cuda/lib64", alone=False):
        """With the toolkit's other libraries, unless `alone`. Those load, but have no routines."""
        content = (self._libraries / "nvrtc").read_bytes()
        for soname in () if alone else math_libraries(major):
            self.write(Path(folder, soname), content)
        library, _ = (self.write(Path(folder, name), content) for name in NVRTC_FILES[major])
        return library

    def install_conda_toolkit(self, major):
        self.setenv("CONDA_PREFIX", str(self.root / "conda"))
        return self.install_nvrtc(major, "conda/lib")

    def install_rocm(self, gpus=("gfx942",), major=6):
        self.setenv("FAKE_HIP_GPUS", " ".join(gpus))
        content = (self._libraries / "hip").read_bytes()
        return self.write(f"opt/rocm/lib/libamdhip64.so.{major}", content)

    def plug_in_nvidia_gpu(self):
        """As the PCI bus shows one, with its sound function and another maker's display chip."""
        devices = [("0x10de", "0x030200"), ("0x10de", "0x040300"), ("0x1a03", "0x030000")]
        for function, (vendor, kind) in enumerate(devices):
            self.write(f"sys/bus/pci/devices/0000:17:00.{function}/vendor", f"{vendor}\n")
            self.write(f"sys/bus/pci/devices/0000:17:00.{function}/class", f"{kind}\n")

    def plug_in_amd_gpu(self, version):
        """As AMD's kernel driver shows one, after the CPU's node."""
        self.write("dev/kfd", "")
        for node, number in enumerate([0, version]):
            properties = f"simd_count 0\ngfx_target_version {number}\nvendor_id 4098\n"
            self.write(f"sys/class/kfd/kfd/topology/nodes/{node}/properties", properties)
