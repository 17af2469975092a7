"""Whatever happens to the kernel cache, each kind of kernel gives the right result."""

import functools
import os
import resource
import shutil
import signal
import tempfile
import time

import pytest

from gpuarray._backends import commands
from gpuarray._backends.interface import CompileError
from gpuarray._cache import entries, health
from gpuarray._runtime import backend
from support.cache_folders import entries_in, on_a_disk_of, permissions_bind, python
from support.compiled_kinds import REPEATABLE
from support.tiers import needs_compiler

ALL = len(REPEATABLE)
KEY = entries.key_for("a")


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("GPUARRAY_CACHE_SIZE", raising=False)
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def remembered():
    """The compiler's two methods, made to answer a second time at no cost."""
    needs_compiler()
    compiler = backend.active().compiler()
    return {n: functools.cache(getattr(compiler, n)) for n in ("compile", "compile_program")}


@pytest.fixture
def compiles(monkeypatch, remembered):
    """Runs and checks each kind of kernel, and returns how many did not come from the disk."""
    asked = []
    for name, method in remembered.items():
        counted = lambda *given, method=method: asked.append(given) or method(*given)  # noqa: E731
        monkeypatch.setattr(backend.active().compiler(), name, counted)

    def run():
        asked.clear()
        for kind in REPEATABLE:
            kind()
        return len(asked)

    return run


def flipped(content, place):
    changed = bytearray(content)
    changed[place] ^= 1
    return changed


DAMAGE = {
    "empty": lambda content: b"",
    "cut in the header": lambda content: content[:30],
    "cut at the end": lambda content: content[:-1],
    "longer": lambda content: content + b"\n",
    "zeros, as after a power cut": lambda content: bytes(len(content)),
    "a bit of the size": lambda content: flipped(content, 24),
    "a bit of the code": lambda content: flipped(content, len(content) // 2),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_compiled_again_once(cache, compiles, damage):
    assert compiles() == ALL
    for path in entries_in(cache):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert (compiles(), compiles()) == (ALL, 0)


def test_an_entry_under_the_name_of_another_is_not_run(cache, compiles):
    compiles()
    paths = entries_in(cache)
    for content in [path.read_bytes() for path in paths]:
        for path in paths:
            path.write_bytes(content)
        assert compiles() == ALL - 1


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")])
def test_an_entry_that_is_no_file_is_a_miss(cache, compiles, make):
    compiles()
    for path in entries_in(cache):
        path.unlink()
        make(path)
    assert compiles() == ALL
    assert not list(cache.rglob("*.partial"))


@pytest.mark.parametrize("place", ["file", "file/below", "dangling link"])
def test_a_cache_that_cannot_be_a_folder_only_costs_time(monkeypatch, tmp_path, compiles, place):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "dangling link").symlink_to(tmp_path / "nowhere")
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path / place))
    assert (compiles(), compiles()) == (ALL, ALL)
    assert "is not a folder" in str(*health.problems())
    assert (tmp_path / "file").read_text() == "mine"


def test_a_cache_that_is_removed_in_use_is_made_again(cache, compiles, monkeypatch):
    compiles()
    shutil.rmtree(cache)
    with monkeypatch.context() as patch:
        replace = os.replace
        patch.setattr(os, "replace", lambda *a, **k: shutil.rmtree(cache) or replace(*a, **k))
        assert compiles() == ALL
    assert (compiles(), compiles()) == (ALL, 0)


def test_a_relative_cache_outlives_its_working_directory(monkeypatch, tmp_path):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", "cache")
    (tmp_path / "gone").rmdir()
    entries.write(KEY, b"code")
    assert entries.read(KEY) is None
    assert "working directory" in str(*health.problems())


def test_with_no_home_kernels_are_kept_but_not_in_the_working_directory(
    monkeypatch, tmp_path, compiles
):
    for name in ("GPUARRAY_CACHE_DIR", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    tempfile.gettempdir()  # it keeps its first answer
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert (compiles(), compiles()) == (ALL, 0)
    assert os.listdir() == [f"gpuarray-cache-{os.geteuid()}"]


def test_a_read_only_cache_serves_what_it_has(cache, compiles):
    compiles()
    entries_in(cache)[0].unlink()
    for path in [cache, *cache.rglob("*")]:
        path.chmod(0o500)
    with permissions_bind():
        assert (compiles(), compiles()) == (1, 1)
    assert os.listdir(cache) == ["kernels"]


def test_a_write_that_runs_out_of_room_leaves_nothing(cache, compiles, monkeypatch):
    write, limits = entries.write, resource.getrlimit(resource.RLIMIT_FSIZE)

    def cramped(*arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
        try:
            write(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with monkeypatch.context() as patch:
        patch.setattr(entries, "write", cramped)
        assert compiles() == ALL
    assert os.listdir(cache / "kernels") == ["tally.gpuarray"]
    assert (compiles(), compiles()) == (ALL, 0)


def test_a_disk_that_is_full_or_read_only_is_survived_and_reported(cache):
    needs_compiler()
    script = """
        import contextlib, pathlib, subprocess, sys
        from gpuarray._cache import health
        from support import compiled_kinds
        from support.cache_folders import entries_in

        cache = pathlib.Path(sys.argv[1])
        compiled_kinds.built_in()
        with contextlib.suppress(OSError):
            (cache / "filler").write_bytes(bytes(4 << 20))
        for _ in range(2):
            compiled_kinds.built_in()
            compiled_kinds.raw()
            assert len(entries_in(cache)) == 1 and not list(cache.rglob("*.partial"))
            print(*health.problems())
            subprocess.run(["mount", "-o", "remount,bind,ro", cache], check=True)
    """
    full, read_only = python(script, cache, before=on_a_disk_of("3m", cache)).splitlines()
    assert f"{cache}/kernels is full" in full
    assert f"{cache}/kernels is read-only" in read_only


def test_a_killed_writer_leaves_no_entry_and_its_draft_goes_in_time(cache, monkeypatch):
    script = """
        import os, signal, sys
        from gpuarray._cache import entries

        os.replace = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
        entries.write(sys.argv[1], bytes(9000))
    """
    python(script, KEY, status=-signal.SIGKILL)
    (draft,) = cache.rglob("*.partial")
    assert entries.read(KEY) is None
    (cache / "kernels" / "tally.gpuarray").unlink()
    entries.write(KEY, b"code")
    assert draft.exists(), "for all that one can tell, its writer is still at work"
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    entries.write(entries.key_for("b"), b"more")
    assert (draft.exists(), entries.read(KEY)) == (False, b"code")


def test_the_folder_of_a_killed_compile_goes_in_time(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    names = [
        "gpuarray-compiling-notes",
        "gpuarray-compiling-recently",
        "gpuarray-compiling-long_ago",
    ]
    for name in names:
        (tmp_path / name / "shown").mkdir(parents=True)
        if "recently" not in name:
            os.utime(tmp_path / name, (0, 0))
    with commands.scratch_folder():
        pass
    assert sorted(os.listdir(tmp_path)) == names[:2]


def test_a_compiler_with_nowhere_to_work_names_the_setting(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "removed"))
    with pytest.raises(CompileError, match="Set TMPDIR"), commands.scratch_folder():
        pass


@pytest.mark.parametrize(
    ("kinds", "stored"),
    [("(built_in, raw)", 2), pytest.param("EVERY_KIND", 7, marks=pytest.mark.thorough)],
)
def test_eight_processes_fill_it_at_once(cache, monkeypatch, kinds, stored):
    needs_compiler()
    # A forked worker ends without waiting for a background compile, which could leave a draft.
    monkeypatch.setenv("GPUARRAY_JIT", "off")
    script = f"""
        import multiprocessing
        from support.compiled_kinds import *

        def work():
            start.wait(300)
            for kind in {kinds}:
                kind()

        forking = multiprocessing.get_context("fork")
        start = forking.Barrier(8)
        processes = [forking.Process(target=work, daemon=True) for _ in range(start.parties)]
        [process.start() for process in processes]
        assert not any([process.join() or process.exitcode for process in processes])
    """
    python(script)
    found = entries_in(cache)
    assert len(os.listdir(cache / "kernels")) == len(found) + 1  # the tally, and no draft
    assert len(found) >= stored and all(entries.read(path.stem) for path in found)
