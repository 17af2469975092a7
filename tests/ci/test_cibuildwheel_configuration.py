import tomllib

import pytest

from ci.generators import cibuildwheel
from ci.matrix import load

MATRIX = load()


def options(path, matrix=MATRIX):
    return tomllib.loads(cibuildwheel.files(matrix)[path])["tool"]["cibuildwheel"]


def test_the_builds_follow_the_matrix_and_are_neither_musl_nor_free_threaded():
    matrix = MATRIX.model_copy(update={"pythons": ["3.15"]})
    assert options("cibuildwheel.toml", matrix)["build"] == [
        "cp315-manylinux_x86_64",
        "cp315-manylinux_aarch64",
    ]
    assert options("wheels/rocm/cibuildwheel.toml", matrix)["build"] == ["cp315-manylinux_x86_64"]


@pytest.mark.parametrize("path", cibuildwheel.files(MATRIX))
def test_every_build_is_repaired_to_its_platforms_policy(path):
    repairs = {o["select"][1:]: o["repair-wheel-command"] for o in options(path)["overrides"]}
    for build in options(path)["build"]:
        machine = build.partition("manylinux_")[2]
        policy = MATRIX.platforms[f"linux-{machine}"].manylinux
        assert f"--plat {policy}_{machine} " in repairs[f"-manylinux_{machine}"]


@pytest.mark.parametrize("name", MATRIX.toolkits)
def test_a_toolkit_is_tested_beside_a_core_that_no_index_can_supply(name):
    toolkit = options(f"wheels/{name}/cibuildwheel.toml")
    assert "--no-index" in toolkit["before-test"].split()
    assert toolkit["test-command"].endswith(f"smoke_test.py {name}")
