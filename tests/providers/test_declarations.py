"""Each declaration of a vendor's routine, against the vendor's headers.

The session of a CUDA toolkit fetches them, and names their folder in VENDOR_HEADERS.
"""

import os
from pathlib import Path

import pytest

from gpuarray._matrix import WHEELS
from gpuarray._providers.vendor.constants import ENUMERATIONS
from gpuarray._providers.vendor.inventory import every_library
from gpuarray._providers.vendor.library import FFT
from gpuarray._providers.vendor.parameters import element_of
from gpuarray._providers.vendor.routine import DTYPES
from support.vendor_headers import amds, c_type, nvidias

ROUTINES = [routine for library in every_library() for routine in library.routines]
BY_VALUE = {"int": "int32", "long": "int64", "size": "uint64", "double": "float64", "char": "char"}


@pytest.fixture(scope="module", params=WHEELS)
def toolkit(request):
    return WHEELS[request.param]


@pytest.fixture(scope="module")
def headers(toolkit, pytestconfig):
    if toolkit.hip:
        pytest.importorskip("rocm.bindings.hipblas")
        return amds()
    folder = Path(os.environ.get("VENDOR_HEADERS", "-"), toolkit.name)
    if not folder.is_dir() and pytestconfig.getoption("toolkit") != toolkit.name:
        pytest.skip("the toolkit's own session has its headers")
    return nvidias(folder)


def members(enumeration, family):
    """Our values, by the vendor's names."""
    pairs = (each[:2] if family == "cuda" else each[2:] for each in enumeration.values())
    return {name: value for name, value in pairs if name}


def agrees(kind, dtype, declaration, family, headers):
    role, _, of = kind.partition(":")
    theirs = c_type(declaration)
    if role in ENUMERATIONS:
        ours = members(ENUMERATIONS[role], family).keys()
        return not theirs.depth and ours and ours <= set(headers.enumerations.get(theirs.base, ()))
    if role in BY_VALUE:
        return theirs[:2] == (BY_VALUE[role], 0)
    # cuFFT's plan is an int. Every supported platform passes it as it would a pointer.
    if role in ("handle", "object"):
        return theirs[:2] == ("void", 1) or declaration.split()[0] == "cufftHandle"
    if role in ("out", "result") and theirs.const and theirs.depth == 1:
        return False
    if of == "object":
        return theirs.depth == 2 or (theirs.depth == 1 and "cufftHandle" in declaration)
    element = element_of(kind, dtype)
    return theirs.depth == 1 and theirs.base in ("void", element and element.name)


@pytest.mark.parametrize("routine", ROUTINES, ids=lambda each: each.pattern)
def test_a_routine_has_the_vendors_parameters(routine, toolkit, headers):
    family = toolkit.family
    for dtype in routine.dtypes:
        names = routine.names(family, dtype)
        present = [name for name in names if name in headers.functions]
        too_old = toolkit.cuda and routine.since[:1] > (toolkit.cuda,)
        assert bool(present) == bool(names and not too_old), names
        for name in present:
            assert len(headers.functions[name]) == len(routine.kinds), name
            for kind, declaration in zip(routine.kinds, headers.functions[name], strict=True):
                assert agrees(kind, dtype, declaration, family, headers), (name, kind, declaration)


@pytest.mark.parametrize("name", ENUMERATIONS)
def test_an_enumeration_has_the_vendors_values(name, toolkit, headers):
    ours = members(ENUMERATIONS[name], toolkit.family)
    assert ours == {member: headers.constants.get(member) for member in ours}


@pytest.mark.parametrize("library", every_library(), ids=lambda each: each.kind)
def test_a_status_has_the_vendors_number(library, toolkit, headers):
    prefix = library.prefixes[toolkit.family].removesuffix("Dn").upper()
    prefix += "_" if library is FFT else "_STATUS_"
    ours = library.statuses[toolkit.family]
    assert ours == {headers.constants.get(prefix + name): name for name in ours.values()}


@pytest.mark.parametrize(
    ("kind", "declaration"),
    [
        ("int", "int64_t n"),
        ("long", "int n"),
        ("in", "const double* a"),
        ("in:real", "const cuComplex* a"),
        ("out", "const cuComplex* a"),
        ("out:int", "int64_t* pivots"),
        ("in:object", "cuComplex* a"),
        ("fill", "cublasSideMode_t side"),
        ("fill", "int n"),
    ],
)
def test_a_wrong_kind_is_noticed(kind, declaration, toolkit, headers):
    assert not agrees(kind, DTYPES[2], declaration, toolkit.family, headers)
