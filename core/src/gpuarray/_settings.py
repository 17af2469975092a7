"""Every `GPUARRAY_*` setting, read from the environment each time that it is asked for.

Case and surrounding spaces do not matter, and an empty value means unset. The meta-wheel ships this
file, so it uses the standard library only.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Literal, TypeVar

from gpuarray._matrix import WHEELS, Toolkit

__all__ = [
    "UNLIMITED",
    "JitMode",
    "architectures",
    "architectures_variable",
    "backend",
    "cache_dir",
    "cache_size",
    "check",
    "cpu_devices",
    "cpu_warp_size",
    "device",
    "fusion",
    "jit",
    "sync",
    "system_root",
    "tf32",
    "variant",
]

JitMode = Literal["background", "blocking", "off"]

UNLIMITED = 1 << 62
"""The size that stands for no limit."""

_Value = TypeVar("_Value")

_JIT_MODES: dict[str, JitMode] = {"background": "background", "blocking": "blocking", "off": "off"}


def _wheel_name(word: str) -> str:
    """Undo the other ways to write a toolkit: `cu12`, `cu128`, `cuda-12.4`, `hip`, `rocm7`."""
    word = re.sub(r"^gpuarray[-_]", "", word)
    if cuda := re.fullmatch(r"cu(?:da)?[-_ ]?(\d\d)(?:\.?x|\.?\d[.\d]*)?", word):
        return f"cuda{cuda[1]}x"
    return "rocm" if re.fullmatch(r"(rocm|hip)[-_ ]?[.\d]*", word) else word


def _parse(label: str, text: str, values: Mapping[str, _Value]) -> _Value | None:
    word = text.strip().lower()
    if not word:
        return None
    try:
        return values[word if word in values else _wheel_name(word)]
    except KeyError:
        raise ValueError(f"{label}={text!r} is not valid: use one of {', '.join(values)}") from None


def _read(name: str, values: Mapping[str, _Value]) -> _Value | None:
    return _parse(name, os.environ.get(name, ""), values)


def backend() -> str | None:
    """The back end that must be used (`cpu`, `cuda` or a wheel's name), or None to choose one."""
    return _read("GPUARRAY_BACKEND", {name: name for name in ["cpu", "cuda", *WHEELS]})


def variant(config_setting: str = "") -> str | None:
    """What the meta-wheel must install (`cpu` or a wheel's name), or None to probe the machine.

    The installer's config setting `variant` takes precedence over the environment.
    """
    names = {name: name for name in ["cpu", *WHEELS]}
    return _parse("variant", config_setting, names) or _read("GPUARRAY_VARIANT", names)


def architectures_variable(toolkit: Toolkit) -> str:
    """The setting that limits a source build of a toolkit wheel."""
    return f"GPUARRAY_{toolkit.family.upper()}_ARCHS"


def architectures(toolkit: Toolkit) -> list[int | str] | Literal["all", "native"]:
    """What a source build compiles for: compute capabilities (86) or gfx targets, if named."""
    text = os.environ.get(variable := architectures_variable(toolkit), "")
    words = re.findall(r"[^\s,;]+", text.lower())
    if words == ["native"]:
        return "native"
    if words in ([], ["all"]):
        return "all"
    numbers = [word.removeprefix("sm_").replace(".", "") for word in words]
    if toolkit.cuda and all(number.isdecimal() for number in numbers):
        return [*sorted(set(map(int, numbers)))]
    if set(words) <= set(toolkit.gfx):
        return [target for target in toolkit.gfx if target in words]
    some = ",".join(map(str, toolkit.architectures or toolkit.gfx))
    raise ValueError(f"{variable}={text!r} is not valid: use all, native or some of {some}")


def device() -> int:
    """The device that every thread starts on."""
    text = os.environ.get("GPUARRAY_DEVICE", "")
    if not re.fullmatch(r"[0-9]{0,3}", text.strip()):
        raise ValueError(f"GPUARRAY_DEVICE={text!r} is not valid: use a device's number, from 0")
    return int(text.strip() or 0)


def jit() -> JitMode:
    """When specialised forms of the built-in kernels are compiled."""
    return _read("GPUARRAY_JIT", _JIT_MODES) or "background"


def fusion() -> bool:
    """Whether elementwise operations may be deferred, to be fused with later ones."""
    return _read("GPUARRAY_FUSION", {"0": False, "1": True}) is not False


def sync() -> bool:
    """Whether every launch is followed by a synchronisation."""
    return _read("GPUARRAY_SYNC", {"0": False, "1": True}) or False


def tf32() -> bool:
    """Whether products of float32 and complex64 matrices may round their factors to TF32."""
    return _read("GPUARRAY_TF32", {"0": False, "1": True}) or False


def cpu_warp_size() -> int:
    """The number of threads in a warp of the CPU back end."""
    return _read("GPUARRAY_CPU_WARP_SIZE", {"32": 32, "64": 64}) or 32


def cpu_devices() -> int:
    """How many devices the CPU back end presents."""
    return _read("GPUARRAY_CPU_DEVICES", {str(count): count for count in range(1, 17)}) or 1


def cache_dir() -> str:
    """The absolute path of the kernel cache, which may not exist yet."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    # The XDG specification has a relative path ignored.
    usual = os.path.join(base if os.path.isabs(base) else "~/.cache", "gpuarray")
    chosen = os.environ.get("GPUARRAY_CACHE_DIR", "").strip() or usual
    if chosen.partition("/")[0] == "~" and not _has_home():
        scratch = os.environ.get("TMPDIR", "")
        chosen = f"{scratch if os.path.isabs(scratch) else '/tmp'}/gpuarray-cache-{os.geteuid()}"
    return os.path.abspath(os.path.expanduser(chosen))


def _has_home() -> bool:
    """Docker gives `/` to a user that its image does not list, who may have a `/.cache`."""
    home = os.path.expanduser("~")
    return os.path.isabs(home) and os.path.isdir("/.cache" if home == "/" else home)


def cache_size() -> int:
    """The bytes that the kernel cache may hold. K, M, G and T are KiB and so on; KB is 1,000."""
    text = os.environ.get("GPUARRAY_CACHE_SIZE", "")
    if (word := text.strip().lower() or "1g") == "unlimited":
        return UNLIMITED
    if not (size := re.fullmatch(r"([0-9]{1,19}(?:\.[0-9]+)?) *(?:b?|([kmgt])(i?b?))", word)):
        valid = "a size such as 500M or 2G, 0 or unlimited"
        raise ValueError(f"GPUARRAY_CACHE_SIZE={text!r} is not valid: use {valid}")
    unit: int = (1000 if size[3] == "b" else 1024) ** " kmgt".index(size[2] or " ")
    return min(int(float(size[1]) * unit), UNLIMITED)


def check() -> None:
    """Raise `ValueError` if any setting that is read at run time has a bad value."""
    for setting in (backend, device, fusion, jit, sync, tf32, cpu_warp_size, cpu_devices):
        setting()
    cache_size()


def system_root() -> str:
    """What the probe puts before the system's paths. It is empty except in the project's tests."""
    return os.environ.get("_GPUARRAY_SYSTEM_ROOT", "")
