"""From a user's CUDA C++ to a loaded module, through the caches."""

from __future__ import annotations

import marshal
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpuarray import _settings
from gpuarray._backends.cuda_text import blanked, kernels_in
from gpuarray._backends.interface import CompileError, CompileException, ProgramCompiler
from gpuarray._backends.missing_compiler import required_compiler
from gpuarray._backends.programs import Image, Kernel, Program
from gpuarray._backends.signatures import Signature, kernel_names
from gpuarray._backends.sources import sources_hash
from gpuarray._cache import entries
from gpuarray._runtime import backend, loss
from gpuarray._runtime.errors import CUDARuntimeError
from gpuarray._runtime.launch import Module
from gpuarray._user_kernels.built import Built
from gpuarray._user_kernels.includes import included_by, is_self_contained
from gpuarray._user_kernels.options import hides_files, read_options
from gpuarray._version import __version__

__all__ = ["build", "image_for"]

_loaded: dict[tuple[str, int], Built] = {}
_FORMAT = "program 2"  # of an entry on disk
_GIVES_LINES = r"--?(lineinfo|generate-line-info|G|device-debug)"


class _Prepared(NamedTuple):
    program: Program
    key: str | None
    """None if there is no telling whether an earlier image is stale."""


def build(
    source: str,
    options: Sequence[str] = (),
    *,
    device: int,
    title: str,
    name_expressions: Iterable[str] = (),
    offline: bool = False,
) -> Built:
    """Compile and load. Equal requests share one module, for as long as no header changes.

    `title` opens a sentence about it. With `offline`, CUDA's compiler is nvcc.
    """
    backend.check_usable()
    compiler, target = _compiler(title, offline), backend.properties(device).target
    if _settings.sync() and not any(re.fullmatch(_GIVES_LINES, each.strip()) for each in options):
        options = [*options, "-lineinfo"]  # for a sanitizer, since not every kernel takes options
    request = (compiler, target, source, options, tuple(name_expressions))
    program, key = _prepare(*request)
    if key and (built := _loaded.get((key, device)) or _from_disk(key, device)):
        return _loaded.setdefault((key, device), built)
    try:
        image = _compile(compiler, program, target)
    except CompileError as error:
        raise CompileException(f"{title} does not compile. {error}") from None
    built = Built(Module.load(device, image.code), image)
    # A header may have been edited meanwhile.
    if key and (program.self_contained or key == _prepare(*request).key):
        entries.write(key, _packed(image))
        return _loaded.setdefault((key, device), built)
    return built


def image_for(
    compiler: ProgramCompiler,
    target: str,
    source: str,
    options: Iterable[str] = (),
    name_expressions: Iterable[str] = (),
) -> Image:
    """Only compile, which needs no device."""
    prepared = _prepare(compiler, target, source, options, tuple(name_expressions))
    return _compile(compiler, prepared.program, target)


def _compiler(title: str, offline: bool) -> ProgramCompiler:
    active = backend.active()
    if offline and active.toolkit and active.toolkit.cuda:
        from gpuarray._backends import nvcc

        return nvcc.find()
    return required_compiler(active, title)


def _compile(compiler: ProgramCompiler, program: Program, target: str) -> Image:
    try:
        image = compiler.compile_program(program, target)
        # Only the image shows the names that macros make. They cost a second compile.
        made = kernel_names(image.code) if program.guesses else set()
        if unforeseen := _guessable(made - {*program.guesses}, program.expressions):
            program = program._replace(guesses=program.guesses + unforeseen)
            return compiler.compile_program(program, target)
        return image
    except CompileError as error:
        # The probes may be at fault, as with a kernel in a namespace without a name.
        if not (program.guesses and re.search(r"\bgpuarray[(:]\d", str(error))):
            raise
    return compiler.compile_program(program._replace(guesses=()), target)


def _guessable(names: set[str], expressions: tuple[str, ...]) -> tuple[str, ...]:
    # The probe of a guess makes the bare name ambiguous, and NVRTC reads the expressions last.
    used = {word for expression in expressions for word in re.findall(r"\w+", expression)}
    return tuple(sorted(filter(str.isascii, names - used)))


def _prepare(
    compiler: ProgramCompiler,
    target: str,
    source: str,
    options: Iterable[str],
    expressions: tuple[str, ...],
) -> _Prepared:
    if "\0" in source:
        raise ValueError("the source has a null character, at which a compiler would stop reading")
    directives, folders, standard, flags = read_options(options)
    # What comes before the first label is ours, and must not see the user's macros.
    label = re.search(r"^#line \d", source, re.MULTILINE)
    split = label.start() if label else 0
    opening = [source[:split], '#line 1 "options"', *directives, '#line 1 "kernel.cu"']
    # The blank line ends a last one that ends in a backslash.
    source = "\n".join([*opening, source[split:], "", '#line 1 "gpuarray"\n'])
    contained = not folders and is_self_contained(source)
    fingerprint, headers = ("", ()) if contained else included_by(source, folders, compiler.folders)
    texts = (text for text in (source, *headers) if "__global__" in text)
    names = {kernel.name for text in texts for kernel in kernels_in(blanked(text))}
    guesses = _guessable(names, expressions)
    source = f'#include "dialect/prelude.cuh"\n{source}'
    program = Program(source, folders, standard, flags, expressions, guesses, contained)
    if fingerprint is None or hides_files(flags):
        return _Prepared(program, None)
    # The probes and the compilers' own options are in no source, and may change with a release.
    parts = (_FORMAT, __version__, repr(program), target, compiler.identity, fingerprint)
    return _Prepared(program, entries.key_for(*parts, sources_hash()))


def _packed(image: Image) -> bytes:
    kernels = image.kernels.items()
    listed = [(name, symbol, known and tuple(known)) for name, (symbol, known) in kernels]
    return marshal.dumps((image.code, image.log, listed), 4)  # which every Python of ours reads


def _from_disk(key: str, device: int) -> Built | None:
    if (entry := entries.read(key)) is None:
        return None
    code, log, listed = marshal.loads(entry)
    kernels = {name: Kernel(symbol, known and Signature(*known)) for name, symbol, known in listed}
    try:
        return Built(Module.load(device, code), Image(code, log, kernels))
    except CUDARuntimeError as error:
        if loss.is_loss(error):
            raise
        return None  # built on another machine that shares the cache
