"""The kernel cache is its user's, and holds no code that another could have written."""

import os
import stat
import tempfile
from pathlib import Path

import pytest

from gpuarray._cache import entries, health, pruning
from gpuarray._cache.folders import KERNELS
from support.cache_folders import entries_in, needs_root, python

KEY, OTHER_USER = entries.key_for("a"), 23456


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("GPUARRAY_CACHE_SIZE", raising=False)
    return tmp_path / "cache"


def modes(*paths):
    return [stat.S_IMODE(path.stat().st_mode) & 0o777 for path in paths]


@pytest.mark.parametrize("umask", [0, 0o002, 0o277])
def test_what_it_makes_is_private_whatever_the_umask(cache, umask):
    before = os.umask(umask)
    try:
        entries.write(KEY, b"code")
    finally:
        os.umask(before)
    assert modes(cache, cache / "kernels", *cache.glob("*/*")) == [0o700, 0o700, 0o600, 0o600]


def test_a_file_system_that_refuses_to_change_modes_still_holds_a_cache(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "fchmod", refuse)
    entries.write(KEY, b"code")
    assert entries.read(KEY) == b"code"


@pytest.mark.parametrize("mode", [0o775, 0o1777])
def test_folders_that_others_can_write_keep_their_modes_and_still_hold_a_cache(cache, mode):
    (cache / "kernels").mkdir(parents=True)
    shared = [cache.parent, cache, cache / "kernels"]
    for folder in shared:
        folder.chmod(mode)
    assert [problem.command for problem in health.problems()] == [f"chmod go-w {cache}/kernels"]
    entries.write(KEY, b"code")
    assert (entries.read(KEY), health.problems()) == (b"code", [])
    assert modes(*shared) == [mode & 0o777] * 3
    assert entries_in(cache)[0].parent.name == f"kernels-{os.geteuid()}"


@pytest.mark.parametrize("what", ["entry", "folder"])
@pytest.mark.parametrize("opening", [stat.S_IWGRP, stat.S_IWOTH, "another owner"])
def test_what_another_user_could_have_written_is_not_read(cache, what, opening):
    entries.write(KEY, b"code")
    path = entries_in(cache)[0] if what == "entry" else cache / "kernels"
    if opening == "another owner":
        needs_root()
        os.chown(path, OTHER_USER, -1)
    else:
        path.chmod(0o700 | opening)
    assert entries.read(KEY) is None
    entries.write(KEY, b"compiled again")
    assert entries.read(KEY) == b"compiled again"


def test_with_no_folder_of_its_own_it_stores_nothing_and_says_why(cache):
    for path in map(Path, KERNELS.paths()):
        path.mkdir(parents=True)
        path.chmod(0o777)
    entries.write(KEY, b"code")
    assert not list(cache.glob("*/*"))
    assert ["other users can write" in problem.cause for problem in health.problems()] == [True] * 2


def test_a_link_to_a_folder_of_the_users_is_followed(cache, tmp_path):
    (tmp_path / "scratch").mkdir(0o700)
    cache.mkdir()
    (cache / "kernels").symlink_to(tmp_path / "scratch")
    entries.write(KEY, b"code")
    assert (entries.read(KEY), len(entries_in(tmp_path / "scratch"))) == (b"code", 1)


def test_a_user_reads_what_root_filled_and_keeps_their_own_beside_it(monkeypatch):
    needs_root()
    script = f"""
        import os
        from gpuarray._cache import entries, health, pruning
        from gpuarray._cache.folders import KERNELS

        os.setuid({OTHER_USER})
        entries.write(own := entries.key_for("b"), b"own")
        print(entries.read("{KEY}"), entries.read(own), health.problems())
        print(pruning.clear(KERNELS)[1], entries.read("{KEY}"), entries.read(own))
        entries.write(own, b"own")
    """
    # The other user cannot reach the folders of pytest.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("GPUARRAY_CACHE_DIR", folder)
        entries.write(KEY, b"root")
        for path in Path(folder).rglob("*"):
            path.chmod(0o755)
        os.chmod(folder, 0o1777)
        assert python(script) == "b'root' b'own' []\n[] b'root' None\n"
        assert entries.read(entries.key_for("b")) is None
        pruning.clear(KERNELS)
        assert [path.stat().st_uid for path in entries_in(Path(folder))] == [OTHER_USER]
