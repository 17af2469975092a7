"""Each kind of machine, from `install gpuarray-wheel` to first use, the doctor and its replay."""

import json
import time
from collections.abc import Callable
from typing import NamedTuple

import pytest

from support.fake_machine import AMPERE, BLACKWELL, HOPPER, KEPLER, PASCAL, VOLTA
from support.stand_ins import ctk_packages


class Case(NamedTuple):
    set_up: Callable
    variant: str
    why: str
    """Part of the reason that is given."""
    adds_ctk: bool = False
    runs_on: str = ""
    """If not on the variant."""
    problem: str = ""
    """Part of the warning at first use, and of the doctor's problem."""
    already_installed: tuple = ()


def nvidia(*arguments, nvrtc=None, **keywords):
    def set_up(machine):
        machine.install_driver(*arguments, **keywords)
        if nvrtc:
            machine.install_nvrtc(nvrtc)

    return set_up


def conda(machine):
    nvidia(580, nvrtc=13)(machine)
    machine.install_conda_toolkit(12)


def both_makers(machine):
    machine.install_driver()
    machine.install_rocm()


def no_module(machine):
    machine.plug_in_nvidia_gpu()
    machine.install_driver(init="100")


def orin(machine):
    machine.write("etc/nv_tegra_release", "# R36 (release)")
    machine.install_driver(535, ["87"])


CASES = {
    "driver 418": Case(nvidia(418, [VOLTA]), "cpu", "needs CUDA 11.0", problem="driver 450 or"),
    "driver 470": Case(nvidia(470, [AMPERE]), "cuda11x", "supports CUDA 11.4", True),
    "driver 535": Case(nvidia(535, [HOPPER]), "cuda12x", "supports CUDA 12.2", True),
    "driver 580": Case(nvidia(580, [HOPPER]), "cuda13x", "supports CUDA 13.0", True),
    "Kepler": Case(nvidia(470, [KEPLER]), "cuda11x", "compute capability 3.7", True),
    "early Kepler": Case(nvidia(470, ["30"]), "cpu", "no code for", problem="capability 3.0"),
    "Pascal under 580": Case(nvidia(580, [PASCAL], nvrtc=13), "cuda12x", "capability 6.1", True),
    "Volta": Case(nvidia(580, [VOLTA]), "cuda12x", "capability 7.0", True),
    "Blackwell under 570": Case(nvidia(570, [BLACKWELL], nvrtc=11), "cuda12x", "12.8", True),
    "Blackwell under 580": Case(nvidia(580, [BLACKWELL], nvrtc=13), "cuda13x", "NVRTC 13.0"),
    "mixed": Case(nvidia(580, [HOPPER, PASCAL]), "cuda12x", "9.0) and Fake 61", True),
    "too mixed": Case(nvidia(580, [BLACKWELL, KEPLER]), "cuda13x", "cannot use Fake 37", True),
    "toolkit newer than driver": Case(nvidia(535, nvrtc=13), "cuda12x", "CUDA 12.2", True),
    "PyTorch's cu12": Case(
        nvidia(nvrtc=13), "cuda12x", "12.8 from pip", already_installed=["torch"]
    ),
    "conda": Case(conda, "cuda12x", "NVRTC 12.8 from conda"),
    "toolkit, no driver": Case(lambda m: m.install_nvrtc(12), "cuda12x", "system", runs_on="cpu"),
    "stub": Case(nvidia(init="34"), "cpu", "toolkit's stub"),
    "stub and toolkit": Case(nvidia(init="34", nvrtc=13), "cuda13x", "stub", runs_on="cpu"),
    "error 803": Case(nvidia(init="803"), "cpu", "error 803", problem="sudo reboot"),
    "no device": Case(nvidia(init="100"), "cpu", "reports no GPU"),
    "segfault": Case(nvidia(init="crash"), "cpu", "Segmentation fault", problem="nvidia-smi"),
    "segfault and toolkit": Case(
        nvidia(init="crash", nvrtc=13), "cpu", "crashed", problem="crashed"
    ),
    "no kernel module": Case(no_module, "cpu", "reports no GPU", problem="kernel module"),
    "segfault on load": Case(nvidia(init="crash on load"), "cpu", "crashed", problem="crashed"),
    "ROCm": Case(lambda m: m.install_rocm(["gfx942"]), "rocm", "(gfx942)"),
    "ROCm, unsupported": Case(
        lambda m: m.install_rocm(["gfx1030"]), "cpu", "not gfx1030", problem="not gfx1030"
    ),
    "ROCm, no device": Case(lambda m: m.install_rocm([]), "rocm", "HIP 6", runs_on="cpu"),
    "AMD GPU, no ROCm": Case(
        lambda m: m.plug_in_amd_gpu(90010), "rocm", "gfx90a", runs_on="cpu", problem="ROCm 6 or 7"
    ),
    "NVIDIA and AMD": Case(both_makers, "cuda13x", "Fake 90", True),
    "Jetson": Case(orin, "cuda12x", "capability 8.7"),
    "nothing": Case(lambda m: None, "cpu", "the NVIDIA driver is not installed"),
}


def install(case, machine, environment):
    case.set_up(machine)
    if case.already_installed:
        environment.install(*case.already_installed)
    before = environment.packages()
    output = environment.install("-v", "gpuarray-wheel")
    expected = {"wheel", "core", case.variant} - {"cpu"}
    if case.adds_ctk:
        expected |= ctk_packages(case.variant[4:6])
    assert environment.packages() - before == expected
    (said,) = (line for line in output.splitlines() if "gpuarray-wheel chose" in line)
    assert case.why in said
    assert len(machine.driver_starts()) <= 1


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_pip_chooses(case, machine, new_environment):
    install(case, machine, new_environment("pip"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_uv_chooses_and_first_use_and_the_doctor_agree(case, machine, new_environment):
    environment = new_environment("uv")
    install(case, machine, environment)
    backend, warning = environment.first_use()
    assert backend == (case.runs_on or case.variant)
    assert case.problem in warning if case.problem else not warning

    report = environment.report()
    assert (report["backend"], report["decision"]["variant"]) == (backend, case.variant)
    assert report["healthy"] == (not case.problem)
    assert case.problem in str(report["problems"])
    assert case.why in report["install_time_choice"]
    assert ["run precompiled kernels", "passed"] in [
        [step["name"], step["outcome"]] for step in report["trial"]["steps"]
    ]

    machine.install_driver(init="crash")
    starts = machine.driver_starts()
    replay = environment.doctor("--from", "-", "--json", input=json.dumps(report))
    assert json.loads(replay.stdout) == report
    assert machine.driver_starts() == starts


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_driver_that_hangs_holds_the_install_up_once(installer, machine, new_environment):
    environment = new_environment(installer)
    install(Case(nvidia(init="hang"), "cpu", "did not answer"), machine, environment)
    assert len(machine.driver_starts()) == 1
    assert time.time() - (machine.root / "driver/starts").stat().st_mtime < 15
