"""`optimize`. Where a test needs one division to win, it makes up the times."""

import json
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as xp
from gpuarray._core.tuning import swap_tuner
from gpuarray.optimizing import _block, _records, _study, optimize
from support.arrays import sample
from support.stored import STORED
from support.tiers import jit_mode, needs_compiler

pytest.importorskip("optuna")

FIXTURE = STORED / "tuning_1.json"
QUICK = {"max_trials": 4, "max_total_time_per_trial": 1e-3}
ADD_SQUARES = xp.ReductionKernel("T x", "T y", "x * x", "a + b", "y += a", "0", "add_squares")


@pytest.fixture(autouse=True)
def fresh_memory(monkeypatch):
    monkeypatch.setattr(_block, "_remembered", {})


@pytest.fixture
def trials(monkeypatch):
    """The divisions that were measured. The default takes 1 s, and others `trials.other`."""

    class Trials(list):
        other = 0.5

    def measure(work, division, *_):
        found.append((work.default, division))
        return 1 if division == work.default else found.other

    found = Trials()
    monkeypatch.setattr(_study, "_measure", measure)
    return found


@pytest.fixture
def a():
    """Its sum depends on the order."""
    random = np.random.default_rng(0)
    return xp.array((random.normal(size=20_000) * 10 ** random.uniform(0, 6, 20_000)).astype("f"))


def results(path):
    return json.loads(path.read_text())["results"]


def test_every_division_gives_the_right_answers():
    needs_compiler()
    x = sample((260, 70), "d")
    a, used = xp.array(x), set()

    def force(work):
        used.add((wanted, work.allows(*wanted)))
        return wanted

    swap_tuner(force)
    try:
        for wanted in _records.DIVISIONS[::5]:  # noqa: B007
            for axis in None, 0:
                assert_array_equal(a.sum(axis).get(), x.sum(axis))
                assert_array_equal(a.argmax(axis).get(), x.argmax(axis))
                assert_allclose(a.var(axis).get(), x.var(axis))
                out = ADD_SQUARES(a, xp.ones(x.sum(axis).shape), axis=axis)
                assert_array_equal(out.get(), 1 + (x * x).sum(axis))
    finally:
        swap_tuner(None)
    assert sum(allowed for _, allowed in used) == len(_records.DIVISIONS[::5])


def test_real_trials_of_built_in_fused_and_users_reductions_leave_results_alone(tmp_path):
    needs_compiler()
    x = sample(20_000, "d")
    a, out, short = xp.array(x), xp.ones(()), xp.ones(())
    with jit_mode("background"), optimize(path=tmp_path / "r.json", **QUICK):
        assert a.sum() == x.sum()
        assert (a * a + 1).sum() == (x * x + 1).sum()
        assert ADD_SQUARES(a, out) == 1 + x @ x
        assert ADD_SQUARES(a[:100], short) == 1 + x[:100] @ x[:100]
    kernels = [each["reduction"].split()[1] for each in results(tmp_path / "r.json")]
    assert sorted(name.split("_")[0] for name in kernels) == ["add", "add", "fused", "reduce"]


def test_a_fault_is_raised_once_and_not_by_the_trials():
    with jit_mode("off"), optimize(**QUICK), pytest.raises(ValueError, match="All-NaN"):
        xp.nanargmax(xp.full(5000, np.nan)).get()
    xp.cuda.Device().synchronize()


@pytest.mark.parametrize(("other", "wins"), [(0.5, True), (0.99, False)])
def test_the_default_goes_first_and_stays_unless_clearly_beaten(trials, a, other, wins):
    trials.other = other
    with optimize(**QUICK):
        a.sum()
    default, first = trials[0]
    assert first == default and 1 < len(set(trials)) <= QUICK["max_trials"]
    assert (list(_block._remembered.values()) != [default]) == wins


def test_a_reduction_is_tuned_once_for_each_shape_and_key(trials, a):
    def tunes(array, **options):
        trials.clear()
        with optimize(**QUICK, **options):
            array.sum()
        return bool(trials)

    assert [tunes(a), tunes(a), tunes(a[1:]), tunes(a, key="other")] == [True, False, True, True]
    assert not tunes(a[:8])


def test_nothing_is_tuned_outside_the_block_in_other_threads_or_in_a_capture(trials, a):
    expected = a.sum().item()
    with optimize(**QUICK):
        thread = threading.Thread(target=a.sum)
        thread.start()
        thread.join()
        xp.cuda.Device().synchronize()
        with xp.cuda.Stream() as stream:
            stream.begin_capture()
            captured = a.sum()
            stream.end_capture().launch()
            assert captured == expected and not trials
        a.sum()
    assert trials and a.sum() == expected


def test_the_timeout_ends_a_search(trials, a):
    with optimize(timeout=1e-9):
        a.sum()
    assert len(trials) == 1


def test_progress_goes_to_stderr_unless_silenced(trials, a, capsys):
    with optimize(**QUICK):
        a.sum()
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1
    assert "sum(float32)" in err and "default 1000.00 ms -> 500.00 ms" in err
    with optimize(progress=False, **QUICK):
        a[1:].sum()
    assert capsys.readouterr() == ("", "")


def test_saved_results_are_used_without_optuna_and_those_of_others_are_kept(
    trials, a, tmp_path, monkeypatch
):
    path = Path(shutil.copy(FIXTURE, tmp_path))
    with optimize(path=path, **QUICK):
        tuned = a.sum()
    assert len(results(path)) == 3 and all(each in results(path) for each in results(FIXTURE))
    assert list(tmp_path.iterdir()) == [path]

    _block._remembered.clear()
    monkeypatch.setitem(sys.modules, "optuna", None)
    with optimize(path=path):
        assert a.sum() == tuned
        with pytest.raises(RuntimeError, match=r"install .optuna>=3"):
            a[1:].sum()


def test_a_division_that_does_not_suit_the_reduction_is_not_used(trials):
    ones = xp.ones(2**21, "f")
    with optimize(**QUICK):
        ones.sum()
        (subject,) = _block._remembered
        _block._remembered[subject] = (0, 4)  # a block for each 16 elements
        assert ones.sum() == 2**21
    assert _block._remembered[subject] != (0, 4)


def test_readonly_writes_nothing(trials, a, tmp_path):
    with pytest.warns(UserWarning, match="does not exist"):  # noqa: SIM117
        with optimize(path=tmp_path / "r.json", readonly=True, **QUICK):
            a.sum()
    assert trials and not list(tmp_path.iterdir())


DAMAGED = {
    "not JSON": FIXTURE.read_bytes()[:-9],
    "not JSON .*decode": b"\x80\x04\x95 a pickle",
    '"format"': b"[1, 2]",
    "version 2": FIXTURE.read_bytes().replace(b'"version": 1', b'"version": 2'),
    '"lanes": 48': FIXTURE.read_bytes().replace(b'"lanes": 32', b'"lanes": 48'),
    '"per_thread": 1}': FIXTURE.read_bytes().replace(b": 512", b": 1"),
}


@pytest.mark.parametrize("reason", DAMAGED)
def test_a_damaged_or_foreign_file_raises_and_is_left_alone(reason, tmp_path):
    path = tmp_path / "r.json"
    path.write_bytes(DAMAGED[reason])
    with pytest.raises(ValueError, match=reason), optimize(path=path):
        pytest.fail("the block ran")
    assert path.read_bytes() == DAMAGED[reason]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"trials": 3}, TypeError),
        ({"max_trials": 2.5}, TypeError),
        ({"max_trials": 0}, ValueError),
        ({"timeout": float("nan")}, ValueError),
        ({"key": 1}, TypeError),
        ({"path": FIXTURE / "absent" / "r.json"}, FileNotFoundError),
    ],
)
def test_bad_options_raise_before_the_block(options, error):
    with pytest.raises(error), optimize(**options):
        pytest.fail("the block ran")
