"""Choose the back end at first use."""

from __future__ import annotations

import importlib.util
import sys
import warnings

from gpuarray import _settings
from gpuarray._backends.interface import Backend, BackendUnavailable
from gpuarray._matrix import TOOLKITS
from gpuarray._version import __version__

__all__ = ["select"]


def select() -> Backend:
    """Load the back end that `GPUARRAY_BACKEND` names, or else the best one that works.

    A named back end that cannot run raises `BackendUnavailable`. With none named, the CPU is the
    last resort, and comes with a warning if the machine has a GPU.
    """
    wanted = _settings.backend()
    if wanted == "cpu":
        return _load_cpu()

    failures = []
    for wheel in _installed_wheels():
        if wanted in (None, "cuda", wheel):
            try:
                return _load_wheel(wheel)
            except BackendUnavailable as failure:
                failures.append(failure)

    if wanted is not None:
        problem = failures[0] if failures else _missing_wheel(wanted)
        cause = f"GPUARRAY_BACKEND={wanted} cannot be used. {problem.cause}"
        raise BackendUnavailable(cause, problem.fix, problem.no_gpu)
    if unused := _unused_gpu(failures):
        advice = " ".join(filter(None, [unused.cause, unused.fix]))
        warnings.warn(
            f"gpuarray cannot use the GPU, and runs on the CPU. {advice} "
            "Set GPUARRAY_BACKEND=cpu to use the CPU without this warning.",
            RuntimeWarning,
            stacklevel=2,
        )
    return _load_cpu()


def _installed_wheels() -> list[str]:
    """Newest toolkit first."""
    return [t.name for t in reversed(TOOLKITS) if importlib.util.find_spec(f"gpuarray_{t.name}")]


def _load_cpu() -> Backend:
    from gpuarray._backends import cpu

    return cpu.load()


def _load_wheel(wheel: str) -> Backend:
    from gpuarray._backends import cuda

    return cuda.load(wheel)


def _install_advice(wheel: str) -> str:
    return f"Run `{sys.executable} -m pip install gpuarray-{wheel}=={__version__}`."


def _missing_wheel(wanted: str) -> BackendUnavailable:
    wheel = TOOLKITS[-1].name if wanted == "cuda" else wanted
    return BackendUnavailable(f"gpuarray-{wheel} is not installed.", _install_advice(wheel))


def _unused_gpu(failures: list[BackendUnavailable]) -> BackendUnavailable | None:
    """Why the machine's GPU goes unused, or None if there is no GPU."""
    from gpuarray._backends import probe

    if not probe.may_have_gpu():
        return None

    from gpuarray._backends.decision import decide

    facts = probe.probe(visible_only=True)
    # A toolkit alone justifies a wheel at install time, but makes no GPU now.
    decision = decide(facts._replace(nvrtcs=()))
    if decision.gpu_unusable:
        fix = f"To mend that, {decision.fix}." if decision.fix else ""
        return BackendUnavailable(f"{decision.reason[0].upper()}{decision.reason[1:]}.", fix)
    if decision.variant == "cpu":
        return None
    if decision.variant in _installed_wheels():
        return failures[0]
    return _missing_wheel(decision.variant)
