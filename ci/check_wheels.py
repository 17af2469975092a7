"""Open built wheels and check them against the matrix and against each other.

    python -m ci.check_wheels WHEEL...

A toolkit wheel must hold all its architectures, or else those that GPUARRAY_CUDA_ARCHS or
GPUARRAY_ROCM_ARCHS limited its build to.
"""

from __future__ import annotations

import argparse
import ast
import itertools
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

import ci.unbuilt  # noqa: F401
from ci import ROOT
from ci.fatbins import read_module
from gpuarray import _settings
from gpuarray._backends.sources import directory_hash
from gpuarray._kernels.catalogue import module_sources
from gpuarray._machine.support import wheel_architectures
from gpuarray._matrix import WHEELS, Toolkit
from gpuarray._version import __version__

__all__ = ["main"]

_SIZE_LIMIT = 25_000_000
_FIRST_DRIVER_WITH_ZSTD = 550
# A vendor's library, as a file in the wheel or as one that an extension is linked with.
_VENDOR = r"lib(cu[a-z]+|nv\w+|nccl|amd\w+|hip\w+|hsa[-\w]+|roc\w+|rccl)[-\w]*\.(so|a)\b"


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="+", type=Path)
    wheels = parser.parse_args().wheels
    try:
        faults = [f"{wheel.name}: {fault}" for wheel in wheels for fault in _faults(wheel)]
        faults += _shared_files(wheels)
    except (OSError, zipfile.BadZipFile, InvalidWheelFilename, ValueError) as error:
        sys.exit(f"error: {error}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(wheels)} checked: no vendor's library, and no file shared between two.")


def _faults(wheel: Path) -> Iterator[str]:
    distribution, version, _, tags = parse_wheel_filename(wheel.name)
    name = distribution.removeprefix("gpuarray-")
    if name not in ("core", *WHEELS):
        raise ValueError(f"{wheel.name} is not the core, nor a toolkit of the matrix")
    if str(version) != __version__:
        yield f"its version is not the checkout's, {__version__}"
    with zipfile.ZipFile(wheel) as archive:
        files = {file: archive.read(file) for file in archive.namelist() if file[-1] != "/"}
    package = "gpuarray" if name == "core" else f"gpuarray_{name}"
    for file, content in files.items():
        if re.search(_VENDOR, file):
            yield f"{file} is a vendor's library"
        elif not file.startswith((f"{package}/", f"gpuarray_{name}-{version}.dist-info/")):
            yield f"{file} is outside {package}/"
        elif content.startswith(b"\x7fELF") and (linked := re.search(_VENDOR.encode(), content)):
            yield f"{file} refers to {linked[0].decode()}"
    if name in WHEELS:
        tag = next(iter(tags))
        if tag.abi != "abi3" or f"{package}/_table.abi3.so" not in files:
            yield "it has no abi3 extension"
        if (size := wheel.stat().st_size) >= _SIZE_LIMIT:
            yield f"it takes {size / 1e6:.1f} MB, and must stay under {_SIZE_LIMIT / 1e6:.0f}"
        yield from _kernel_faults(wheel, WHEELS[name], tag.platform, files)


def _kernel_faults(
    wheel: Path, toolkit: Toolkit, platform: str, files: dict[str, bytes]
) -> Iterator[str]:
    package = f"gpuarray_{toolkit.name}"
    text = files.get(f"{package}/__init__.py", b"").decode()
    stated = {k: ast.literal_eval(v) for k, v in re.findall(r"^(\w+) = (.*)", text, re.MULTILINE)}
    if stated.get("SOURCES_HASH") != directory_hash(str(ROOT / "core" / "cuda")):
        yield "it was not built from this checkout's kernel sources"
    wanted = _settings.architectures(toolkit)
    if wanted == "all":
        wanted = wheel_architectures(toolkit, platform)
    elif wanted == "native":
        wanted = list(stated.get("ARCHITECTURES", ()))
    ptx = toolkit.ptx if toolkit.ptx in wanted else None
    if (stated.get("ARCHITECTURES"), stated.get("PTX")) != (tuple(wanted), ptx):
        yield f"its __init__.py must state ARCHITECTURES = {tuple(wanted)} and PTX = {ptx}"

    expected = {("cubin" if toolkit.cuda else "code object", a) for a in wanted}
    expected |= {("ptx", ptx)} if ptx else set()
    readable = {"lz4"} | ({"zstd"} if toolkit.minimum_driver >= _FIRST_DRIVER_WITH_ZSTD else set())
    modules = module_sources()
    for module in modules:
        file = f"{package}/modules/{module}.fatbin"
        try:
            codes = read_module(files[file])
        except (KeyError, ValueError) as error:
            yield f"{file}: {error if file in files else 'it is missing'}"
            continue
        for kind, architecture in sorted(expected - {code[:2] for code in codes}):
            yield f"{file} has no {kind} for {architecture}"
        if toolkit.cuda and not {code.compression for code in codes} <= readable:
            yield f"{file} must be compressed with {' or '.join(sorted(readable))}"
    print(
        f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB, {len(modules)} modules for "
        f"{', '.join(map(str, wanted))}{f' and PTX for {ptx}' if ptx else ''}"
    )


def _shared_files(wheels: Sequence[Path]) -> Iterator[str]:
    owners = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            owners[wheel] = {file for file in archive.namelist() if not file.endswith("/")}
    for first, second in itertools.combinations(wheels, 2):
        # One distribution's wheels for several Pythons or platforms are never installed together.
        if first.name.partition("-")[0] != second.name.partition("-")[0]:
            for file in sorted(owners[first] & owners[second]):
                yield f"{first.name} and {second.name} both hold {file}"


if __name__ == "__main__":
    main()
