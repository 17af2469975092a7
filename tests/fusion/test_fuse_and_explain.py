import numpy as np
import pytest

import gpuarray as xp
from gpuarray._kernels import background
from support.tiers import jit_mode, needs_compiler


def hypotenuse(a, b=4):
    """Of a right triangle."""
    return xp.sqrt(a * a + b * b)


def explained(function, *arguments):
    with xp.explain(show=False) as report:
        result = function(*arguments)
    return report.launches, result


@pytest.mark.parametrize("mode", ["background", "off"])
@pytest.mark.parametrize(
    ("decorate", "name"),
    [(xp.fuse, "hypotenuse"), (xp.fuse(), "hypotenuse"), (xp.fuse(kernel_name="side"), "side")],
)
def test_a_function_under_fuse_is_one_kernel_from_its_first_call(mode, decorate, name):
    needs_compiler()
    with jit_mode(mode):
        (launch,), result = explained(decorate(hypotenuse), xp.asarray([3.0]))
    assert (launch.operations, launch.function) == (("multiply", "add", "sqrt"), name)
    assert result.tolist() == [5]


def test_fuse_keeps_the_function_s_interface_and_nests():
    needs_compiler()
    inner = xp.fuse(hypotenuse)
    assert (inner.__name__, inner.__doc__) == ("hypotenuse", "Of a right triangle.")

    @xp.fuse
    def outer(a, out):
        out += inner(a, b=12)

    out = xp.asarray([1.0])
    assert len(explained(outer, xp.asarray([5.0]), out)[0]) == 1 and out[0] == 14
    assert xp.fuse(lambda a: a + 1)(np.ones(1)).tolist() == [2]


def test_after_an_error_under_fuse_nothing_waits_for_the_compiler(uncompiled):
    with pytest.raises(ValueError, match="broadcast"):
        xp.fuse(hypotenuse)(xp.ones(2), xp.ones(3))
    assert len(explained(hypotenuse, xp.asarray([3.0]))[0]) == 3


def test_fuse_refuses_what_is_no_function_or_name():
    with pytest.raises(TypeError, match="decorates a function, not str"):
        xp.fuse("name")
    with pytest.raises(TypeError, match="kernel_name must be a string"):
        xp.fuse(kernel_name=3)
    with pytest.raises(TypeError, match="generator"):
        xp.fuse(lambda: (yield))


def test_explain_inside_a_function_under_fuse_names_it():
    needs_compiler()
    (launch,), _ = xp.fuse(explained, kernel_name="outer")(hypotenuse, xp.asarray([3.0]))
    assert launch.function == "outer"


@pytest.mark.parametrize(
    ("operation", "reason"),
    [
        (lambda a, mask: xp.add(a, a, out=a, where=mask), "it has a mask or two outputs"),
        (lambda a, mask: xp.divmod(a, a), "it has a mask or two outputs"),
        (lambda a, mask: a**a, "it may raise"),
    ],
)
def test_explain_says_why_an_operation_is_never_deferred(compiled, operation, reason):
    (launch,), _ = explained(operation, xp.asarray([2, 3]), xp.asarray([True, False]))
    assert (launch.operations, launch.reason) == ((), reason)


def test_an_expression_runs_step_by_step_until_it_has_repeated_and_been_compiled():
    needs_compiler()
    a, counts = xp.asarray([3.0]), []
    with jit_mode("background"):
        for _ in range(3):
            launches, result = explained(hypotenuse, a)
            counts.append(len(launches))
            assert result.tolist() == [5]
            assert len(launches) == 1 or "is not ready" in launches[0].reason
            background.wait_until_idle()
    assert counts == [3, 3, 1]


def test_explain_prints_each_launch_with_its_operations_and_its_cut(compiled, capsys):
    a, exported = xp.asarray([3.0, 0.0, 0.0]), xp.asarray([1.0, 1.0])
    assert exported.data.ptr
    with xp.explain() as report:
        hypotenuse(a).cumsum()
        earlier = a * 2 + 1
        a[0] = 1
        exported + exported
    assert earlier.tolist() == [7, 1, 1]
    assert [(each.operations, each.reason) for each in report.launches] == [
        (("multiply", "add", "sqrt"), "its values were needed"),
        ((), None),
        (("multiply", "add"), "an input was overwritten"),
        ((), None),
        ((), "other code has the address of an input"),
    ]
    printed = capsys.readouterr().out
    assert printed == f"{report}\n" and printed.startswith("5 launches; 5 operations fused into 2")
    assert "1 result from 3 elements\n     multiply add sqrt\n     cut: its values" in printed
