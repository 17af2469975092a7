import shutil

import pytest

from gpuarray._backends.sources import directory_hash, include_directory, sources_hash


def test_the_hash_follows_names_and_contents_alone(tmp_path):
    copy = shutil.copytree(include_directory(), tmp_path / "copy")
    (copy / "portability.cuh~").write_text("an editor's backup")
    hashes = [directory_hash(f"{copy}/")]
    assert hashes == [sources_hash()]
    header = copy / "portability" / "cpu_block.h"
    header.write_text(header.read_text() + " ")
    hashes.append(directory_hash(str(copy)))
    header.rename(header.with_name("cpu_block2.h"))
    assert directory_hash(str(copy)) not in hashes and len(set(hashes)) == 2


def test_missing_sources_are_an_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="no kernel sources"):
        directory_hash(str(tmp_path))


def test_the_hash_follows_the_table_of_operations(tmp_path):
    hashes = set()
    for rows in ("add, subtract", "subtract, add"):
        (tmp_path / "operations.py").write_text(rows)
        hashes.add(directory_hash(include_directory(), str(tmp_path)))
    assert len(hashes) == 2
