"""The kernel cache keeps to its limit, and removes nothing but its own entries."""

import hashlib
import os
import time

import pytest

from gpuarray.__main__ import main
from gpuarray._cache import entries, pruning
from gpuarray._cache.folders import BUILDS, KERNELS
from support.cache_folders import entries_in, permissions_bind, python

CONTENT = bytes(4000)  # with its header it takes 4 KiB
KEYS = [entries.key_for(str(number)) for number in range(200)]


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("GPUARRAY_CACHE_SIZE", "40K")
    return tmp_path / "cache"


def store(numbers, section=KERNELS, days_ago=0):
    """As if each was last used a second after the one before."""
    for number in numbers:
        entries.write(KEYS[number], CONTENT, section)
        used = time.time() - days_ago * 24 * 3600 - len(KEYS) + number
        os.utime(os.path.join(section.paths()[0], KEYS[number] + pruning.SUFFIX), (used, used))


def held(folder):
    return sorted(KEYS.index(path.stem) for path in entries_in(folder))


def test_the_least_recently_used_go_first(cache):
    store(range(10), days_ago=1)
    assert entries.read(KEYS[0]) and held(cache) == [*range(10)]
    store([10])
    assert held(cache) == [0, *range(4, 11)]


def test_it_never_passes_the_limit_and_seldom_lists_the_folder(cache, monkeypatch):
    monkeypatch.setenv("GPUARRAY_CACHE_SIZE", "400K")
    listings, listing = [], pruning.listing
    monkeypatch.setattr(pruning, "listing", lambda part: listings.append(part) or listing(part))
    for number in range(200):
        store([number])
        assert min(number + 1, 80) <= len(os.listdir(cache / "kernels")) - 1 <= 100
    assert len(listings) == 6


@pytest.mark.parametrize("tally", [None, b"", b"\xff" * 9, bytes(9000)], ids=lambda b: b and len(b))
def test_a_lower_limit_holds_from_the_next_write_whatever_befell_the_tally(
    cache, monkeypatch, tally
):
    store(range(9))
    if tally is not None:
        (cache / "kernels" / "tally.gpuarray").write_bytes(tally)
    monkeypatch.setenv("GPUARRAY_CACHE_SIZE", "20K")
    store([9])
    assert held(cache) == [6, 7, 8, 9]


@pytest.mark.parametrize(("limit", "size"), [("0", 1), ("40K", 50_000)])
def test_an_entry_over_the_limit_is_not_stored_and_displaces_none(cache, monkeypatch, limit, size):
    store([0])
    monkeypatch.setenv("GPUARRAY_CACHE_SIZE", limit)
    entries.write(KEYS[1], bytes(size))
    assert (held(cache), entries.read(KEYS[0])) == ([0], CONTENT)


def test_a_build_larger_than_the_limit_keeps_its_entries_for_a_day_and_the_kernels_too(cache):
    store(range(5), days_ago=9)
    store(range(5), BUILDS, days_ago=2)
    store(range(5, 30), BUILDS)
    assert (held(cache / "kernels"), held(cache / "toolkit-build")) == (
        [*range(5)],
        [*range(5, 30)],
    )


def run(capsys, *words):
    status = main(["cache", *words])
    output = capsys.readouterr()
    return status, [" ".join(line.split()) for line in (output.out + output.err).splitlines()]


@pytest.mark.parametrize("how", ["pruning", "clear"])
def test_only_entries_are_removed_and_those_of_the_earlier_layout(cache, capsys, how):
    store([0])
    others = ["tuning.json", f"{KEYS[1]}.gpuarray", "kernels/tuning.json", "kernels/mine.gpuarray"]
    others += [f"kernels/{KEYS[2]}", f"kernels/below/{KEYS[3]}.gpuarray", "kernels/a.partial"]
    (cache / "kernels" / "below").mkdir()
    for name in others:
        (cache / name).write_bytes(bytes(50_000))
        os.utime(cache / name, (0, 0))
    (link := cache / "kernels" / f"{KEYS[4]}.gpuarray").symlink_to(cache / "tuning.json")
    (old := cache / "kernels" / KEYS[5]).write_bytes(hashlib.sha256(b"code").digest() + b"code")
    if how == "clear":
        assert run(capsys, "clear") == (0, [f"Removed 2 entries, 8 KiB, from {cache}"])
    else:
        store(range(10, 30))
        assert entries.read(KEYS[23]) == CONTENT
    assert (old.exists(), entries.read(KEYS[0])) == (False, None)
    assert link.exists() and all((cache / name).stat().st_size == 50_000 for name in others)


@pytest.mark.parametrize("how", ["pruning", "clear"])
def test_an_archive_is_ours_only_where_builds_kept_them(cache, capsys, how):
    archives = [cache / part.name / f"{KEYS[0][:32]}-90.zip" for part in (KERNELS, BUILDS)]
    for path in archives:
        path.parent.mkdir(0o700, parents=True)
        path.write_bytes(CONTENT)
        os.utime(path, (0, 0))
    if how == "clear":
        run(capsys, "clear")
    else:
        store(range(20))
        store(range(20), BUILDS)
    assert [path.exists() for path in archives] == [True, False]


def test_the_commands_count_both_sections_and_make_no_folder(cache, capsys):
    assert run(capsys, "info")[0] == run(capsys, "clear")[0] == 0
    assert not cache.exists()
    store(range(3))
    store([0], BUILDS)
    shown = [f"folder {cache}", "limit 40 KiB", "kernels 3 entries, 12 KiB"]
    assert run(capsys, "info") == (0, [*shown, "wheel builds 1 entry, 4 KiB"])
    assert run(capsys, "clear") == (0, [f"Removed 4 entries, 16 KiB, from {cache}"])
    assert not list(cache.glob("*/*"))


def test_clear_fails_aloud_if_entries_stay(cache, capsys):
    store(range(2))
    (cache / "kernels").chmod(0o500)
    with permissions_bind():
        status, (_, complaint) = run(capsys, "clear")
    assert status == 1 and "2 could not be removed: [Errno 13]" in complaint


def test_a_bad_limit_is_refused_even_where_nothing_is_written(capsys, monkeypatch):
    monkeypatch.setenv("GPUARRAY_CACHE_SIZE", "lots")
    with pytest.raises(ValueError, match="GPUARRAY_CACHE_SIZE='lots'"):
        entries.read(KEYS[0])
    with pytest.raises(SystemExit, match="2"):
        main(["cache", "info"])
    assert "such as 500M" in capsys.readouterr().err


def test_processes_that_read_write_prune_and_clear_at_once_see_only_whole_entries(cache):
    script = """
        import multiprocessing, random
        from gpuarray._cache import entries, pruning
        from gpuarray._cache.folders import KERNELS

        def work(seed):
            choose, hits = random.Random(seed).randrange, 0
            for step in range(300):
                key = entries.key_for(str(choose(30)))
                found = entries.read(key)
                assert found in (None, key.encode() * 60)
                hits += found is not None
                entries.write(key, key.encode() * 60)
                if step == seed * 10:
                    assert not pruning.clear(KERNELS)[1]
            return hits

        with multiprocessing.get_context("fork").Pool(8) as pool:
            assert sum(pool.map(work, range(8)))
    """
    python(script)
    assert len(held(cache)) <= 10 + 8  # each may have had one on its way
    assert not list(cache.rglob("*.partial"))
