"""The kernels for the methods of ufuncs."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.generic import FAMILY_KERNELS, family_recipe
from gpuarray._kernels.reductions import ACCUMULATORS, Reduction
from gpuarray._kernels.signature import Recipe

__all__ = ["CONVERTING", "kernels"]

CONVERTING = ("segments_fold_i64",)
"""The kernels for segments that cast as they go. The code for it would double each of the rest."""


class _FamilyMap(Dedicated):
    """A generic map, launched to fold in order. Its long source is written only for the build."""

    @property
    def recipe(self) -> Recipe:
        return family_recipe(self.name.removeprefix("map_"))


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    for module, name, geometry, _ in FAMILY_KERNELS.values():
        yield _FamilyMap(name, module, "ufunc_methods/in_order.cuh", "MapOrFold", geometry.threads)
    for reducer in ("Fold", "Product"):
        for ctype in (BY_CODE[code].ctype for code in ACCUMULATORS[reducer]):
            name = f"segments_{reducer.lower()}_{ctype}"
            yield Dedicated(
                name,
                "ufunc_methods_segments",
                "ufunc_methods/reduce_segments.cuh",
                f"ReduceSegments<{reducer}<{ctype}, any_mode>, {int(name in CONVERTING)}>",
                more_headers=(Reduction(reducer, 0).header,),
            )
    for ctype in ("i64", "u64", "f32", "f64"):
        yield Dedicated(
            f"atomic_update_{ctype}",
            "ufunc_methods_at",
            "ufunc_methods/atomic_update.cuh",
            f"AtomicUpdate<{ctype}>",
        )
