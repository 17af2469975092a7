"""No edit gets a stale kernel, and nothing else compiles twice."""

import os

import pytest

import gpuarray as ga
from gpuarray._backends.programs import Folders, dialect_folders
from gpuarray._runtime import backend
from gpuarray._user_kernels import building
from gpuarray._user_kernels.includes import included_by
from gpuarray._user_kernels.options import read_options
from gpuarray.cuda.compiler import CompileException
from support.tiers import needs_compiler

KERNEL = '\nextern "C" __global__ void f(int* x) { *x = VALUE; }'


def value(source="", *options):
    x = ga.zeros(1, "i")
    ga.RawKernel(source + KERNEL, "f", options)(1, 1, (x,))
    return x.item()


def edit(path, text):
    """In such a way that only the content tells."""
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text)
    os.utime(path, ns=(0, 0))


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    needs_compiler()
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(building, "_loaded", {})
    compiler, programs = backend.active().compiler(), []
    original = compiler.compile_program

    def counted(program, target):
        programs.append(program)
        return original(program, target)

    monkeypatch.setattr(compiler, "compile_program", counted)
    return programs


def test_a_kernel_comes_from_memory_or_the_disk_until_an_option_changes(compiles):
    assert (value("", "-DVALUE=1"), value("", "-D", "VALUE=1"), len(compiles)) == (1, 1, 1)
    building._loaded.clear()
    assert (value("", "-DVALUE=1"), len(compiles)) == (1, 1)
    with pytest.raises(TypeError, match="pointer to int32"):
        ga.RawKernel(KERNEL, "f", ("-DVALUE=1",))(1, 1, (ga.zeros(1),))
    # Our own headers use these names.
    assert (value("", "-DVALUE=T", "-DT=2", "-Dvalue", "--use_fast_math"), len(compiles)) == (2, 2)


def test_an_edited_header_is_compiled_again(compiles, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edit(tmp_path / "my headers" / "types.cuh", '#include "deep/value.h"')
    for number in (1, 2, 1):
        edit(tmp_path / "my headers" / "deep" / "value.h", f"#define VALUE {number}")
        assert value('#include "types.cuh"', "-Imy headers") == number
    assert len(compiles) == 2


def test_a_header_that_is_edited_during_the_compile_is_not_cached(compiles, tmp_path, monkeypatch):
    edit(header := tmp_path / "value.h", "#define VALUE 1")
    compiler = backend.active().compiler()
    with monkeypatch.context() as patch:
        original = compiler.compile_program
        patch.setattr(
            compiler, "compile_program", lambda *a: edit(header, "#define VALUE 2") or original(*a)
        )
        assert value(f'#include "{header}"') == 2
    edit(header, "#define VALUE 1")
    assert value(f'#include "{header}"') == 1


@pytest.mark.parametrize(
    "line",
    [
        "#include <a/b.h>",
        ' /* c */ # /* d */ include "a/b.h" // e',
        '#inc\\\nlude "a/../a/b.h"',
        '#include "first.h"',
        "#if __has_include( <a/b.h> )",
        "#include <a//b.h>",
        "#include <from_toolkit.h>",
    ],
)
def test_each_way_to_include_is_followed(tmp_path, line):
    own = (str(tmp_path / "one"), str(tmp_path / "two"))
    folders = Folders((str(tmp_path / "toolkit"),), dialect_folders())
    edit(tmp_path / "toolkit" / "from_toolkit.h", "#include <a/b.h>")
    edit(tmp_path / "two" / "first.h", '\ufeff#include "a/b.h"\n#include "first.h"')
    prints = [included_by(line, own, folders).fingerprint]
    for folder, text in [("two", "1"), ("two", "2"), ("one", "2")]:
        edit(tmp_path / folder / "a" / "b.h", text)
        prints.append(included_by(line, own, folders).fingerprint)
    assert len(set(prints) - {None}) == 4


def test_a_header_that_a_macro_names_is_never_cached(tmp_path):
    folders = Folders((), dialect_folders())
    edit(tmp_path / "a.h", "#include CHOSEN")
    assert included_by("#include <a.h>", (str(tmp_path),), folders).fingerprint is None
    assert included_by("// #include CHOSEN", (), folders).fingerprint is not None


def test_a_users_header_cannot_take_the_place_of_one_of_ours(tmp_path):
    edit(tmp_path / "portability.cuh", "")
    with pytest.raises(CompileException, match=r"portability\.cuh.*Rename"):
        included_by(
            '#include "skeletons/walk.cuh"', (str(tmp_path),), Folders((), dialect_folders())
        )


def test_options_are_read_in_each_of_their_spellings():
    found = read_options(
        [
            *("-DA", "-D B=1 + 2", "--define-macro=C(x)=x", "-D", 'S="a b"', "-UA", "-I", "/a"),
            *("--include-path=/b", "-I /c", "-std=c++20", "-Xptxas", "-v", "--maxrregcount", "32"),
        ]
    )
    assert found.directives == (
        *("#define A 1", "#define B 1 + 2", "#define C(x) x", '#define S "a b"', "#undef A"),
    )
    assert found[1:] == (("/a", "/b", "/c"), 20, ("-Xptxas -v", "--maxrregcount 32"))


def test_a_system_folder_is_watched_like_any_other():
    found = read_options(["-isystem", "/a", "-isystem/b", "--system-include=/c"])
    assert (found.folders, found.flags) == (("/a", "/b", "/c"), ())


def test_another_release_does_not_use_the_cached_image(monkeypatch):
    needs_compiler()
    request = (backend.active().compiler(), "any", KERNEL, (), ())
    before = building._prepare(*request).key
    monkeypatch.setattr(building, "__version__", "99")
    assert building._prepare(*request).key != before


def test_options_that_bring_in_files_unseen_are_never_cached():
    def key(*options):
        return building._prepare(backend.active().compiler(), "any", KERNEL, options, ()).key

    needs_compiler()
    assert key("-Xptxas", "-v", "--use_fast_math", "-lineinfo", "--device-int128")
    for options in [("-Xcompiler", "-O2,-I/a"), ("-iquote", "/a"), ("--options-file=a",)]:
        assert key(*options) is None


@pytest.mark.parametrize(
    "option", ["-DA=1\nint x;", "-DA=/*", "-DA=\\", "-D1=2", "-D", "-U1", "-std=c", "-rdc=true"]
)
def test_an_option_that_is_malformed_or_would_leak_into_the_source_is_refused(option):
    with pytest.raises(ValueError, match=r"macro|option"):
        read_options([option])


def test_an_unknown_option_is_refused():
    needs_compiler()
    with pytest.raises(CompileException, match="no-such-option"):
        value("", "-DVALUE=1", "--no-such-option")
