"""The operations of gpuarray.nn beside PyTorch's, timed as in ops.py.

python nn.py torch gpuarray [--json FILE]

PyTorch has no one call for the quantisation, so there it is the shortest eager formula.
"""

import importlib
from functools import partial
from typing import Any

from harness import Cases, Put, main

SHAPES = {
    "float32": [(32, 768), (1 << 19, 64), (32768, 1024), (8192, 4096), (1024, 50257)],
    "float16": [(65536, 768), (4096, 16384), (1024, 50257)],
    "bfloat16": [(1 << 19, 128), (16384, 4096), (512, 131072)],
}


def torch_quantize(x: Any) -> Any:
    scales = x.abs().amax(-1, keepdim=True).float() / 127
    return (x / scales).round().char()


def cases(name: str, xp: Any, put: Put) -> Cases:
    values = xp.sin(xp.arange(1 << 26, device="cuda" if name == "torch" else None) * 1.0) * 4
    table: Cases = {}
    for dtype, shapes in SHAPES.items():
        if name == "torch":
            flat = values.to(getattr(xp, dtype))
        else:
            importlib.import_module("ml_dtypes")  # which teaches NumPy the name bfloat16
            flat = values.astype(dtype)
        for rows, n in shapes:
            x, w, b = flat[: rows * n].reshape(rows, n), flat[:n] + 1, flat[:n] - 1
            if name == "torch":
                calls = {
                    "softmax": partial(xp.softmax, x, -1),
                    "log_softmax": partial(xp.log_softmax, x, -1),
                    "layer_norm": partial(xp.nn.functional.layer_norm, x, (n,), w, b),
                    "rms_norm": partial(xp.nn.functional.rms_norm, x, (n,), w, 1e-6),
                    "quantize": partial(torch_quantize, x),
                }
            else:
                calls = {
                    "softmax": partial(xp.nn.softmax, x),
                    "log_softmax": partial(xp.nn.log_softmax, x),
                    "layer_norm": partial(xp.nn.layer_norm, x, w, b),
                    "rms_norm": partial(xp.nn.rms_norm, x, w),
                    "quantize": partial(lambda x: xp.nn.quantize_symmetric(x)[0], x),
                }
            for operation, call in calls.items():
                written = 1 if operation == "quantize" else x.itemsize
                table[f"{operation} {dtype} {rows}x{n}"] = call, rows * n * (x.itemsize + written)
    return table


if __name__ == "__main__":
    main(cases)
