"""When tier 1 compiles, and what it keeps on disk."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import gpuarray as xp
from gpuarray._backends.interface import CompileError
from gpuarray._core.kernel import kernels_in_use
from gpuarray._kernels import background, tiers
from gpuarray._runtime import backend
from support.tiers import jit_mode, needs_compiler


class Spy:
    """Stands in for the compiler: records each compile, and can hold it up or fail it."""

    def __init__(self, compiler):
        self.compiler, self.identity = compiler, compiler.identity
        self.sources, self.error = [], None
        self.allowed = threading.Event()
        self.allowed.set()

    def compile(self, source, target):
        assert self.allowed.wait(60)
        self.sources.append(source)
        if self.error:
            raise self.error
        return self.compiler.compile(source, target)


@pytest.fixture
def spy(monkeypatch, tmp_path):
    needs_compiler()
    spy = Spy(backend.active().compiler())
    monkeypatch.setattr(type(backend.active()), "compiler", lambda self: spy)
    monkeypatch.setattr(tiers, "_broken", False)
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path / "cache"))
    return spy


def add_shorts(length=100, scalar=3):
    """Check a call that no precompiled kernel is specialised for. True if it is still generic."""
    host = np.arange(length, dtype="i2")
    np.testing.assert_array_equal((xp.asarray(host) + scalar).get(), host + scalar)
    (generic,) = kernels_in_use().values()
    return generic


def cache_files(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*.gpuarray") if path.stem != "tally"]


def test_a_signature_is_compiled_once_it_repeats_and_nobody_waits(spy):
    with jit_mode("background"):
        assert add_shorts()
        background.wait_until_idle()
        assert spy.sources == []
        spy.allowed.clear()
        assert add_shorts() and add_shorts()
        spy.allowed.set()
        background.wait_until_idle()
        assert not add_shorts()
    assert len(spy.sources) == 1


def test_sizes_and_scalars_share_one_kernel(spy):
    with jit_mode("blocking"):
        assert not any([add_shorts(1000, 1), add_shorts(77, -5), add_shorts(8, 0)])
    assert len(spy.sources) == 1


def test_off_never_compiles(spy):
    with jit_mode("off"):
        assert all([add_shorts(), add_shorts(), add_shorts()])
    assert spy.sources == []


@pytest.mark.parametrize("mode", ["background", "blocking"])
def test_tier_0_serves_when_there_is_no_compiler(monkeypatch, mode):
    monkeypatch.setattr(type(backend.active()), "compiler", lambda self: None)
    with jit_mode(mode):
        assert add_shorts() and add_shorts()
        background.wait_until_idle()
        assert add_shorts()


def test_the_disk_cache_spares_the_second_compile(spy, tmp_path):
    for _ in range(2):
        with jit_mode("blocking"):
            assert not add_shorts()
    assert len(spy.sources) == len(cache_files(tmp_path)) == 1


def test_another_compiler_does_not_use_the_cached_kernel(spy):
    for spy.identity in ("one", "another"):
        with jit_mode("blocking"):
            assert not add_shorts()
    assert len(spy.sources) == 2


def test_a_failed_background_compile_warns_once_and_stays_on_tier_0(spy):
    spy.error = CompileError("the disk is full")
    with pytest.warns(RuntimeWarning, match="the disk is full") as caught:
        for _ in range(2):
            with jit_mode("background"):
                assert add_shorts() and add_shorts()
                background.wait_until_idle()
                assert add_shorts()
    assert len(caught) == 1


def test_a_failed_blocking_compile_raises(spy):
    spy.error = CompileError("the disk is full")
    with jit_mode("blocking"), pytest.raises(CompileError, match="the disk is full"):
        add_shorts()


def test_a_program_that_only_adds_float32_arrays_loads_only_their_module(monkeypatch):
    monkeypatch.delenv("GPUARRAY_JIT", raising=False)
    script = """if True:
        import numpy, gpuarray
        from gpuarray._runtime import backend

        active = backend.active()
        path_of = active.module_path
        active.module_path = lambda module: print(module) or path_of(module)
        a = gpuarray.asarray(numpy.ones((64, 64), "f4"))
        assert ((a + a + a[0] + a.T + 1).get() == 5).all()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["arithmetic_f32"], "")


def test_a_program_that_ends_during_a_compile_exits_quietly(tmp_path):
    program = "import gpuarray as xp; a = xp.ones(9, 'i2'); [(a + a, a - a, a * a) for _ in 'ab']"
    settings = {"GPUARRAY_JIT": "background", "GPUARRAY_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | settings, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
