"""Tuning results and the doctor's reports that earlier releases saved."""

import json
import sys
from types import SimpleNamespace

import numpy
import pytest

import gpuarray
from gpuarray.__main__ import main
from gpuarray._machine import probe
from gpuarray._runtime import backend
from gpuarray.optimizing import _block, optimize
from support.stored import STORED


@pytest.mark.parametrize(
    ("key", "shape", "lanes", "per_thread"),
    [(None, (20_000,), 4, 512), ("solver", (300, 500), 32, 16)],
)
def test_tuning_results_still_divide_their_reductions(monkeypatch, key, shape, lanes, per_thread):
    example = backend.properties(0)._replace(name="Example GPU", target="sm_90")
    monkeypatch.setattr(_block, "backend", SimpleNamespace(properties=lambda _: example))
    monkeypatch.setattr(_block, "_remembered", {})
    monkeypatch.setitem(sys.modules, "optuna", None)  # so that a search raises
    used, choose = [], _block._Tuner.__call__
    monkeypatch.setattr(_block._Tuner, "__call__", lambda *a: used.append(choose(*a)) or used[-1])
    with optimize(key=key, path=STORED / "tuning_1.json", readonly=True):
        total = gpuarray.asarray(numpy.ones(shape, "f")).sum(axis=0)
    assert (total.get() == shape[0]).all()
    assert [(1 << a, 1 << b) for a, b in used] == [(lanes, per_thread)]


@pytest.mark.parametrize("file", sorted(STORED.glob("reports/*.json")), ids=lambda file: file.stem)
def test_a_saved_report_replays_to_what_it_records(monkeypatch, capsys, file):
    monkeypatch.setattr(probe, "probe", None)
    recorded = json.loads(file.read_text())
    assert main(["doctor", "--from", str(file), "--json"]) == (0 if recorded["healthy"] else 1)
    replayed = json.loads(capsys.readouterr().out)
    assert replayed.keys() >= recorded.keys()
    assert len(replayed["problems"]) == len(recorded["problems"])
    for key in ("variant", "extra"):
        assert replayed["decision"][key] == recorded["decision"][key]
