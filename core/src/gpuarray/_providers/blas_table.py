"""The routines of the `blas` provider. cuBLAS and the host's BLAS take the same arguments."""

from __future__ import annotations

from typing import NamedTuple

__all__ = ["ROUTINES", "Entry"]


class Entry(NamedTuple):
    """A routine's names and parameters, in the notation of `vendor.library.Library.declare`."""

    names: str
    kinds: str
    writes_scalars: bool = False


def _hermitian(stem: str, real: str = "sy", conjugated: str = "he") -> str:
    return f"{{S{real},D{real},C{conjugated},Z{conjugated}}}{stem}"


_AX_TO_Y = "scalar in int in int scalar out int"
_RANK_ONE = "int int scalar in int in int out int"
_RANK_TWO = "fill int scalar in int in int out"
_TRIANGLE = "fill operation diagonal"

ROUTINES = {
    "asum": Entry("{S,D,Sc,Dz}asum_v2", "int in int out:real", True),
    "nrm2": Entry("{S,D,Sc,Dz}nrm2_v2", "int in int out:real", True),
    "iamax": Entry("I{s,d,c,z}amax_v2", "int in int out:int", True),
    "iamin": Entry("I{s,d,c,z}amin_v2", "int in int out:int", True),
    "axpy": Entry("?axpy_v2", "int scalar in int out int"),
    "scal": Entry("?scal_v2", "int scalar out int"),
    "swap": Entry("?swap_v2", "int out int out int"),
    "rot": Entry("?rot_v2", "int out int out int scalar:real scalar"),
    "rotm": Entry("{S,D,,}rotm_v2", "int out int out int scalar"),
    "rotg": Entry("?rotg_v2", "out out out:real out", True),
    "rotmg": Entry("{S,D,,}rotmg_v2", "out out out in out", True),
    "gemv": Entry("?gemv_v2", f"operation int int {_AX_TO_Y}"),
    "gbmv": Entry("?gbmv_v2", f"operation int int int int {_AX_TO_Y}"),
    "symv": Entry("?symv_v2", f"fill int {_AX_TO_Y}"),
    "hemv": Entry(_hermitian("mv_v2"), f"fill int {_AX_TO_Y}"),
    "hbmv": Entry(_hermitian("bmv_v2", "s", "h"), f"fill int int {_AX_TO_Y}"),
    "hpmv": Entry(_hermitian("pmv_v2", "s", "h"), "fill int scalar in in int scalar out int"),
    "geru": Entry("{Sger,Dger,Cgeru,Zgeru}_v2", _RANK_ONE),
    "gerc": Entry("{Sger,Dger,Cgerc,Zgerc}_v2", _RANK_ONE),
    "syr": Entry("?syr_v2", "fill int scalar in int out int"),
    "her": Entry(_hermitian("r_v2"), "fill int scalar:real in int out int"),
    "hpr": Entry(_hermitian("pr_v2", "s", "h"), "fill int scalar:real in int out"),
    "syr2": Entry("?syr2_v2", f"{_RANK_TWO} int"),
    "her2": Entry(_hermitian("r2_v2"), f"{_RANK_TWO} int"),
    "hpr2": Entry(_hermitian("pr2_v2", "s", "h"), _RANK_TWO),
    **{
        name + action: Entry(f"?{name}{action}_v2", f"{_TRIANGLE} {matrix} out int")
        for name, matrix in (("tr", "int in int"), ("tb", "int int in int"), ("tp", "int in"))
        for action in ("mv", "sv")
    },
    "gemm": Entry("?gemm_v2", f"operation operation int int int {_AX_TO_Y}"),
    "symm": Entry("?symm_v2", f"side fill int int {_AX_TO_Y}"),
    "hemm": Entry(_hermitian("mm_v2"), f"side fill int int {_AX_TO_Y}"),
    "syrk": Entry("?syrk_v2", "fill operation int int scalar in int scalar out int"),
    "herk": Entry(
        _hermitian("rk_v2"), "fill operation int int scalar:real in int scalar:real out int"
    ),
    "syr2k": Entry("?syr2k_v2", f"fill operation int int {_AX_TO_Y}"),
    "her2k": Entry(
        _hermitian("r2k_v2"), "fill operation int int scalar in int in int scalar:real out int"
    ),
    # The last matrix is the one before it: cuBLAS can also work out of place.
    "trmm": Entry("?trmm_v2", f"side {_TRIANGLE} int int scalar in int in int out int"),
    "trsm": Entry("?trsm_v2", f"side {_TRIANGLE} int int scalar in int out int"),
    "geam": Entry("?geam", "operation operation int int scalar in int scalar in int out int"),
}
