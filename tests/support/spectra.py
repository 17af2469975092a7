"""Hard matrices for the eigenvalue and singular value routines, and the checks on their results."""

import numpy
import pytest

import gpuarray._providers as providers
from support.factors import normal


@pytest.fixture(params=["kernel", "library", "doubled"])
def route(request, monkeypatch):
    """Sends the test's matrices to our own kernel, and then each way to the provider."""
    order = 128 if request.param == "kernel" else 0
    monkeypatch.setattr(providers.spectra, "jacobi_order", lambda *problem: order)
    monkeypatch.setattr(providers.spectra, "doubling_pays", lambda *_: request.param == "doubled")


def adjoint(a):
    return a.conj().mT


def with_singular_values(values, m, n, dtype):
    wide = numpy.promote_types(dtype, "d")
    u, v = (
        numpy.linalg.qr(normal((side, len(values)), wide, i)).Q for i, side in enumerate((m, n))
    )
    return (u * values @ adjoint(v)).astype(dtype)


def hard_matrices(m, n, dtype):
    """A stack: random, of low rank, with graded and repeated values, and of extreme scales."""
    k, limits, a = min(m, n), numpy.finfo(dtype), normal((m, n), dtype)
    spectra = (numpy.logspace(0, -20, k), numpy.ones(k), numpy.arange(k) % 2)
    return numpy.stack(
        [
            a,
            *(with_singular_values(values, m, n, dtype) for values in spectra),
            numpy.ones_like(a),
            numpy.zeros_like(a),
            numpy.eye(m, n, 1, dtype),
            a * numpy.logspace(0, -30, n).astype(dtype),
            a * (limits.max / 1000),
            a * (limits.tiny * 1000),
        ]
    )


def allowance(a):
    """The error, relative to the norm, that a backward stable method may make."""
    return (16 + 2 * max(a.shape[-2:])) * float(numpy.finfo(a.dtype).eps)


def widened(a):
    return a.astype(numpy.promote_types(a.dtype, "d"))


def norms(a):
    """Of each matrix, on a last axis of its own, and 1 in place of 0."""
    found = numpy.linalg.svdvals(widened(a))[..., :1]
    return numpy.where(found > 0, found, 1)


def assert_small(errors, allowed):
    __tracebackhide__ = True
    assert abs(errors).max(initial=0) <= allowed, abs(errors).reshape(len(errors), -1).max(1)


def assert_orthonormal(columns, allowed):
    __tracebackhide__ = True
    columns = widened(columns)
    assert_small(adjoint(columns) @ columns - numpy.eye(columns.shape[-1]), allowed)


def assert_same_set(ours, theirs, allowed):
    """Along the last axis, each value of one side is near one of the other."""
    __tracebackhide__ = True
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    if ours.size:
        distances = abs(ours[..., :, None] - theirs[..., None, :])
        assert_small(numpy.maximum(distances.min(-1), distances.min(-2)), allowed)
