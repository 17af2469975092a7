import subprocess
import sys

import pytest

from gpuarray._backends import cpu, cuda, probe, selection
from gpuarray._backends.interface import BackendUnavailable
from gpuarray._version import __version__
from support.fake_machine import PASCAL

INSTALL_COMMAND = f"{sys.executable} -m pip install gpuarray-cuda13x=={__version__}"
STALE = BackendUnavailable("The wheel is stale.", "Reinstall it.")
NO_DEVICE = BackendUnavailable("There is no device.", "Get one.", no_gpu=True)


@pytest.fixture
def install_wheel(machine, monkeypatch):
    """Put names in the place of back ends, and hide any real toolkit wheel."""
    monkeypatch.setattr(cpu, "load", lambda: "cpu")
    monkeypatch.setattr(selection, "_installed_wheels", list)
    # This process cannot see the fake driver, as its loader has read LD_LIBRARY_PATH already.
    monkeypatch.setattr(probe, "may_have_gpu", lambda: True)

    def install(failure=None):
        def load(wheel):
            if failure:
                raise failure
            return wheel

        monkeypatch.setattr(cuda, "load", load)
        monkeypatch.setattr(selection, "_installed_wheels", lambda: ["cuda13x"])

    return install


pytestmark = pytest.mark.usefixtures("install_wheel")


def the_one_warning():
    with pytest.warns(RuntimeWarning) as caught:
        assert selection.select() == "cpu"
    (warning,) = caught
    return str(warning.message)


@pytest.mark.parametrize(
    ("setting", "chosen"),
    [("", "cuda13x"), ("cuda", "cuda13x"), ("cuda13x", "cuda13x"), ("cpu", "cpu")],
)
def test_a_working_wheel_is_used_unless_the_cpu_is_named(
    install_wheel, monkeypatch, setting, chosen
):
    install_wheel()
    monkeypatch.setenv("GPUARRAY_BACKEND", setting)
    assert selection.select() == chosen


@pytest.mark.parametrize("setting", ["cuda", "cuda13x"])
def test_a_named_back_end_never_falls_back(install_wheel, monkeypatch, setting):
    monkeypatch.setenv("GPUARRAY_BACKEND", setting)
    with pytest.raises(BackendUnavailable, match=f"GPUARRAY_BACKEND={setting}") as caught:
        selection.select()
    assert INSTALL_COMMAND in caught.value.fix
    install_wheel(NO_DEVICE)
    with pytest.raises(BackendUnavailable, match="There is no device"):
        selection.select()


@pytest.mark.parametrize("init", ["34", "100"])
def test_no_gpu_is_silent_with_any_wheel_or_none(machine, install_wheel, init):
    machine.install_driver(init=init)
    machine.install_nvrtc("13")
    assert selection.select() == "cpu"
    for failure in (NO_DEVICE, STALE):
        install_wheel(failure)
        assert selection.select() == "cpu"


def test_gpus_hidden_on_purpose_are_silent(machine, monkeypatch):
    machine.install_driver()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert selection.select() == "cpu"


def test_a_missing_wheel_warns_with_the_command(machine):
    machine.install_driver()
    assert INSTALL_COMMAND in the_one_warning()


def test_a_failing_wheel_warns_with_its_cause_and_fix(machine, install_wheel):
    machine.install_driver()
    install_wheel(STALE)
    assert "The wheel is stale. Reinstall it." in the_one_warning()


@pytest.mark.parametrize(
    ("driver", "words"),
    [
        ({"version": 12020}, "update the NVIDIA driver to 580"),
        ({"gpus": [PASCAL]}, "compute capability 6.1"),
        ({"init": "803"}, "nvidia-smi"),
        ({"init": "crash"}, "crashed"),
    ],
)
def test_no_install_is_advised_where_it_would_not_help(machine, driver, words):
    machine.install_driver(**driver)
    machine.install_nvrtc("13")
    warning = the_one_warning()
    assert words in warning
    assert "pip install" not in warning


WATCH_FIRST_USE = """
import sys
from gpuarray._backends import cuda, selection
if sys.argv[1] == "wheel":
    selection._installed_wheels = lambda: ["cuda13x"]
    cuda.load = lambda wheel: selection._load_cpu()
before = set(sys.modules)
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("started a process"))
print(selection.select().name)
print(*{"subprocess", "json", "yaml", "gpuarray._backends.nvrtc"} & (set(sys.modules) - before))
"""


@pytest.mark.parametrize("case", ["wheel", "no driver"])
def test_the_usual_cases_start_no_process_and_import_nothing_heavy(machine, case):
    if case == "wheel":
        machine.install_driver()
    command = [sys.executable, "-W", "error", "-c", WATCH_FIRST_USE, case]
    assert subprocess.check_output(command, text=True).split() == ["cpu"]


def test_a_new_process_notices_a_gpu_that_it_cannot_use(machine):
    machine.install_driver(gpus=[PASCAL])
    script = (
        "from gpuarray._backends import selection;"
        "selection._installed_wheels = list; print(selection.select().name)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "cpu\n"
    assert result.stderr.count("RuntimeWarning: gpuarray cannot use the GPU") == 1
