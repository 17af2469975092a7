"""The element types that kernels know. The build reads this too, so it must not import NumPy."""

from typing import NamedTuple

__all__ = ["BY_CODE", "TYPES", "ElementType"]


class ElementType(NamedTuple):
    """One element type, as NumPy and ``core/cuda/types.cuh`` each spell it."""

    name: str
    code: str
    ctype: str
    size: int
    kind: str
    """As ``numpy.dtype.kind``, except that bfloat16 is ``f`` like the other floats."""


# A type's position here is its id in kernels.
TYPES: tuple[ElementType, ...] = (
    ElementType("bool", "?", "bool", 1, "b"),
    ElementType("int8", "b", "i8", 1, "i"),
    ElementType("int16", "h", "i16", 2, "i"),
    ElementType("int32", "i", "i32", 4, "i"),
    ElementType("int64", "l", "i64", 8, "i"),
    ElementType("uint8", "B", "u8", 1, "u"),
    ElementType("uint16", "H", "u16", 2, "u"),
    ElementType("uint32", "I", "u32", 4, "u"),
    ElementType("uint64", "L", "u64", 8, "u"),
    ElementType("float16", "e", "f16", 2, "f"),
    ElementType("bfloat16", "E", "bf16", 2, "f"),
    ElementType("float32", "f", "f32", 4, "f"),
    ElementType("float64", "d", "f64", 8, "f"),
    ElementType("complex64", "F", "c64", 8, "c"),
    ElementType("complex128", "D", "c128", 16, "c"),
)

BY_CODE: dict[str, ElementType] = {element.code: element for element in TYPES}
