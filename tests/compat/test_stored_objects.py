"""Kernels, functions, results and operators that earlier releases pickled."""

import math
import pickle

import numpy
import pytest

import gpuarray
from support.stored import unpickled
from support.tiers import needs_compiler

RESULTS = {
    "SVDResult": {"U": [[1, 0], [0, 1]], "S": [4, 1], "Vh": [[1, 0], [0, 1]]},
    "QRResult": {"Q": [[1, 0], [0, 1]], "R": [[4, 0], [0, 1]]},
    "EighResult": {"eigenvalues": [1, 4], "eigenvectors": [[0, 1], [1, 0]]},
    "EigResult": {"eigenvalues": [4, 1], "eigenvectors": [[1, 0], [0, 1]]},
    "SlogdetResult": {"sign": 1, "logabsdet": pytest.approx(math.log(4))},
    "UniqueAllResult": {
        "values": [1, 2],
        "indices": [1, 0],
        "inverse_indices": [1, 0, 1],
        "counts": [1, 2],
    },
    "UniqueCountsResult": {"values": [1, 2], "counts": [1, 2]},
    "UniqueInverseResult": {"values": [1, 2], "inverse_indices": [1, 0, 1]},
}
"""Of diag(4, 1), and of [2, 1, 2]."""


def test_named_results_keep_their_fields():
    stored = unpickled("objects")["results"]
    for results in (stored, pickle.loads(pickle.dumps(stored))):
        found = {type(r).__name__: {k: a.tolist() for k, a in r._asdict().items()} for r in results}
        assert found == RESULTS
    assert type(stored[5]) is type(gpuarray.unique_all([1]))


def test_functions_and_ufuncs_are_todays():
    assert unpickled("objects")["functions"] == [
        *(gpuarray.add, gpuarray.matmul, gpuarray.scipy.special.erf, gpuarray.clip),
        *(gpuarray.linalg.norm, gpuarray.fft.fft, gpuarray.ndarray),
    ]


def test_small_objects_open():
    stored = unpickled("objects")
    polynomial, timings, error = stored["poly1d"], stored["timings"], stored["error"]
    assert (polynomial.coeffs.tolist(), polynomial.variable) == ([1, -3, 2], "z")
    assert (stored["device"], stored["dtype"]) == (gpuarray.cuda.Device(0), "float64")
    assert (timings.cpu_times.tolist(), timings.gpu_times.tolist()) == ([1, 2], [[3, 4]])
    assert timings.to_str(show_gpu=True).startswith("step")
    assert (str(error), error.status) == ("why", 704)


def test_kernels_compile_and_run():
    needs_compiler()
    stored, x, a = unpickled("kernels"), gpuarray.zeros(1, "i"), gpuarray.array([1, 2, 3], "i")
    stored["raw"](1, 1, (x,))
    stored["module"].get_function("twice<int>")(1, 1, (x,))
    assert x.item() == 7 * 2
    assert stored["elementwise"](a, a).tolist() == [0, 2, 6]  # x * x - y
    assert stored["reduction"](a).item() == 15  # one more than the sum of the squares
    negated = stored["vectorized"](a)
    assert (negated.tolist(), negated.dtype) == ([-1, -2, -3], "float64")


def test_linear_operators_act_as_before():
    needs_compiler()
    a, minus, x = numpy.array([[1.0, 2], [0, 3]]), -numpy.eye(2), numpy.array([1.0, 10])
    both = a + minus
    matrices = [a, minus, both, a @ a, 2 * a, a @ a @ a, both.T, both.T, a.T, minus]
    found = [operator.matvec(gpuarray.array(x)).tolist() for operator in unpickled("operators")]
    assert found == [(matrix @ x).tolist() for matrix in matrices]
