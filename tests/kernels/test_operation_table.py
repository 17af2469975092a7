"""The operation table and the element types against NumPy's own."""

import contextlib
import itertools

import numpy as np
import pytest

from gpuarray._kernels.dtypes import TYPES
from gpuarray._kernels.operations import ALIASES, OPERATIONS, Loop
from support.arrays import NUMPY
from support.element_values import dtype_of, ml_dtypes

UFUNCS = {
    name: value
    for name, value in vars(np).items()
    if isinstance(value, np.ufunc) and value.signature is None and name != "isnat"
}
ROWS = {name for name, operation in OPERATIONS.items() if not operation.composite}
CODES = {dtype_of(t.code): t.code for t in TYPES if t.code != "E" or ml_dtypes}


def test_every_numpy_ufunc_has_a_row_or_an_alias():
    assert {ufunc.__name__ for ufunc in UFUNCS.values()} | {"clip", "where"} == ROWS
    assert {name: u.__name__ for name, u in UFUNCS.items() if name != u.__name__} == ALIASES


@pytest.mark.parametrize("name", sorted(ROWS - {"where"}))
def test_a_row_holds_every_loop_that_numpy_resolves_to(name):
    ufunc, operation = getattr(np._core.umath, name), OPERATIONS[name]
    resolved = set()
    for inputs in itertools.product(CODES, repeat=ufunc.nin):
        with contextlib.suppress(TypeError):
            codes = "".join(map(CODES.get, ufunc.resolve_dtypes(inputs + (None,) * ufunc.nout)))
            resolved.add(Loop(codes[: ufunc.nin], codes[ufunc.nin :]))
    if name == "positive" and NUMPY >= (2, 6):
        resolved.remove(Loop("?", "?"))  # see docs/differences.md
    assert resolved
    assert resolved <= set(operation.loops)
    assert len({loop.inputs for loop in operation.loops}) == len(operation.loops)
    assert (operation.nin, operation.nout) == (ufunc.nin, ufunc.nout)


@pytest.mark.parametrize("element", TYPES, ids=lambda element: element.name)
def test_element_types_describe_numpys_dtypes(element):
    dtype = dtype_of(element.code)
    assert (element.name, element.size) == (dtype.name, dtype.itemsize)
    assert element.kind == ("f" if element.code == "E" else dtype.kind)


def test_only_signed_integer_powers_can_fault():
    faulting = {
        (operation.name, loop.inputs)
        for operation in OPERATIONS.values()
        for loop in operation.loops
        if operation.can_fault(loop)
    }
    assert faulting == {("power", code * 2) for code in "bhil"}
