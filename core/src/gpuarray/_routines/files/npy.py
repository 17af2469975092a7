"""The .npy and .npz formats."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.files.archive import NpzFile
from gpuarray._routines.files.contents import for_writing, is_bfloat16, uploaded
from gpuarray._runtime.shortages import with_memory_errors

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["load", "read_array", "save", "savez", "savez_compressed", "write_array"]


def _storable(value: Any, writer: str) -> NDArray[Any]:
    host = for_writing(value, writer)
    if is_bfloat16(host.dtype):
        raise TypeError(
            "the .npy format has no name for bfloat16, so it would come back as raw bytes: "
            "save a.astype('float32'), which loses nothing, or a.view('uint16')"
        )
    return host


def _save_archive(writer: str, file: Any, args: tuple[Any, ...], kwds: dict[str, Any]) -> None:
    unnamed = [_storable(value, writer) for value in args]
    named = {name: _storable(value, writer) for name, value in kwds.items()}
    getattr(numpy, writer)(file, *unnamed, **named)


def save(file: Any, arr: Any, allow_pickle: bool = False) -> None:
    """Write an array in the .npy format, adding that suffix to a path. Waits.

    Only dtypes that need no pickle can be saved, so none is written even with `allow_pickle`.
    """
    numpy.save(file, _storable(arr, "save"), allow_pickle=allow_pickle)


def savez(file: Any, *args: Any, allow_pickle: bool = False, **kwds: Any) -> None:
    """Write arrays as `save` does into one .npz archive, as `arr_0`... or by keyword. Waits.

    All of them are downloaded before the file is opened.
    """
    _save_archive("savez", file, args, kwds)


def savez_compressed(file: Any, *args: Any, allow_pickle: bool = False, **kwds: Any) -> None:
    """`savez` with deflated members. Waits."""
    _save_archive("savez_compressed", file, args, kwds)


def load(
    file: Any,
    mmap_mode: str | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int = 10000,
) -> Any:
    """The array in a .npy file, or for a .npz file a mapping that loads each array when asked.

    With `mmap_mode` "r" or "c" the array is uploaded from a map of the file, without a copy on the
    host, and with "r" it is read-only. It does not follow later changes to the file.
    """
    if mmap_mode in ("r+", "w+", "readwrite", "write"):
        raise ValueError(
            f"mmap_mode={mmap_mode!r} cannot work, since writes to a device array do not reach "
            "the file: load with 'c', and save the result"
        )
    options: Any = (mmap_mode, allow_pickle, fix_imports, encoding)
    found = with_memory_errors(numpy.load, file, *options, max_header_size=max_header_size)
    if isinstance(found, numpy.lib.npyio.NpzFile):
        found.__class__ = NpzFile  # a second object would close the file when the first is freed
        return found
    if not isinstance(found, numpy.ndarray):
        return found  # a pickle of something else
    result = uploaded(found, "load")
    if isinstance(found, numpy.memmap) and not found.flags.writeable:
        result.setflags(write=False)
    return result


def write_array(
    fp: Any,
    array: Any,
    version: tuple[int, int] | None = None,
    allow_pickle: bool = False,
    pickle_kwargs: dict[str, Any] | None = None,
) -> None:
    """`save` to an open file, in this version of the format or else the oldest that fits. Waits."""
    host = _storable(array, "lib.format.write_array")
    numpy.lib.format.write_array(fp, host, version, allow_pickle, pickle_kwargs)


def read_array(
    fp: Any,
    allow_pickle: bool = False,
    pickle_kwargs: dict[str, Any] | None = None,
    *,
    max_header_size: int = 10000,
) -> ndarray:
    """The next array of an open .npy file. The file need not be able to seek."""
    host = numpy.lib.format.read_array(
        fp, allow_pickle, pickle_kwargs, max_header_size=max_header_size
    )
    return uploaded(host, "lib.format.read_array")
