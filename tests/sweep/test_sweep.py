"""The whole API against NumPy on awkward arrays. table.py has the calls, inputs.py the arrays."""

import gc

import numpy
import pytest

import gpuarray
from support.traffic import can_watch, watching
from sweep import inputs
from sweep.differences import DIFFERENCES, STILL_COMPARED, expected_difference
from sweep.entry import Call, Traffic
from sweep.table import CALLS, LEFT_OUT
from sweep.trial import Trial, subject

pytestmark = pytest.mark.filterwarnings("ignore")  # NumPy warns of most of these inputs


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("sweep") / "file.npy"


@pytest.fixture(scope="module")
def traffic():
    gc.collect()  # freeing what earlier tests left may wait
    with watching() as counts:
        yield counts


def failures_of(trial):
    failures, succeeded, call = [], False, str(trial.call)
    for case in trial.cases():
        difference = expected_difference(call, case)
        if difference not in (None, *STILL_COMPARED):
            continue
        try:
            succeeded |= trial.check(case, difference)
        except AssertionError as error:
            failures.append(f"{case.form}, {case.dtype}: {' '.join(str(error).split())[:400]}")
    return failures if failures or succeeded else ["NumPy refuses this call on every case"]


@pytest.mark.parametrize("call", CALLS, ids=str)
def test_a_call_does_what_numpy_does(call, traffic, path):
    try:
        subject(numpy, call.name)
    except AttributeError:
        pytest.skip(f"NumPy {numpy.__version__} has no {call.name}")
    if failures := failures_of(Trial(call, traffic, path)):
        pytest.fail("\n".join([str(call), *failures]), pytrace=False)


def public_callables():
    """Each under its first name, without NumPy's own objects."""
    found = {}
    for name in gpuarray.__all__:
        value = getattr(gpuarray, name)
        if name[0] != "_" and callable(value) and value is not getattr(numpy, name, None):
            found[name] = value.__name__ if isinstance(value, gpuarray.ufunc) else name
    return set(found.values()) | {
        f"{kind.__name__}.{name}"
        for kind in (gpuarray.ndarray, gpuarray.ufunc)
        for name in dir(kind)
        if name[0] != "_" and callable(getattr(kind, name))
    }


def test_every_public_callable_is_swept_or_has_a_reason():
    swept = {call.name for call in CALLS}
    swept |= {"ufunc." + name.partition(".")[2] for name in swept if "ndarray." not in name}
    excused = set(" ".join(LEFT_OUT.values()).split())
    assert not public_callables() - swept - excused
    assert not excused & swept
    assert not excused - public_callables()


@pytest.mark.parametrize("difference", DIFFERENCES, ids=lambda each: each.call)
def test_each_expected_difference_names_a_call_and_a_case(difference):
    assert any(difference.covers(call, case) for call in map(str, CALLS) for case in inputs.CASES)


@pytest.mark.parametrize(
    ("fake", "source", "allowed", "complaint"),
    [
        (lambda a: a + 1, "f(a)", Traffic.QUEUES, "Not equal"),
        (lambda a: a.copy(), "f(a)", Traffic.QUEUES, "we raise nothing"),
        (lambda a: gpuarray.array(a), "f(a)", Traffic.QUEUES, "NumPy gives a scalar"),
        (lambda a: a.fill(0), "f(a)", Traffic.QUEUES, "changed its input"),
        (lambda a: (bool(a.any()), +a)[1], "f(a)", Traffic.QUEUES, "waited 1 times"),
        (lambda a: +gpuarray.array(a.get()), "f(a)", Traffic.WAITS, "downloaded 1360 bytes"),
        (lambda a, out: out.fill(1), "f(a, o) is ...", Traffic.QUEUES, "Not equal"),
    ],
)
def test_the_sweep_notices_a_faulty_function(
    monkeypatch, traffic, path, fake, source, allowed, complaint
):
    if ("waited" in complaint or "downloaded" in complaint) and not can_watch():
        pytest.skip("only the CPU back end's table can be watched")
    name = "negative" if complaint == "we raise nothing" else "positive"  # it refuses booleans
    monkeypatch.setattr(gpuarray, name, fake)
    failures = failures_of(Trial(Call(name, source, allowed), traffic, path))
    assert any(complaint in failure for failure in failures)
