import os
import subprocess
import sys

import pytest

from ci import ROOT
from gpuarray._version import __version__

matrix = pytest.importorskip("ci.matrix")
release = pytest.importorskip("ci.check_release")

ARM_CUDA = f"gpuarray_cuda12x-{__version__}-cp311-abi3-manylinux_2_28_aarch64.whl"


@pytest.fixture
def folder(tmp_path):
    for name in release.expected_files(matrix.load(), __version__):
        (tmp_path / name).touch()
    return tmp_path


def check(folder, ref="refs/heads/main"):
    command, settings = [sys.executable, "-m", "ci.check_release", folder], {"GITHUB_REF": ref}
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == bool(done.stderr)
    return done.stderr.splitlines()


def test_a_tag_must_be_the_version(folder):
    assert check(folder) == check(folder, f"refs/tags/v{__version__}") == []
    assert "the tag is v99" in check(folder, "refs/tags/v99")[0]


def test_no_wheel_may_be_missing_and_the_meta_wheel_goes_as_an_sdist_alone(folder):
    (folder / ARM_CUDA).rename(folder / (built := f"gpuarray_wheel-{__version__}-py3-none-any.whl"))
    assert check(folder) == [f"{ARM_CUDA} is missing", f"{built} is no part of the release"]
