import abc
import io
import pickle

import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, assert_same, pair

PROTOCOLS = range(2, 6)


class Noted(gpuarray.ndarray, abc.ABC):
    __slots__ = ("__dict__", "slot")


class Extended(gpuarray.ndarray):
    """Carries its attribute as subclasses of NumPy's array do."""

    __slots__ = ("unit",)

    def __reduce__(self):
        function, arguments, state = super().__reduce__()
        return function, arguments, (*state, self.unit.upper())

    def __setstate__(self, state):
        super().__setstate__(state[:-1])
        self.unit = state[-1]


def round_trip(a, protocol=pickle.DEFAULT_PROTOCOL):
    return pickle.loads(pickle.dumps(a, protocol))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_values_and_order_survive(protocol):
    for dtype in DTYPES:
        host, device = pair((3, 4), dtype)
        for key in (..., (0, 0, ...), slice(0), (slice(None, None, -1), slice(1, 3))):
            assert_same(round_trip(device[key], protocol), host[key].copy())
        assert_same(round_trip(device.T, protocol), host.T)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_scalar_stays_a_scalar_and_an_array_can_be_written(protocol):
    a = gpuarray.arange(3.0)
    assert gpuarray.isscalar(round_trip(a.sum(), protocol))
    assert round_trip(a[0, ...], protocol).flags.writeable
    assert round_trip(gpuarray.broadcast_to(a, (2, 3)), protocol).flags.writeable


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_subclass_keeps_its_attributes(protocol):
    a = gpuarray.arange(3).view(Noted)
    a.note, a.slot, a.me = [1], 2, a
    b = round_trip(a, protocol)
    assert (type(b), b.tolist(), b.note, b.slot, b.me is b) == (Noted, [0, 1, 2], [1], 2, True)
    c = gpuarray.ones(2).view(Extended)
    c.unit = "m"
    assert round_trip(c, protocol).unit == "M"


@pytest.mark.parametrize("protocol", [2, 5])
def test_bfloat16(protocol):
    host = numpy.arange(6).astype(pytest.importorskip("ml_dtypes").bfloat16).reshape(2, 3).T
    assert_same(round_trip(gpuarray.array(host), protocol), host)


def test_data_can_travel_out_of_band():
    host, device = pair(1000)
    buffers = []
    message = pickle.dumps(device, 5, buffer_callback=buffers.append)
    assert len(message) < 200
    assert_same(pickle.loads(message, buffers=buffers), host)


def test_dump_takes_a_path_or_a_file(tmp_path):
    host, device = pair(5)
    device.dump(tmp_path / "a")
    device.dump(file := io.BytesIO())
    for data in (device.dumps(), file.getvalue(), (tmp_path / "a").read_bytes()):
        assert_same(pickle.loads(data), host)
