"""Calls the code of a user's RawKernel or ReductionKernel for each window or line, as CuPy does."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING

from gpuarray._core.kernel_types import type_id
from gpuarray._user_kernels.declarations import CTYPES
from gpuarray._user_kernels.elementwise import ElementwiseKernel
from gpuarray._user_kernels.raw_kernel import RawKernel

if TYPE_CHECKING:
    from gpuarray._user_kernels.reduction import ReductionKernel
    from gpuarray.scipy.ndimage._steps import DType

__all__ = ["line_kernel", "window_kernel"]

# The pieces of a ReductionKernel, run in sequence over one window.
_REDUCTION = """
{types}
{kernel.preamble}
struct _filter_extent {{ long long n; __device__ long long size() const {{ return n; }} }};
__device__ void _filter_reduce(const double* _raw_{x.name}, int _size, double* _result) {{
  typedef {kernel.reduce_type} _type_reduce;
  const _filter_extent _in_ind = {{_size}}, _out_ind = {{1}};
  const int _i = 0;
  _type_reduce a = _type_reduce({kernel.identity});
  for (int _j = 0, _J = 0; _j < _size; _J = ++_j) {{
    const {x.ctype} {x.name} = _raw_{x.name}[_j];
    const _type_reduce b = static_cast<_type_reduce>({kernel.map_expr});
    a = ({kernel.reduce_expr});
  }}
  {y.ctype} {y.name};
  {kernel.post_map_expr};
  *_result = {y.name};
}}
"""


def _as_device_function(kernel: RawKernel) -> str:
    if kernel.code is None:
        raise TypeError(f"the source of {kernel.name} is needed, but it was loaded from a binary")
    return re.sub(r"\b__global__\b", "__device__", kernel.code)


def _reduction(kernel: ReductionKernel, read: DType, written: DType) -> str:
    if len(kernel.in_params) != 1 or len(kernel.out_params) != 1 or kernel.in_params[0].raw:
        raise TypeError(f"{kernel.name} must have one input, which is not raw, and one output")
    x, y = *kernel.in_params, *kernel.out_params
    open_types = {p.ctype: dtype for p, dtype in ((y, written), (x, read)) if p.dtype is None}
    types = "".join(f"typedef {CTYPES[type_id(t)]} {name};" for name, t in open_types.items())
    return _REDUCTION.format(types=types, kernel=kernel, x=x, y=y)


@functools.lru_cache(maxsize=64)
def window_kernel(
    kernel: RawKernel | ReductionKernel, count: int, read: DType, written: DType
) -> ElementwiseKernel:
    """Takes the padded array, the offsets of `count` taps and those of the windows' corners."""
    if isinstance(kernel, RawKernel):
        name, code = kernel.name, _as_device_function(kernel)
    else:
        name, code = "_filter_reduce", _reduction(kernel, read, written)
    return ElementwiseKernel(
        "raw float64 _all, raw int64 _taps, int64 _corner",
        "float64 _y",
        f"double _x[{count}], _z; for (int _k = 0; _k < {count}; ++_k) "
        f"_x[_k] = _all[_corner + _taps[_k]]; {name}(_x, {count}, &_z); _y = _z",
        "generic_filter",
        preamble=code,
        options=kernel.options,
    )


@functools.lru_cache(maxsize=64)
def line_kernel(kernel: RawKernel) -> ElementwiseKernel:
    """Takes the padded lines, their length, that of the results' lines, and the results."""
    return ElementwiseKernel(
        "raw _non_const float64 _x, int64 _n, int64 _m",
        "raw float64 _y",
        f"{kernel.name}(_x.data() + i * _n, _n, _y.data() + i * _m, _m)",
        "generic_filter1d",
        preamble=_as_device_function(kernel),
        options=kernel.options,
    )
