import contextlib
import os
import signal

import pytest

from gpuarray._machine import probe as probe_module
from gpuarray._machine.facts import Gpu
from gpuarray._machine.libraries import find_libraries
from gpuarray._machine.system import describe_host


def probe(visible_only=False, site=()):
    return probe_module.probe(visible_only=visible_only, prefix=os.devnull, site=site)


def test_reports_the_driver_and_every_gpu(machine):
    library = machine.install_driver(570, ["86", "120"], path="driver/libcuda.so.570.86.15")
    machine.driver.unlink()
    machine.driver.symlink_to(library)
    driver = probe().cuda
    assert (driver.state, driver.version, driver.release) == ("working", (12, 8), "570.86.15")
    assert driver.gpus == (Gpu("Fake 86", "sm_86"), Gpu("Fake 120", "sm_120"))
    assert driver.path == str(machine.driver)


def test_reports_that_there_is_nothing(machine):
    facts = probe()
    assert (facts.cuda.state, facts.rocm.state) == ("absent", "absent")
    assert not (facts.libraries or facts.wheels or facts.cuda.unreached or facts.rocm.unreached)


def test_finds_the_driver_of_wsl(machine):
    library = machine.install_driver(path="usr/lib/wsl/lib/libcuda.so.1")
    assert (probe().cuda.state, probe().cuda.path) == ("working", str(library))


@pytest.mark.parametrize(
    ("error", "state"),
    [(34, "stub"), (100, "no_device"), (803, "mismatch"), (804, "mismatch"), (999, "failed")],
)
def test_tells_the_errors_of_a_driver_apart(machine, error, state):
    machine.install_driver(init=str(error))
    assert probe().cuda[:4] == (state, (13, 0), (), error)


def test_a_driver_that_starts_may_still_have_no_gpu(machine):
    machine.install_driver(gpus=[])
    assert probe().cuda.state == "no_device"


def test_a_library_that_is_no_driver_fails(machine):
    machine.driver.write_bytes(machine.install_rocm().read_bytes())
    assert probe().cuda.state == "failed"
    assert "cuInit" in probe().cuda.detail


def test_survives_drivers_that_crash(machine):
    machine.install_driver(init="crash")
    machine.install_rocm(["crash"])
    facts = probe()
    assert (facts.cuda.state, facts.cuda.detail) == ("crashed", "Segmentation fault")
    assert (facts.rocm.state, facts.rocm.detail) == ("crashed", "exit status 134")


def test_a_driver_that_hangs_is_killed_and_does_not_hide_the_other(machine, monkeypatch):
    monkeypatch.setattr(probe_module, "TIME_LIMIT", 3)
    machine.install_driver(init="hang")
    machine.install_rocm()
    facts = probe()
    assert (facts.cuda.state, facts.cuda.version, facts.rocm.state) == ("hung", (13, 0), "working")
    (process,) = machine.driver_starts()
    with contextlib.suppress(ChildProcessError):  # it has been collected already
        assert os.waitpid(process, 0)[1] == signal.SIGKILL


def test_a_helper_that_the_driver_leaves_running_is_no_hang(machine):
    machine.install_driver(init="fork")
    assert probe().cuda.state == "working"


def test_hidden_gpus_are_left_out_only_on_request(machine):
    machine.install_driver()
    machine.plug_in_nvidia_gpu()
    machine.install_rocm(["gfx90a", "gfx1100"])
    machine.setenv("CUDA_VISIBLE_DEVICES", "")
    machine.setenv("HIP_VISIBLE_DEVICES", "1")
    everything, visible = probe(), probe(visible_only=True)
    assert [gpu.target for gpu in everything.cuda.gpus + everything.rocm.gpus] == [
        "sm_90",
        "gfx90a",
        "gfx1100",
    ]
    assert (visible.cuda.state, visible.cuda.unreached) == ("no_device", ())
    assert visible.rocm.gpus == (Gpu("Fake Radeon, no gfx0", "gfx1100"),)


@pytest.mark.parametrize(
    ("number", "target"), [(90010, "gfx90a"), (90402, "gfx942"), (110501, "gfx1151")]
)
def test_the_kernel_shows_gpus_that_have_no_driver(machine, number, target):
    machine.plug_in_nvidia_gpu()
    machine.plug_in_amd_gpu(number)
    facts = probe()
    assert facts.cuda.unreached == (Gpu("NVIDIA GPU", "PCI 0000:17:00.0"),)
    assert facts.rocm.unreached == (Gpu("AMD GPU", target),)
    (machine.root / "dev/kfd").unlink()
    assert not probe().rocm.unreached


def test_tells_a_missing_permission_from_a_missing_gpu(machine, monkeypatch):
    machine.plug_in_amd_gpu(90402)
    machine.install_rocm([])
    assert probe().rocm.state == "no_device"
    # File modes do not bind root.
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith("/dev/kfd"))
    assert probe().rocm.state == "forbidden"


def test_a_hip_that_no_wheel_supports_is_listed_but_not_loaded(machine):
    machine.install_rocm(["crash"], major=5)
    facts = probe()
    assert (facts.rocm.state, [found.version for found in facts.libraries]) == ("absent", [(5,)])


def test_lists_each_library_once_with_the_environments_first(machine):
    site = machine.root / "site[1]"
    pip = machine.install_nvrtc(12, site / "nvidia/cuda_nvrtc/lib")
    conda = machine.install_conda_toolkit(11)
    machine.setenv("CUDA_HOME", str(machine.root / "modules/cuda"))
    module = machine.install_nvrtc(13, "modules/cuda/lib64")
    versioned = machine.write("usr/local/cuda-12.9/lib64/libnvrtc.so.12.9.86", "")
    for name, target in [("so.12", versioned), ("so", versioned), ("so.10", "removed")]:
        versioned.with_name(f"libnvrtc.{name}").symlink_to(target)
    (machine.root / "usr/local/cuda").symlink_to("cuda-12.9")
    machine.write("etc/ld.so.conf.d/x.conf", "# a comment\n/usr/lib/x86_64-linux-gnu\n")
    hip = machine.write("usr/lib/x86_64-linux-gnu/libamdhip64.so.5.2.21153-0", "")
    linked = machine.root / "usr/local/cuda/lib64/libnvrtc.so.12"
    found = [each for each in probe(site=[site]).libraries if not each.soname.startswith("libcu")]
    assert [(each.version, each.path, each.origin) for each in found] == [
        ((12, 8), str(pip), "pip"),
        ((11, 8), str(conda), "conda"),
        ((13, 0), str(module), "system"),
        ((12, 9, 86), str(linked), "system"),
        ((5, 2, 21153), str(hip), "system"),
    ]


def test_a_conda_environment_counts_without_being_activated(machine):
    machine.install_nvrtc(12, "conda/lib", alone=True)
    assert not find_libraries(str(machine.root / "conda"), [])
    machine.write("conda/conda-meta/history", "")
    assert [found.origin for found in find_libraries(str(machine.root / "conda"), [])] == ["conda"]


def test_reads_the_versions_in_the_names_of_windows_libraries(machine):
    for name in ("nvrtc64_112_0.dll", "nvrtc64_120_0.alt.dll", "amdhip64_6.dll"):
        machine.write(f"usr/lib/{name}", "")
    assert [found.version for found in probe().libraries] == [(6,), (11, 2)]


def test_lists_the_installed_wheels_but_not_what_an_uninstall_left(machine):
    machine.write("site/gpuarray_cuda12x/__init__.py", '"""Text."""\n\n__version__ = "1.2"\n')
    machine.write("site/gpuarray_rocm/__pycache__/left.pyc", "")
    assert probe(site=[str(machine.root / "site")]).wheels == {"cuda12x": "1.2"}


@pytest.mark.parametrize(
    ("path", "content", "field", "value"),
    [
        ("proc/sys/kernel/osrelease", "6.6.87.2-microsoft-standard-WSL2", "kind", "wsl"),
        ("proc/sys/kernel/osrelease", "6.8.0-1021-azure", "kind", ""),
        ("proc/device-tree/compatible", "nvidia,p3737-0000\0nvidia,tegra234\0", "kind", "jetson"),
        (
            "etc/os-release",
            'ID_LIKE=debian\nID="ubuntu"\nVERSION_ID=24.04',
            "distribution",
            "ubuntu",
        ),
        ("run/.containerenv", "", "container", True),
    ],
)
def test_knows_the_kind_of_host(machine, path, content, field, value):
    machine.write(path, content)
    assert getattr(describe_host(), field) == value
