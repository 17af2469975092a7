"""Tier 0: the modules that ship in a wheel. The build reads this too."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from gpuarray._kernels.codegen import module_source, specialised
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.generic import generic_kernels
from gpuarray._kernels.reductions import REDUCTIONS, result_code
from gpuarray._kernels.signature import COPY, Recipe, Signature

__all__ = ["hot_kernels", "module_sources"]

_PACKED = ("map_packed",)
_FLAT = (*_PACKED, "map_strided")
_ANY_LAYOUT = (*_FLAT, "map_tiled")

# The hottest float loops: module, skeletons, operand types with T for the float, operations.
_FLOAT_MAPS = (
    ("arithmetic", _ANY_LAYOUT, "TTT", "add subtract multiply divide"),
    ("arithmetic", _FLAT, "TT", "negative absolute square sqrt reciprocal"),
    ("comparison", _FLAT, "TT?", "less less_equal greater greater_equal equal not_equal"),
    ("comparison", _FLAT, "TTT", "maximum minimum"),
    ("comparison", _FLAT, "?TTT", "where"),
    ("comparison", _PACKED, "TTTT", "clip"),
    ("elementary", _PACKED, "TT", "exp log sin cos tanh"),
    ("elementary", _PACKED, "TTT", "power"),
)
_FLOAT_FOLDS = (
    ("reduce", ("reduce_rows", "reduce_columns"), "sum nansum mean var min max argmin argmax"),
    ("reduce", ("reduce_short",), "sum"),
    ("scan", ("scan_rows", "scan_columns"), "sum"),
)
# A copy that keeps the type only moves bytes, so one type stands for each size.
_COPIES = ("BB", "HH", "II", "LL", "DD")
_CASTS = ("fd", "df", "ld", "lf", "?f", "?d")


def _hot() -> Iterator[tuple[Signature, str]]:
    for types in _COPIES:
        yield from ((Signature(s, COPY, types, types), "copy") for s in _ANY_LAYOUT)
    for types in _CASTS:
        yield Signature("map_packed", COPY, types, types[1] * 2), "copy"
    for code in "fd":
        suffix = BY_CODE[code].ctype
        for module, skeletons, pattern, names in _FLOAT_MAPS:
            types = pattern.replace("T", code)
            for name in names.split():
                for skeleton in skeletons:
                    yield Signature(skeleton, name, types, types), f"{module}_{suffix}"
        for module, skeletons, names in _FLOAT_FOLDS:
            for name in names.split():
                types = code + result_code(REDUCTIONS[name].reducer, code)
                for skeleton in skeletons:
                    yield Signature(skeleton, name, types, types), f"{module}_{suffix}"


@cache
def hot_kernels() -> dict[Signature, str]:
    """The specialised kernels that are precompiled, and the module of each."""
    return dict(_hot())


def module_sources() -> dict[str, str]:
    """The source of every precompiled module, by name."""
    modules: defaultdict[str, list[Recipe]] = defaultdict(list)
    for module, recipe in generic_kernels():
        modules[module].append(recipe)
    for signature, module in hot_kernels().items():
        modules[module].append(specialised(signature))
    return {module: module_source(recipes) for module, recipes in modules.items()}
