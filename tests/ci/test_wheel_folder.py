import pytest

from ci import wheel_folder

CORE = "gpuarray_core-1.0-cp311-cp311-manylinux_2_28_x86_64.whl"
TOOLKIT = "gpuarray_cuda12x-1.0-cp311-abi3-manylinux2014_x86_64.manylinux_2_17_x86_64.whl"
OTHERS = {
    "gpuarray_core-1.0-cp312-cp312-manylinux_2_28_x86_64.whl",
    "gpuarray_core-1.0-cp311-cp311-manylinux_2_28_aarch64.whl",
    "gpuarray_wheel-1.0.tar.gz",
    TOOLKIT,
}


def fill(folder, names):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (("core", "1.0", "3.11", "x86_64"), [CORE]),
        (("core", "1.0", "3.13", "x86_64"), []),
        (("core", "1.0.1", "3.11", "x86_64"), []),
        (("cuda12x", "1.0", "3.14", "x86_64"), [TOOLKIT]),
        (("cuda12x", "1.0", "3.14", "aarch64"), []),
    ],
)
def test_only_wheels_for_the_version_python_and_processor_are_found(tmp_path, wanted, expected):
    folder = fill(tmp_path, {CORE, *OTHERS})
    assert [path.name for path in wheel_folder.find(folder, *wanted)] == expected


def test_a_new_wheel_replaces_its_rivals_and_nothing_else(tmp_path):
    rivals = {"gpuarray_core-1.0-cp311-cp311-linux_x86_64.whl", CORE.replace("1.0", "1.1")}
    folder = fill(tmp_path / "dist", rivals | OTHERS)
    wheel_folder.put(fill(tmp_path, [CORE]) / CORE, folder, "x86_64")
    assert {path.name for path in folder.iterdir()} == {CORE, *OTHERS}
