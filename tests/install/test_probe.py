import sysconfig

import pytest

from gpuarray._backends.facts import Driver, Gpu, Nvrtc
from gpuarray._backends.probe import probe


def test_reports_the_driver_and_every_gpu(machine):
    machine.install_driver(12080, gpus=["86", "120"])
    gpus = (Gpu("Fake 86", 86), Gpu("Fake 120", 120))
    assert probe(visible_only=False).driver == Driver("working", 12080, 0, gpus)


def test_reports_that_there_is_no_driver(machine):
    assert probe(visible_only=False).driver == Driver("absent")


@pytest.mark.parametrize(
    ("error", "state"),
    [(34, "stub"), (100, "no_device"), (803, "mismatch"), (804, "mismatch"), (999, "failed")],
)
def test_tells_the_errors_of_a_driver_apart(machine, error, state):
    machine.install_driver(init=str(error))
    assert probe(visible_only=False).driver == Driver(state, 13000, error)


def test_a_driver_that_starts_may_still_have_no_gpu(machine):
    machine.install_driver(gpus=[])
    assert probe(visible_only=False).driver.state == "no_device"


def test_survives_a_driver_that_crashes(machine):
    machine.install_driver(init="crash")
    assert probe(visible_only=False).driver == Driver("crashed")


def test_gives_up_on_a_driver_that_hangs(machine):
    machine.install_driver(init="hang")
    assert probe(visible_only=False, time_limit=0.3).driver == Driver("hung")


def test_hidden_gpus_are_left_out_only_on_request(machine, monkeypatch):
    machine.install_driver()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert probe(visible_only=False).driver.state == "working"
    assert probe(visible_only=True).driver.state == "no_device"


def test_lists_each_nvrtc_once_with_the_environments_first(machine, monkeypatch, tmp_path):
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path / "site[1]"))
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    pip = machine.install_nvrtc("12", tmp_path / "site[1]/nvidia/cuda_nvrtc/lib")
    conda = machine.install_nvrtc("11.2", tmp_path / "conda/lib")
    system = machine.install_nvrtc("13.0.88")
    system.with_name("libnvrtc.so.13").symlink_to(system)
    system.with_name("libnvrtc.so.10").symlink_to("removed")
    expected = (Nvrtc(12, str(pip)), Nvrtc(11, str(conda)), Nvrtc(13, str(system)))
    assert probe(visible_only=False).nvrtcs == expected
