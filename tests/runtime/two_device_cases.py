"""Arrays on two devices. test_process.py runs these on the lagging back end, which has two."""

import pickle

import pytest

import gpuarray as xp
from gpuarray.cuda import Device, Stream


@pytest.fixture
def far():
    return xp.arange(6.0, device=1)


def test_creation_follows_device_and_like(far):
    near = xp.ones(2)
    for a in (far, xp.zeros(2, like=far), xp.ones_like(near, device=1), xp.eye(2, device=1)):
        assert a.device == Device(1)
    assert xp.zeros(2, like=far, device=0).device == Device() == Device(0)
    assert xp.__array_namespace_info__().devices() == (Device(0), Device(1))


def test_arrays_move_between_devices(far):
    with Device(1):
        view = far[::-2]
    for a in (
        view.to_device(0),
        view.to_device(Device(0), stream=Stream()),
        xp.asarray(view, device=0),
        xp.astype(view, "i4", device=0),
        xp.from_dlpack(view, device=0),
        pickle.loads(pickle.dumps(view)),
    ):
        assert (a.device, a.tolist()) == (Device(0), [5, 3, 1])
    with pytest.raises(ValueError, match="copy=False"):
        xp.asarray(far, device=0, copy=False)


def test_resize_stays_on_the_arrays_device():
    a = xp.ones(2, device=1)
    a.resize(3)
    assert (a.device, a.tolist()) == (Device(1), [1, 1, 0])
