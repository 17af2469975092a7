"""Tier 0: the modules that ship in a wheel. The build reads this too."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from gpuarray._kernels.codegen import module_source, specialised
from gpuarray._kernels.dedicated import dedicated_kernels
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.generic import generic_kernels
from gpuarray._kernels.operations import OPERATIONS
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
# Other loops that programs often run on whole arrays: operand types, the loop's, operations.
_COMMON_MAPS = (
    ("fdd", "ddd", "add subtract multiply divide"),
    ("dfd", "ddd", "add subtract multiply divide"),
    ("lll", "lll", "add subtract multiply"),
    ("iii", "iii", "add subtract multiply"),
    ("???", "???", "bitwise_and bitwise_or"),
    ("??", "??", "invert"),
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
    for stored, computed, names in _COMMON_MAPS:
        yield from ((Signature("map_packed", n, stored, computed), "common") for n in names.split())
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


def _other_float_maps() -> Iterator[tuple[Signature, str]]:
    """Every function of float32 or float64 arrays, so that none is slow without a compiler."""
    for name, operation in OPERATIONS.items():
        for inputs, outputs in operation.loops:
            if inputs[0] in "fd" and inputs[-1 - operation.constants] == inputs[0]:
                types = inputs + outputs
                yield (
                    Signature("map_packed", name, types, types),
                    f"functions_{BY_CODE[types[0]].ctype}",
                )


@cache
def hot_kernels() -> dict[Signature, str]:
    """The specialised kernels that are precompiled, and the module of each."""
    return dict(_other_float_maps()) | dict(_hot())


def module_sources() -> dict[str, str]:
    """The source of every precompiled module, by name."""
    modules: defaultdict[str, list[Recipe]] = defaultdict(list)
    for module, recipe in generic_kernels():
        modules[module].append(recipe)
    for signature, module in hot_kernels().items():
        modules[module].append(specialised(signature))
    for kernel in dedicated_kernels().values():
        modules[kernel.module].append(kernel.recipe)
    return {module: module_source(recipes) for module, recipes in modules.items()}
