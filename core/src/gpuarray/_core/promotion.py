"""Which loop of an operation a call uses. NumPy's own resolver decides, so the rules are its."""

from typing import Any

import numpy

from gpuarray._core.element import supported_dtype, type_code
from gpuarray._kernels.operations import OPERATIONS, Loop

__all__ = ["resolve_loop"]

Kind = numpy.dtype[Any] | type[int] | type[float] | type[complex]
"""An operand's dtype, or the type of a Python scalar, which adapts to the others."""


def _signature(signature: object, dtype: object, nin: int, nout: int) -> dict[str, Any]:
    if dtype is None:
        return {} if signature is None else {"signature": signature}
    if signature is not None:
        raise TypeError("give either dtype or signature, not both")
    return {"signature": (None,) * nin + (supported_dtype(dtype),) * nout}


def resolve_loop(
    name: str,
    inputs: tuple[Kind, ...],
    outputs: tuple[numpy.dtype[Any] | None, ...],
    dtype: object,
    signature: object,
    casting: str,
) -> tuple[tuple[numpy.dtype[Any], ...], bool]:
    """The dtypes that the operation takes and gives, and whether that loop can raise a fault."""
    operation = OPERATIONS[name]
    if name == "where":
        chosen = numpy.result_type(*(k() if isinstance(k, type) else k for k in inputs[1:]))
        return (numpy.dtype(bool), chosen, chosen, chosen), False
    if all(kind is int for kind in inputs):  # NumPy would compare these as objects
        inputs = (numpy.dtype(int), *inputs[1:])
    model = numpy._core.umath.clip if name == "clip" else getattr(numpy, name)  # type: ignore[attr-defined, unused-ignore]
    resolved = model.resolve_dtypes(
        (*inputs, *outputs),
        # The two agree on native dtypes, and NumPy crashes here on "equiv" with a Python scalar.
        casting="no" if casting == "equiv" else casting,
        **_signature(signature, dtype, operation.nin, operation.nout),
    )
    for kind, chosen in zip(inputs, resolved, strict=False):
        if casting == "equiv" and chosen != kind:
            raise TypeError(f"cannot cast a Python {kind} to {chosen} under the rule 'equiv'")
    codes = "".join(map(type_code, resolved))
    loop = Loop(codes[: operation.nin], codes[operation.nin :])
    if loop not in operation.loops:
        raise TypeError(f"{name} has no loop for {', '.join(map(str, resolved))}")
    return resolved, operation.can_fault(loop)
