"""Modules times architectures, compiled on all cores through a content-addressed cache."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import marshal
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import NamedTuple

from requirements import BuildError, find_compiler

from gpuarray import _settings
from gpuarray._backends.hiprtc import Hiprtc
from gpuarray._backends.interface import CompileError
from gpuarray._backends.nvrtc import Nvrtc
from gpuarray._cache import entries
from gpuarray._cache.folders import BUILDS
from gpuarray._matrix import Toolkit

__all__ = ["Compiled", "Job", "Sources", "compile_all", "load_compiler", "staged_sources"]

_CORE = Path(__file__).resolve().parents[3]
_INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


class Sources(NamedTuple):
    """A private copy, so that an edit during the build cannot get into the cache or the hash."""

    include: Path
    modules: list[Path]


class Job(NamedTuple):
    """One run of the compiler."""

    module: Path
    architecture: int | str

    @property
    def target(self) -> str:
        """What the compiler calls the compute capability or the gfx target."""
        return (
            f"sm_{self.architecture}" if isinstance(self.architecture, int) else self.architecture
        )


class Compiled(NamedTuple):
    """The outcome of a job. `seconds` is the processor time that it took, whenever that was."""

    code: bytes
    ptx: bytes
    log: str
    seconds: float


@contextlib.contextmanager
def staged_sources(modules: Path | None) -> Iterator[Sources]:
    """The headers, and the `.cu` files in `modules` or else the built-in modules."""
    with tempfile.TemporaryDirectory(prefix="gpuarray-") as folder:
        include, staged = Path(folder, "include"), Path(folder, "modules")
        shutil.copytree(_CORE / "cuda", include)
        if modules:
            shutil.copytree(modules, staged)
        else:
            staged.mkdir()
            generator = _CORE / "tools" / "generate_modules.py"
            if subprocess.call(
                [sys.executable, "-B", generator, staged], stdout=subprocess.DEVNULL
            ):
                raise BuildError(f"{generator.name} failed.")
        if not (found := sorted(staged.glob("*.cu"))):
            raise BuildError(f"there are no .cu files in {modules}.")
        yield Sources(include, found)


def compile_all(
    toolkit: Toolkit, include: Path, jobs: Sequence[Job], processes: int
) -> dict[Job, Compiled]:
    """Compile what the cache lacks."""
    compiler = load_compiler(toolkit)
    if isinstance(compiler, Nvrtc):
        known = compiler.architectures
        if unknown := list(dict.fromkeys(a for _, a in jobs if a not in known)):
            raise BuildError(f"{compiler.name} cannot compile for {unknown}: it knows {known}.")
    try:
        _settings.cache_size()
    except ValueError as error:
        raise BuildError(f"{error}.") from None
    digests = {module: _digest(module, include, compiler.identity) for module, _ in jobs}
    keys = {job: entries.key_for(digests[job.module], job.target) for job in jobs}
    done = {job: found for job, key in keys.items() if (found := _read(key))}
    # The longest first, as far as one can tell, so that no core is left with it at the end.
    missing = sorted(keys.keys() - done, key=lambda job: (-job.module.stat().st_size, job))
    print(f"{len(done)} cached, {len(missing)} to compile", file=sys.stderr, flush=True)

    # Processes, because parts of NVRTC hold a lock for the whole process.
    pool = ProcessPoolExecutor(
        min(processes, len(missing)) or 1, multiprocessing.get_context("fork")
    )
    try:
        running = {pool.submit(_compile, toolkit, include, j, keys[j]): j for j in missing}
        for count, future in enumerate(as_completed(running), start=1):
            job = running[future]
            label = f"{job.module.stem} for {job.target}"
            try:
                done[job] = future.result()
            except CompileError as error:
                raise BuildError(f"{label}: {error}".replace(f"{include}/", "core/cuda/")) from None
            except BrokenProcessPool:
                raise BuildError(
                    f"{compiler.name} crashed or ran out of memory. If it is older than one of the "
                    f"GPUs, leave that out with {_settings.architectures_variable(toolkit)}."
                ) from None
            print(f"[{count}/{len(missing)}] {label}: {done[job].seconds:.1f} s", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    return done


@functools.cache
def load_compiler(toolkit: Toolkit) -> Nvrtc | Hiprtc:
    """The compiler that builds a toolkit's wheel."""
    library = find_compiler(toolkit)
    try:
        return Nvrtc(str(library)) if toolkit.cuda else Hiprtc(str(library))
    except (OSError, AttributeError) as error:
        raise BuildError(f"{library} does not load: {error}") from None


def _digest(module: Path, include: Path, identity: str) -> str:
    """Covers every header that the module might include, whatever the conditions around it."""
    digest = hashlib.sha256(identity.encode())
    files = [module]
    for file in files:
        content = file.read_bytes()
        digest.update(hashlib.sha256(content).digest())
        for name in map(os.fsdecode, _INCLUDE.findall(content)):
            for header in ((file.parent / name).resolve(), (include / name).resolve()):
                if header.is_file() and header not in files:
                    files.append(header)
    return digest.hexdigest()[:32]


def _read(key: str) -> Compiled | None:
    entry = entries.read(key, BUILDS)
    return None if entry is None else Compiled(*marshal.loads(zlib.decompress(entry)))


def _compile(toolkit: Toolkit, include: Path, job: Job, key: str) -> Compiled:
    start = time.process_time()
    output = load_compiler(toolkit).build(
        job.module.read_text(encoding="utf-8"),
        job.target,
        str(include),
        name=job.module.name,
        verbose=True,
    )
    compiled = Compiled(output.code, output.ptx, output.log, time.process_time() - start)
    # Every Python of ours reads this version of marshal.
    entries.write(key, zlib.compress(marshal.dumps(tuple(compiled), 4), 1), BUILDS)
    return compiled
