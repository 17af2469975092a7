"""Joining, splitting, repeating and rearranging arrays."""

from gpuarray._routines.manipulation.applying import apply_along_axis, apply_over_axes
from gpuarray._routines.manipulation.bits import packbits, unpackbits
from gpuarray._routines.manipulation.blocks import block
from gpuarray._routines.manipulation.broadcasting import broadcast
from gpuarray._routines.manipulation.editing import delete, insert, trim_zeros
from gpuarray._routines.manipulation.index_tricks import c_, index_exp, mgrid, ogrid, r_, s_
from gpuarray._routines.manipulation.joining import (
    append,
    column_stack,
    concat,
    concatenate,
    dstack,
    hstack,
    stack,
    vstack,
)
from gpuarray._routines.manipulation.padding import pad
from gpuarray._routines.manipulation.repeating import repeat, resize, tile
from gpuarray._routines.manipulation.rolling import roll
from gpuarray._routines.manipulation.splitting import (
    array_split,
    dsplit,
    hsplit,
    split,
    unstack,
    vsplit,
)
from gpuarray._routines.manipulation.triangles import (
    mask_indices,
    tril,
    tril_indices,
    tril_indices_from,
    triu,
    triu_indices,
    triu_indices_from,
    vander,
)

__all__ = [
    "append",
    "apply_along_axis",
    "apply_over_axes",
    "array_split",
    "block",
    "broadcast",
    "c_",
    "column_stack",
    "concat",
    "concatenate",
    "delete",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "index_exp",
    "insert",
    "mask_indices",
    "mgrid",
    "ogrid",
    "packbits",
    "pad",
    "r_",
    "repeat",
    "resize",
    "roll",
    "s_",
    "split",
    "stack",
    "tile",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "trim_zeros",
    "triu",
    "triu_indices",
    "triu_indices_from",
    "unpackbits",
    "unstack",
    "vander",
    "vsplit",
    "vstack",
]
