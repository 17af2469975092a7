"""Pickles and `.npz` files."""

import copy
import io
import pickle

import numpy
import pytest
import scipy.sparse

from gpuarray.scipy import sparse
from support.sparse_cases import (
    CLASSES,
    assert_same,
    assert_same_structure,
    messy,
    needs_current_scipy,
    upload,
)

ROWS = {"format": "csr", "shape": (2, 4), "data": [5.0, 6], "indices": [3, 0], "indptr": [0, 1, 2]}
BLOCKS = ROWS | {"format": "bsr", "data": numpy.arange(4.0).reshape(2, 1, 2), "indices": [1, 0]}


def load(contents):
    file = io.BytesIO()
    numpy.savez(file, **contents)
    file.seek(0)
    return sparse.load_npz(file)


@pytest.mark.parametrize("name", CLASSES)
def test_pickles_and_copies_keep_the_structure(name):
    a = upload(messy(numpy.random.default_rng(0), name, (4, 5)))
    a.label = "kept"
    for twin in pickle.loads(pickle.dumps(a)), copy.copy(a), copy.deepcopy(a):
        assert (type(twin), twin.shape, twin.label) == (type(a), a.shape, "kept")
        assert_same_structure(twin, a)


@needs_current_scipy
@pytest.mark.parametrize(
    ("name", "shape"),
    [*((name, (4, 5)) for name in CLASSES), ("coo_array", (5,)), ("csr_array", (5,))],
)
def test_files_pass_to_and_from_scipy(name, shape):
    theirs = messy(numpy.random.default_rng(0), name, shape)
    files = io.BytesIO(), io.BytesIO()
    sparse.save_npz(files[0], upload(theirs), compressed=name.endswith("array"))
    scipy.sparse.save_npz(files[1], theirs)
    for file in files:
        file.seek(0)
    assert_same(upload(scipy.sparse.load_npz(files[0])), theirs)
    assert_same(sparse.load_npz(files[1]), theirs)


def test_file_of_dense_arrays_is_refused(tmp_path):
    numpy.savez(tmp_path / "dense.npz", data=[1])
    with pytest.raises(ValueError, match="no sparse array"):
        sparse.load_npz(tmp_path / "dense.npz")
    numpy.save(tmp_path / "dense.npy", [1])
    with pytest.raises(ValueError, match="no sparse array"):
        sparse.load_npz(tmp_path / "dense.npy")


def test_pickle_of_an_overwritten_structure_is_refused():
    a = sparse.csr_array(numpy.eye(2))
    a.indices[1] = 2
    with pytest.raises(ValueError, match="outside"):
        pickle.loads(pickle.dumps(a))


@pytest.mark.parametrize(
    "change",
    [
        {"format": b"csr"},
        {"data": numpy.array([5, 6], ">f8"), "indices": numpy.array([3, 0], ">u2")},
        {"data": [5.0, 6, 7], "indices": [3, 0, 99]},
        {"format": "coo", "row": [0, 1], "col": [3, 0]},
        {"format": "coo", "coords": numpy.asfortranarray([[0, 1], [3, 0]])},
    ],
)
def test_files_of_other_writers_open(change):
    assert load(ROWS | change).toarray().tolist() == [[0, 0, 0, 5], [6, 0, 0, 0]]


def test_file_of_blocks_opens_as_coordinates():
    theirs = messy(numpy.random.default_rng(0), "csr_matrix", (6, 9), density=0.2).tobsr((2, 3))
    file = io.BytesIO()
    scipy.sparse.save_npz(file, theirs)
    file.seek(0)
    assert_same(sparse.load_npz(file), theirs.tocoo())


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (ROWS | {"indices": [4, 0]}, "outside"),
        (ROWS | {"indptr": [0, 1, 2**40]}, "more than"),
        (ROWS | {"shape": (3, 4)}, "4 values"),
        (ROWS | {"format": "other"}, "format must"),
        (ROWS | {"data": numpy.array([5, None])}, "pickle"),
        (BLOCKS | {"indices": [2, 0]}, "outside"),
        (BLOCKS | {"shape": (2, 5)}, "cannot tile"),
        (BLOCKS | {"data": [5.0, 6]}, "cannot tile"),
    ],
)
def test_malformed_file_is_refused(contents, message):
    with pytest.raises(ValueError, match=message):
        load(contents)
