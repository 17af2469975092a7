"""Searches for one reduction's fastest division."""

from __future__ import annotations

import importlib
import math
import numbers
import statistics
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from gpuarray._backends.interface import LibraryUnavailable
from gpuarray._core.tuning import Tunable
from gpuarray.optimizing._progress import Progress
from gpuarray.optimizing._records import Division

__all__ = ["Config", "best_division", "read_config"]

_CLEARLY_FASTER = 0.95  # of the default's time
_MEASUREMENTS = 5
_MOST_REPEATS = 1000


class Config(NamedTuple):
    """The keywords of `optimize`. Times are in seconds."""

    max_trials: int = 100
    timeout: float = 1
    expected_total_time_per_trial: float = 100e-6
    max_total_time_per_trial: float = 0.1
    progress: bool = True


def read_config(given: dict[str, Any]) -> Config:
    """Checks the keywords' names and values."""
    for name, value in given.items():
        if name not in Config._fields:
            raise TypeError(
                f"optimize() got an unexpected keyword argument {name!r}. It takes key, path, "
                f"readonly, {', '.join(Config._fields)}."
            )
        if name == "progress":
            continue
        kind = numbers.Integral if name == "max_trials" else numbers.Real
        if not isinstance(value, kind):
            noun = "an integer" if name == "max_trials" else "a number of seconds"
            raise TypeError(f"{name} must be {noun}, not {value!r}")
        if not float(value) > 0:
            raise ValueError(f"{name} must be positive, not {value!r}")
    return Config(**given)


def _new_study() -> Any:
    try:
        optuna = importlib.import_module("optuna")
    except ImportError as error:
        from gpuarray._machine.installer import find_installer

        raise LibraryUnavailable(
            f"Tuning needs Optuna, which cannot be imported ({error}). Install it with:\n"
            f"    {find_installer().install_extra('optuna')}"
        ) from None
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    finally:
        optuna.logging.set_verbosity(verbosity)


def _measure(work: Tunable, division: Division, config: Config, hopeless: float) -> float:
    """The seconds of one run: the least of a few measurements, since noise only adds."""
    end = time.perf_counter() + config.max_total_time_per_trial
    least = max(work.time(*division, 1), 1e-7)
    span = min(config.expected_total_time_per_trial, config.max_total_time_per_trial)
    repeats = math.ceil(min(span / least, _MOST_REPEATS))
    for count in range(_MEASUREMENTS):
        if time.perf_counter() > end or (count > 0 and least > hopeless):
            break
        least = min(least, work.time(*division, repeats) / repeats)
    return least


def best_division(work: Tunable, choices: Sequence[Division], config: Config) -> Division:
    """The default is the first trial, and stays unless the winner beats it again in a rematch."""
    study = _new_study()
    names = ("lanes", "each")
    ranges = [(min(values), max(values)) for values in zip(*choices, strict=True)]
    study.enqueue_trial(dict(zip(names, work.default, strict=True)))
    times: dict[Division, float] = {}
    end = time.perf_counter() + config.timeout
    with Progress(work.label, config.progress) as progress:
        for _ in range(config.max_trials):
            trial = study.ask()
            lanes, each = (trial.suggest_int(n, *r) for n, r in zip(names, ranges, strict=True))
            if (lanes, each) in choices and (lanes, each) not in times:
                hopeless = 2 * min(times.values(), default=math.inf)
                times[lanes, each] = _measure(work, (lanes, each), config, hopeless)
                progress.update(len(times), times[work.default], min(times.values()))
            study.tell(trial, times.get((lanes, each), math.inf))
            if len(times) == len(choices) or time.perf_counter() > end:
                break
        best = min(times, key=times.__getitem__)
        before, after = times[work.default], times[best]
        if after < _CLEARLY_FASTER * before:
            pair = (work.default, best)
            rounds = [[_measure(work, one, config, math.inf) for one in pair] for _ in range(3)]
            before, after = map(statistics.median, zip(*rounds, strict=True))
        wins = after < _CLEARLY_FASTER * before
        progress.finish(len(times), before, after if wins else None)
    return best if wins else work.default
