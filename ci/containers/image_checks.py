"""What must be true of a built image. Each function yields a sentence for each fault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

__all__ = ["doctor_faults", "label_faults", "user_faults"]


def label_faults(labels: Mapping[str, str], expected: Mapping[str, str]) -> Iterator[str]:
    """Compare an image's labels with the OCI ones expected, given by the ends of their names."""
    for name, value in expected.items():
        if (found := labels.get(f"org.opencontainers.image.{name}")) != value:
            yield f"Its label {name} is {found!r}, not {value!r}."


def user_faults(identifier: str) -> Iterator[str]:
    """Judge what `id -u` prints inside."""
    if not identifier.isdecimal() or int(identifier) == 0:
        yield f"It must run as an ordinary user, and runs as {identifier!r}."


def doctor_faults(
    report: Mapping[str, Any], variant: str, version: str, backend: str, gpu_withheld: bool
) -> Iterator[str]:
    """Judge `gpuarray doctor --json`.

    `gpu_withheld` says that this machine has a GPU which the container does not get. The doctor
    still sees that on the PCI bus and rightly calls it a problem, but it is not the image's.
    """
    facts, trial = report["facts"], report["trial"]
    wanted = {"core": version} | ({} if variant == "cpu" else {variant: version})
    if (installed := {"core": report["version"], **facts["wheels"]}) != wanted:
        yield f"It holds the wheels {installed}, not {wanted}."
    if variant.startswith("cuda"):
        soname = f"libnvrtc.so.{variant.removeprefix('cuda').removesuffix('x')}"
        if not any(library["soname"].startswith(soname) for library in facts["libraries"]):
            yield f"It has no {soname}."
    if trial["backend"] != backend:
        yield f"It uses the back end {trial['backend']!r}, not {backend!r}."
    yield from (failure["cause"] for failure in trial["failures"].values())
    for step in trial["steps"]:
        if step["outcome"] not in ("passed", "skipped"):
            yield f"The step {step['name']!r} {step['outcome']}: {step['detail']}"
    if not gpu_withheld:
        yield from (problem["cause"] for problem in report["problems"])
