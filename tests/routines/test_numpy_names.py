import io

import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, assert_expression, expressions


@expressions("""
    xp.base_repr(i[0]), xp.base_repr(u[1], xp.array(36), 2), xp.base_repr(-255, 16)
    xp.base_repr(i[0], 37)
    xp.binary_repr(i[0]), xp.binary_repr(xp.array([-3], 'i1')[0], width=12), xp.binary_repr(5)
    xp.binary_repr(d[0])
    xp.format_float_positional(f[0, 0] / 3), xp.format_float_positional(d[0] / 3)
    xp.format_float_positional(d[1], 4, False, False, '0', True, 5, 9)
    xp.format_float_positional(xp.ones(1, 'f2')[0] / 10, min_digits=i[0] * 0 + 6)
    xp.format_float_scientific(f[0, 0] / 3), xp.format_float_scientific(d[1], 3, False, 'k', True)
    xp.format_float_scientific(d[0], pad_left=4, exp_digits=3, min_digits=5)
    xp.format_float_scientific(d)
    xp.mintypecode([f, z[0]]), xp.mintypecode([i, 'f', 1.5]), xp.mintypecode([i], 'bi', 'f')
    xp.mintypecode('bh'), xp.little_endian, xp.ScalarType
    list(xp.ndindex(f.shape)), list(xp.ndindex(2, 0))
    list(xp.ndindex(2, i[0] * 0 + 3))  # 2.4
    xp.iterable(f), xp.iterable(f[0, 0]), xp.iterable(3)
""")
def test_names_without_arrays_take_device_scalars(source):
    assert_expression(source)


def test_the_tables_of_types_hold_exactly_the_supported_ones():
    assert gpuarray.typecodes.keys() == numpy.typecodes.keys()
    assert gpuarray.typecodes["AllFloat"] == "efdFD"
    for types in (gpuarray.typecodes["All"], gpuarray.sctypeDict.values()):
        assert {gpuarray.zeros(1, each).dtype.name for each in types} == set(DTYPES)


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (lambda: gpuarray.ones((2, 3), "int16").T, "shape: (3, 2)\nstrides: (2, 6)"),
        (lambda: gpuarray.save, gpuarray.save.__doc__.splitlines()[0]),
        (lambda: "gpuarray.cuda.Stream", gpuarray.cuda.Stream.__doc__.splitlines()[0]),
        (lambda: "sin", gpuarray.sin.__doc__.splitlines()[0]),
        (lambda: "absent", "nothing named absent"),
        (lambda: None, "Print the layout"),
    ],
)
def test_info_describes_arrays_objects_and_names(subject, expected):
    output = io.StringIO()
    gpuarray.info(subject(), output=output)
    assert expected in output.getvalue()


def divide_on_the_host():
    return gpuarray.float64(1) / 0


def test_ignoring_errors_is_silent_and_governs_host_scalars():
    before = gpuarray.geterr()
    with gpuarray.errstate(divide="ignore", over="warn"):
        assert divide_on_the_host() == gpuarray.ones(1) / 0 == numpy.inf
    assert gpuarray.errstate(all="ignore")(divide_on_the_host)() == numpy.inf
    assert gpuarray.seterr(**gpuarray.seterr(all="ignore"))["divide"] == "ignore"
    assert gpuarray.geterr() == before
    with pytest.raises(ValueError):
        gpuarray.seterr(divide="loudly")


@pytest.mark.parametrize("mode", ["raise", "call", "log", "print"])
@pytest.mark.parametrize("setter", [gpuarray.seterr, gpuarray.errstate])
def test_a_mode_that_the_device_cannot_follow_warns_at_the_callers_line(setter, mode):
    with numpy.errstate(), pytest.warns(RuntimeWarning, match=f"over='{mode}'.*device") as caught:
        setter(divide="ignore", over=mode)
    assert caught[0].filename == __file__


def test_such_a_mode_still_holds_on_the_host():
    seen = []
    with pytest.warns(RuntimeWarning):
        raising = gpuarray.errstate(all="raise")
        calling = gpuarray.errstate(all="call", call=lambda kind, flag: seen.append(kind))
    with raising, pytest.raises(FloatingPointError):
        divide_on_the_host()
    with calling:
        divide_on_the_host()
    assert seen == ["divide by zero"] and gpuarray.geterrcall() is None


def test_names_can_be_imported_from_the_modules_that_are_numpys():
    from gpuarray.dtypes import Float32DType
    from gpuarray.exceptions import AxisError

    assert AxisError is numpy.exceptions.AxisError
    assert Float32DType is numpy.dtypes.Float32DType
