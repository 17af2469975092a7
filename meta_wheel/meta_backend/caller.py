"""The installer that runs this back end. PEP 517 tells nothing of it, so this reads `/proc`.

Where that says nothing, each answer is the one that is safe with any installer.
"""

from __future__ import annotations

import itertools
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

__all__ = ["is_pip", "pip_command", "target", "wheelhouse"]

_PARENT = Path("/proc", str(os.getppid()))


def is_pip() -> bool:
    """Whether pip itself calls. Its variable alone could be inherited by a tool that it runs."""
    return "PIP_BUILD_TRACKER" in os.environ and "pip" in Path(sys.argv[0]).parts


def pip_command() -> str:
    """`install`, `wheel` and so on. Empty for another installer, or if that cannot be told."""
    commands = (word for word in _arguments() if word in ("install", "wheel", "download", "lock"))
    return next(commands, "") if is_pip() else ""


def target() -> tuple[str, list[str]]:
    """The prefix and the package folders of the environment that is being installed into."""
    own = site.getsitepackages()
    if sys.prefix == sys.base_prefix:
        return sys.prefix, [site.getusersitepackages(), *own]
    # pip builds with the target's Python. Others make an environment, which is empty for us.
    if any(any(Path(folder).glob("*.dist-info")) for folder in own):
        return sys.prefix, own
    for prefix in _likely_prefixes():
        folder = sysconfig.get_path("purelib", "venv", vars={"base": str(prefix)})
        if os.path.isdir(folder):
            return str(prefix), [folder]
    return sys.prefix, own


def wheelhouse() -> str:
    """The local folder in which `--find-links` offers gpuarray, if there is one."""
    links = [*_option("-f", "--find-links"), *os.environ.get("PIP_FIND_LINKS", "").split()]
    links += filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))
    folders = (_path(link.removeprefix("file://")) for link in links)
    return next((str(folder) for folder in folders if any(folder.glob("gpuarray_core-*"))), "")


def _likely_prefixes() -> Iterator[Path]:
    """In the order in which installers look."""
    pythons = [*_option("-p", "--python"), *filter(None, [os.environ.get("UV_PYTHON")])]
    for python in map(_path, [*pythons, *(_arguments()[:1] if is_pip() else [])]):
        if python.exists():
            yield python if python.is_dir() else python.parent.parent
    if "--system" not in _arguments():
        # The build's own environment has taken the place of an activated one in VIRTUAL_ENV.
        activated = [Path(entry).parent for entry in os.get_exec_path()]
        projects = [folder / ".venv" for folder in (_path("."), *_path(".").parents)]
        for prefix in (*activated, *projects):
            if os.path.exists(prefix / "pyvenv.cfg") and prefix != Path(sys.prefix):
                yield prefix
    yield Path(os.environ.get("CONDA_PREFIX") or sys.base_prefix)


def _arguments() -> list[str]:
    try:
        return os.fsdecode((_PARENT / "cmdline").read_bytes()).split("\0")
    except OSError:
        return []


def _option(short: str, long: str) -> Iterator[str]:
    for previous, word in itertools.pairwise(_arguments()):
        if previous in (short, long):
            yield word
        elif word.startswith(f"{long}="):
            yield word.partition("=")[2]


def _path(text: str) -> Path:
    """A path on the installer's command line. A hook has another working directory."""
    try:
        start = os.readlink(_PARENT / "cwd")
    except OSError:
        start = os.environ.get("PWD", os.curdir)
    return Path(os.path.abspath(os.path.join(start, text)))
