"""Arrays that earlier releases stored: pickles, files and the frames of Dask."""

import io
import pickle

import numpy
import pytest

import gpuarray
from gpuarray.scipy import sparse
from support.arrays import assert_same
from support.stored import STORED, unpickled
from support.tiers import needs_compiler

VALUES = numpy.array([[0, 1, 2], [3, 100, -5]])
MATRIX = [[1, 0, 2], [0, 0, 3]]


class Noted(gpuarray.ndarray):
    pass


def values(dtype):
    scale = {"c": 1 + 2j, "f": 0.25}.get(numpy.dtype(dtype).kind, 1)
    return (VALUES * scale).astype(dtype)


# Users have such bytes on disk. Never change them: add to them when the format gets a new version.
FORMAT_1 = {
    "array": (
        b"\x80\x03cgpuarray\n_rebuild_array\n(K\x01NX\x05\x00\x00\x00int16K\x02K\x02\x86"
        b"X\x01\x00\x00\x00F\x89C\x08\x01\x00\x02\x00\x03\x00\x04\x00tR."
    ),
    "scalar": (
        b"\x80\x03cgpuarray\n_rebuild_array\n(K\x01NX\x07\x00\x00\x00float32)"
        b"X\x01\x00\x00\x00C\x88C\x04\x00\x00\xc0?tR."
    ),
    "subclass": (
        b"\x80\x03cgpuarray\n_rebuild_array\n(K\x01cuser\nNoted\nX\x05\x00\x00\x00uint8K\x01\x85"
        b"X\x01\x00\x00\x00C\x89C\x01\x07tR}X\x04\x00\x00\x00noteK\x05s\x85b."
    ),
}


def test_pickles_of_format_1_open():
    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            return Noted if module == "user" else super().find_class(module, name)

    array, scalar, noted = (Reader(io.BytesIO(data)).load() for data in FORMAT_1.values())
    assert_same(array, numpy.array([[1, 3], [2, 4]], "i2", order="F"))
    assert_same(scalar, numpy.float32(1.5))
    assert gpuarray.isscalar(scalar)
    assert (type(noted), noted.tolist(), noted.note) == (Noted, [7], 5)


def test_a_pickle_names_nothing_but_the_stable_function():
    data = pickle.dumps(gpuarray.ones(2), 3)
    assert b"cgpuarray\n_rebuild_array\n" in data
    assert b"_core" not in data
    assert b"numpy" not in data


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(pickle.UnpicklingError, match="upgrade"):
        pickle.loads(FORMAT_1["array"].replace(b"(K\x01", b"(K\x63"))


@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles_of_every_dtype_open(protocol):
    stored = unpickled(f"arrays_1_protocol_{protocol}")
    for dtype in "?bhilBHILefdFD":
        assert_same(stored[numpy.dtype(dtype).name], values(dtype))
    assert_same(stored["transposed"], values("i4").T)
    assert_same(stored["empty"], numpy.zeros((0, 3), "f"))
    assert (stored["0-d"].tolist(), gpuarray.isscalar(stored["0-d"])) == (2.5, False)


def test_a_pickle_of_bfloat16_opens():
    pytest.importorskip("ml_dtypes")
    stored = unpickled("bfloat16_1").get()
    assert (stored.dtype.name, stored.view("u2").tolist()) == ("bfloat16", [0x3FC0, 0xC000, 0x4380])


def test_saved_files_open():
    assert_same(gpuarray.load(STORED / "array.npy"), values("f").T)
    for name in ("arrays.npz", "compressed.npz"):
        with gpuarray.load(STORED / name) as archive:
            assert_same(archive["arr_0"], values("h"))
            assert_same(archive["z"], values("F"))


def test_sparse_pickles_and_files_open():
    needs_compiler()
    *matrices, vector = unpickled("sparse_1")
    assert sorted(type(a).__name__ for a in matrices) == [
        f"{form}_{kind}" for form in ("coo", "csc", "csr", "dia") for kind in ("array", "matrix")
    ]
    for a in [*matrices, sparse.load_npz(STORED / "sparse.npz")]:
        assert a.toarray().tolist() == MATRIX
    assert vector.toarray().tolist() == [0, 4]


def test_a_sparse_pickle_of_a_later_version_asks_for_an_upgrade():
    needs_compiler()
    a = sparse.csr_array((1, 1))
    with pytest.raises(pickle.UnpicklingError, match="upgrade"):
        a.__setstate__(a.__getstate__() | {"version": 2})


def test_the_frames_of_dask_open():
    pytest.importorskip("cloudpickle")
    from gpuarray._dask.serialization import _deserialize

    def opened(frame, **description):
        return _deserialize({"version": 1, "arrays": [{"dtype": "int16", **description}]}, [frame])

    # Of shape (2, 3, 2), broadcast along its middle axis, and with its first axis the fastest.
    layout = {"shape": (2, 3, 2), "stored": (2, 2, 1), "axes": (2, 0, 1), "scalar": False}
    assert opened(b"\1\0\2\0\3\0\4\1", **layout).tolist() == [[[1, 3]] * 3, [[2, 260]] * 3]
    scalar = opened(b"\7\0", shape=(), stored=(), axes=(), scalar=True)
    assert (scalar.item(), gpuarray.isscalar(scalar)) == (7, True)
    needs_compiler()
    assert _deserialize(*unpickled("dask_sparse_1")).toarray().tolist() == MATRIX
