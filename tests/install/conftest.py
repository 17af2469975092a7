import pytest

from support.fake_machine import FakeMachine, build_driver


@pytest.fixture(scope="session")
def fake_driver_library(tmp_path_factory):
    return build_driver(tmp_path_factory.mktemp("driver"))


@pytest.fixture
def machine(tmp_path, monkeypatch, fake_driver_library):
    return FakeMachine(tmp_path, monkeypatch, fake_driver_library)
