"""The tables of what is supported, in docs/install.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ci.generators.text import NOTICE, replace_once
from ci.matrix import Cuda, Entry, Matrix

__all__ = ["files"]

_END = "<!-- End of what is generated. -->"


def files(matrix: Matrix) -> dict[str, Callable[[str], str]]:
    """An edit to the part of the page that is between its two marks."""
    pythons, numpys = matrix.pythons, list(matrix.numpys)
    platforms = [f"{p.machine} ({p.manylinux})" for p in matrix.platforms.values()]
    lines = [
        f"<!-- {NOTICE} -->",
        "",
        f"Python {pythons[0]} to {pythons[-1]} and NumPy {numpys[0]} to {numpys[-1]}, on Linux for",
        f"{' and '.join(platforms)}.",
        "",
        "| wheel | toolkit | driver | machine code | for Jetson | PTX | processors | run on |",
        "|---|---|---|---|---|---|---|---|",
        *(f"| {' | '.join(_row(matrix, toolkit))} |" for toolkit in matrix.toolkits.values()),
        "",
        _END,
    ]
    block = "\n".join(lines)
    return {"docs/install.md": lambda text: replace_once(text, f"<!-- Generated.*?{_END}", block)}


def _row(matrix: Matrix, toolkit: Entry) -> list[str]:
    if isinstance(toolkit, Cuda):
        tegra = matrix.nvidia.tegra
        middle = [
            f"CUDA {toolkit.oldest} and later {toolkit.cuda}.x",
            f"{toolkit.minimum_driver}",
            _capabilities(a for a in toolkit.architectures if a not in tegra),
            _capabilities(a for a in toolkit.architectures if a in tegra),
            _capabilities([toolkit.ptx]),
        ]
    else:
        middle = [f"ROCm {' and '.join(map(str, toolkit.hip))}", "", ", ".join(toolkit.gfx), "", ""]
    machines = ", ".join(matrix.platforms[name].machine for name in toolkit.platforms)
    hardware = ", ".join(toolkit.hardware) or "compiled, not run on hardware"
    return [f"`gpuarray-{toolkit.name}`", *middle, machines, hardware]


def _capabilities(numbers: Iterable[int]) -> str:
    return ", ".join(str(number / 10) for number in numbers)
