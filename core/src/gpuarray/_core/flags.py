"""What `ndarray.flags` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Flags"]

_STORED = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED")
_KEYS = {key: key.lower() for key in (*_STORED, "CONTIGUOUS", "FORTRAN", "FORC", "FNC")}
_KEYS |= {key: key.lower() for key in ("WRITEBACKIFCOPY", "BEHAVED", "CARRAY", "FARRAY")}
_KEYS |= {key[0]: key.lower() for key in _STORED}
_KEYS |= {"X": "writebackifcopy", "B": "behaved", "CA": "carray", "FA": "farray"}
_BITS = (0x1, 0x2, 0x4, 0x400, 0x100)  # of `num`, in the order of _STORED


def _attribute(key: str) -> str:
    if key not in _KEYS:
        raise KeyError(f"unknown flag {key!r}: use one of {', '.join(_KEYS)}")
    return _KEYS[key]


class Flags:
    """An array's layout and permissions, by attribute or by key. Only `writeable` can be set."""

    __slots__ = ("_array",)

    def __init__(self, array: ndarray) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array._flag_values()[0]

    @property
    def f_contiguous(self) -> bool:
        return self._array._flag_values()[1]

    @property
    def owndata(self) -> bool:
        return self._array._flag_values()[2]

    @property
    def writeable(self) -> bool:
        return self._array._flag_values()[3]

    @writeable.setter
    def writeable(self, value: bool) -> None:
        self._array.setflags(write=bool(value))

    @property
    def aligned(self) -> bool:
        return self._array._flag_values()[4]

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def writebackifcopy(self) -> bool:
        return False

    @property
    def behaved(self) -> bool:
        return self.aligned and self.writeable

    @property
    def carray(self) -> bool:
        return self.behaved and self.c_contiguous

    @property
    def farray(self) -> bool:
        return self.behaved and self.fnc

    @property
    def num(self) -> int:
        return sum(bit * flag for bit, flag in zip(_BITS, self._array._flag_values(), strict=True))

    contiguous = c_contiguous
    fortran = f_contiguous

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _attribute(key)))

    def __setitem__(self, key: str, value: bool) -> None:
        if _attribute(key) != "writeable":
            raise KeyError(f"only WRITEABLE can be set, not {key!r}")
        self.writeable = value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Flags):
            return NotImplemented
        return self._array._flag_values() == other._array._flag_values()

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in (*_STORED, "WRITEBACKIFCOPY"))
