"""The choice at first use, among wheels that are really installed."""

import shlex

import pytest

from gpuarray._version import __version__
from support.fake_machine import BLACKWELL, HOPPER, KEPLER, PASCAL
from support.installers import FIRST_USE

ALL = ("cuda11x", "cuda12x", "cuda13x", "rocm")


def refusal(environment, backend):
    done = environment.run(environment.python, "-c", FIRST_USE, status=1, GPUARRAY_BACKEND=backend)
    last = done.stderr.splitlines()[-1]
    assert f"BackendUnavailable: GPUARRAY_BACKEND={backend} cannot be used. " in last
    return last


def test_one_environment_follows_the_machine(machine, with_wheels):
    environment = with_wheels(*ALL)
    assert environment.first_use() == ("cpu", "")
    for change, backend in [
        (machine.install_rocm, "rocm"),
        (lambda: machine.install_driver(470, [KEPLER]), "cuda11x"),
        (lambda: machine.install_driver(535), "cuda12x"),
        (lambda: machine.install_driver(580, [HOPPER, PASCAL]), "cuda12x"),
        (lambda: machine.install_driver(580), "cuda13x"),
        (lambda: environment.install("torch"), "cuda12x"),
        (lambda: machine.install_driver(init="803"), "rocm"),
    ]:
        change()
        assert environment.first_use() == (backend, "")


def test_a_named_back_end_is_used(machine, with_wheels):
    machine.install_driver()
    machine.install_rocm()
    environment = with_wheels(*ALL)
    for name, backend in {
        "cpu": "cpu",
        "cuda": "cuda13x",
        " CU11": "cuda11x",
        "rocm": "rocm",
    }.items():
        assert environment.first_use(GPUARRAY_BACKEND=name) == (backend, "")


def test_a_named_back_end_never_falls_back(machine, with_wheels):
    environment = with_wheels("cuda13x")
    assert "driver is not installed" in refusal(environment, "cuda")
    assert f"gpuarray-rocm=={__version__}" in refusal(environment, "rocm")
    machine.install_driver(535)
    assert "Install NVIDIA driver 580 or newer" in refusal(environment, "cuda13x")
    assert f"gpuarray-cuda12x[ctk]=={__version__}" in refusal(environment, "cuda")
    assert f"gpuarray-cuda11x[ctk]=={__version__}" in refusal(environment, "cuda11x")
    machine.install_driver(580)
    machine.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "unset CUDA_VISIBLE_DEVICES" in refusal(environment, "cuda")


@pytest.mark.parametrize("wheels", [(), ALL])
def test_gpus_hidden_on_purpose_are_silent(machine, with_wheels, wheels):
    machine.install_driver()
    machine.plug_in_nvidia_gpu()
    machine.install_rocm()
    machine.plug_in_amd_gpu(90402)
    hidden = {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": ""}
    assert with_wheels(*wheels).first_use(**hidden) == ("cpu", "")


def test_a_job_that_was_given_no_gpu_is_silent(machine, with_wheels):
    machine.install_driver(init="100")
    machine.plug_in_nvidia_gpu()
    machine.write("proc/driver/nvidia/version", "")
    assert with_wheels("cuda13x").first_use() == ("cpu", "")


def test_a_laptops_display_chip_is_silent(machine, with_wheels):
    machine.plug_in_amd_gpu(110003)
    assert with_wheels().first_use() == ("cpu", "")


@pytest.mark.parametrize(
    "oddity",
    [
        "sys.frozen = True",
        "sys.executable = None",
        "sys.executable = '/bin/false'",
        "os.mkdir('gone'); os.chdir('gone'); os.rmdir('../gone'); sys.path.append(None)",
    ],
)
def test_an_unusual_process_gets_the_usual_warning(machine, with_wheels, oddity):
    machine.install_driver()
    environment = with_wheels()
    identify = "print(os.getpid(), flush=True)"  # before the driver's own chatter
    script = f"import os, sys; {oddity}; {identify}; {FIRST_USE}; xp.show_config()"
    done = environment.run(environment.python, "-c", script)
    assert "gpuarray-cuda13x would use Fake 90" in done.stderr
    assert "gpuarray-cuda13x would use Fake 90" in done.stdout
    # With no Python to start, the process asks the driver itself.
    asked_by_itself = {str(process) for process in machine.driver_starts()} == {
        done.stdout.split()[0]
    }
    assert asked_by_itself == oddity.startswith("sys")


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("removed", ["cuda12x", "cuda13x"])
def test_removing_either_of_two_wheels_leaves_the_other(
    machine, new_environment, installer, removed
):
    machine.install_driver()
    environment = new_environment(installer)
    environment.install(f"gpuarray-cuda12x=={__version__}", f"gpuarray-cuda13x=={__version__}")
    assert environment.first_use(PYTHONDONTWRITEBYTECODE="") == ("cuda13x", "")
    environment.uninstall(f"gpuarray-{removed}")
    assert environment.first_use() == ({"cuda12x": "cuda13x", "cuda13x": "cuda12x"}[removed], "")


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("fault", ["is version 0.0.1", "is damaged", "differ in their kernel"])
def test_a_bad_wheel_is_refused_with_a_command_that_mends_it(
    machine, new_environment, installer, fault
):
    machine.install_driver()
    environment = new_environment(installer)
    environment.install(f"gpuarray-cuda13x=={__version__}")
    package = environment.site / "gpuarray_cuda13x"
    if "version" in fault:
        environment.install("--no-deps", "gpuarray-cuda13x==0.0.1")
    elif "damaged" in fault:
        (package / "_table.py").unlink()
    else:
        text = (package / "__init__.py").read_text()
        (package / "__init__.py").unlink()  # uv's cache has a hard link to it
        (package / "__init__.py").write_text(f"{text}SOURCES_HASH = 'other'")
    first = environment.first_use()
    assert first.backend == "cpu" and fault in first.warning
    assert fault in refusal(environment, "cuda")
    assert ("gpuarray-core==" in first.command) == ("damaged" not in fault)
    environment.shell(first.command)
    assert environment.first_use() == ("cuda13x", "")


def test_a_refused_wheel_gives_way_to_one_that_works(machine, with_wheels):
    machine.install_driver()
    environment = with_wheels("cuda12x")
    environment.install("--no-deps", "gpuarray-cuda13x==999")
    assert environment.first_use() == ("cuda12x", "")
    report = environment.report()
    assert report["healthy"] and "is version 999" in report["passed_over"]["cuda13x"]


def test_a_gpu_that_another_wheel_would_add_gets_a_warning(machine, with_wheels):
    machine.install_driver(gpus=[HOPPER, PASCAL])
    environment = with_wheels("cuda13x")
    first = environment.first_use()
    assert first.backend == "cuda13x" and "cannot use all the GPUs" in first.warning
    assert not environment.report()["healthy"]
    environment.shell(first.command)
    assert environment.first_use() == ("cuda12x", "")
    (problem,) = environment.report(GPUARRAY_BACKEND="cuda13x")["problems"]
    assert problem["command"] == "unset GPUARRAY_BACKEND"


@pytest.mark.parametrize(
    ("wheel", "visible", "command"),
    [
        ("cuda13x", {}, "export CUDA_VISIBLE_DEVICES=1,2"),
        ("cuda13x", {"CUDA_VISIBLE_DEVICES": "0,2"}, "export CUDA_VISIBLE_DEVICES=2"),
        ("rocm", {}, "export HIP_VISIBLE_DEVICES=1"),
    ],
)
def test_programs_do_not_start_on_a_gpu_with_no_kernels(
    machine, with_wheels, wheel, visible, command
):
    if wheel == "rocm":
        machine.install_rocm(["gfx1036", "gfx1100"])
    else:
        machine.install_driver(gpus=[KEPLER, BLACKWELL, BLACKWELL])
    environment = with_wheels(wheel)
    first = environment.first_use(**visible)
    assert (first.backend, first.command) == ("cpu", command)
    assert environment.first_use(command) == (wheel, "")
    assert environment.first_use(GPUARRAY_BACKEND=wheel) == (wheel, "")


def test_a_stub_in_front_of_the_driver_is_named(machine, with_wheels):
    machine.plug_in_nvidia_gpu()
    stub = machine.install_driver(init="34", path="cuda/stubs/libcuda.so.1")
    before = f"export LD_LIBRARY_PATH={shlex.quote(str(stub.parent))}:/elsewhere"
    assert with_wheels("cuda13x").first_use(before).command == "export LD_LIBRARY_PATH=/elsewhere"


def test_a_gpu_with_no_driver_warns_at_the_users_line(machine, with_wheels):
    machine.plug_in_nvidia_gpu()
    warning = with_wheels().first_use().warning
    assert warning.startswith("<string>:1: RuntimeWarning")
    assert "Install NVIDIA driver 580 or newer" in warning


WATCH = """
import sys
import gpuarray as xp
before = set(sys.modules)
starts = ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system")
sys.addaudithook(lambda event, _: event in starts and print("started a process"))
xp.empty(1)
heavy = {"subprocess", "json", "email"} & (set(sys.modules) - before)
print("", xp.cuda.get_backend_name(), *heavy)
"""


@pytest.mark.parametrize(
    ("wheels", "backend"),
    [(["cuda13x"], "cuda13x"), (ALL, "cuda13x"), (ALL, "rocm"), (ALL, "cpu"), ([], "cpu")],
)
def test_the_usual_cases_start_no_process_and_import_nothing_heavy(
    machine, with_wheels, wheels, backend
):
    {"cuda13x": machine.install_driver, "rocm": machine.install_rocm, "cpu": list}[backend]()
    environment = with_wheels(*wheels)
    output = environment.run(environment.python, "-W", "error", "-c", WATCH).stdout
    assert "started" not in output and output.split()[-1] == backend
    assert len(set(machine.driver_starts())) == (backend == "cuda13x")
