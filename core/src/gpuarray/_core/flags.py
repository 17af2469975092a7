"""What `ndarray.flags` returns."""

from typing import NamedTuple

__all__ = ["Flags"]

_SHORT = {"C": "c_contiguous", "F": "f_contiguous", "O": "owndata", "W": "writeable"}


class _Fields(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    owndata: bool
    writeable: bool


class Flags(_Fields):
    """An array's layout and permissions, by attribute or by NumPy's key. They cannot be set."""

    __slots__ = ()

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    def __getitem__(self, key: str) -> bool:  # type: ignore[override]
        name = _SHORT.get(key, str(key).lower())
        if name not in (*self._fields, "forc", "fnc"):
            raise KeyError(f"unknown flag {key!r}: use one of {', '.join(self._fields).upper()}")
        return bool(getattr(self, name))
