"""A first use and the self-test, as a script that answers with the fields of `Trial`.

The self-test runs if there is an argument: a folder to compile into, or an empty string.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from collections.abc import Callable

import numpy

from gpuarray import _settings
from gpuarray._backends import math_libraries, toolkit_wheel
from gpuarray._backends.interface import BackendUnavailable
from gpuarray._backends.selection import Selection
from gpuarray._doctor.codec import encode
from gpuarray._doctor.records import Loaded, Step
from gpuarray._machine import probe
from gpuarray._machine.problems import Problem
from gpuarray._machine.wording import describe_compiler
from gpuarray._matrix import WHEELS
from gpuarray._providers.vendor.inventory import every_library
from gpuarray._routines.conversion import asarray
from gpuarray._runtime import backend

__all__: list[str] = []

_SIZE = 100_003


class _Skipped(Exception):
    """A step does not apply. Its argument says why."""


def _answer(**fields: object) -> None:
    print("\n" + json.dumps(encode(fields)), flush=True)


def _start() -> str:
    failures = {}
    for wheel in probe.survey().wheels:
        try:
            toolkit_wheel.check(WHEELS[wheel])
        except BackendUnavailable as failure:
            failures[wheel] = failure.problem
    _answer(failures=failures)
    try:
        _settings.check()
        selection = Selection(_settings.backend())
        name = selection.load().name
    except (ValueError, BackendUnavailable) as error:
        refusal = error.problem if isinstance(error, BackendUnavailable) else _bad_setting(error)
        _answer(refusal=refusal)
        raise _Skipped("a setting prevents it") from error
    _answer(failures=failures | selection.failures)
    # Named, the back end starts with no warning and no second probe.
    os.environ["GPUARRAY_BACKEND"] = name
    _answer(backend=backend.active().name)
    return f"{name}, on {backend.properties(0).name}"


def _bad_setting(error: ValueError) -> Problem:
    return Problem(f"{error}.", command=f"unset {str(error).partition('=')[0]}")


def _load_libraries() -> str:
    active = backend.active()
    attempts = []
    for path, found in active.compiler_attempts():
        if not isinstance(found, Exception):
            attempts.append(Loaded(found.name, found.path))
            break
        if os.path.isabs(path):
            attempts.append(Loaded(describe_compiler(WHEELS[active.name]), path, str(found)))
    _answer(libraries=list(dict.fromkeys(attempts)))
    return ""


def _load_providers() -> str:
    if not (toolkit := backend.active().toolkit):
        specs = {name: importlib.util.find_spec(name.lower()) for name in ("NumPy", "SciPy")}
        places = {name: spec.origin for name, spec in specs.items() if spec and spec.origin}
        _answer(providers=[Loaded(name, os.path.dirname(path)) for name, path in places.items()])
        return ""
    loaded, missing = [], []
    for library in every_library():
        opened = math_libraries.attempt(toolkit, library.kind)
        if isinstance(opened, Problem):
            missing.append(opened)
        else:
            name = math_libraries.title(toolkit, library.kind)
            loaded.append(Loaded(name, opened.path, lacks=library.absent_routines()))
    _answer(providers=loaded, missing=missing)
    return ""


def _run_precompiled() -> str:
    host = (numpy.arange(_SIZE) % 7).astype(numpy.float32)
    values = asarray(host)
    squares = values * values
    # These are small integers, whose sum is exact in any order.
    if not (squares.get() == host * host).all() or float(squares.sum()) != (host * host).sum():
        raise ArithmeticError("the results differ from NumPy's")
    return f"a product and a sum of {_SIZE:,} values agree with NumPy"


def _run_compiled() -> str:
    if _settings.jit() == "off":
        raise _Skipped("GPUARRAY_JIT=off")
    if backend.active().compiler() is None:
        raise _Skipped("there is no compiler")
    if not (cache := sys.argv[1]):
        raise _Skipped("there is no temporary folder")
    os.environ.update(GPUARRAY_JIT="blocking", GPUARRAY_CACHE_DIR=cache, GPUARRAY_CACHE_SIZE="")
    host = numpy.arange(_SIZE).astype(numpy.int16)
    values = asarray(host)
    if not ((values ^ (values >> 3)).get() == host ^ (host >> 3)).all():
        raise ArithmeticError("the results differ from NumPy's")
    # Whether or not the temporary folder can hold a cache, the attempt leaves a folder in it.
    if not os.listdir(cache):
        raise RuntimeError("nothing was compiled")
    return "it agrees with NumPy"


def _main() -> None:
    plan: dict[str, Callable[[], str]] = {
        "start the back end": _start,
        "load the libraries": _load_libraries,
        "load BLAS, solver and FFT": _load_providers,
    }
    if sys.argv[1:]:
        plan |= {"run precompiled kernels": _run_precompiled, "compile and run one": _run_compiled}
    steps = []
    for name, action in plan.items():
        _answer(running=name)
        try:
            steps.append(Step(name, "passed", action()))
        except _Skipped as reason:
            steps.append(Step(name, "skipped", str(reason)))
        except Exception as error:
            steps.append(Step(name, "failed", f"{type(error).__name__}: {error}"))
        _answer(steps=steps)
        if steps[-1].outcome != "passed":
            break
    _answer(done=True)


if __name__ == "__main__":
    _main()
