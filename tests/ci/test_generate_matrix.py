import shutil
import subprocess
import sys
import tomllib

import pytest

from ci import ROOT

yaml = pytest.importorskip("yaml")
pytest.importorskip("pydantic")

INVOLVED = [
    *("*.yaml", "*.toml", "meta_wheel/*.toml", "wheels/*/*.toml", "core/src/*/_matrix.py"),
    *("docs/install.md", ".github/workflows/*"),
]
NEW_TOOLKIT = """
  cuda14x:
    cuda: 14
    oldest: "14.0"
    minimum_driver: 640
    architectures: [80, 90, 110, 130]
    ptx: 130
    platforms: [linux-aarch64]
    build_requires: [nvidia-cuda-nvrtc==14.0.*]
    libraries: {libnvrtc.so.14: nvidia-cuda-nvrtc>=14, libcublas.so.14: nvidia-cublas>=14}
    nccl: nvidia-nccl-cu14>=3
    headers: {runtime: runtime>=14, crt: crt>=14, cccl: cccl>=14, curand: curand>=11}
    test_compilers: [nvidia-cuda-nvrtc==14.0.*]
    image: python:3.14-slim
    hardware: []
"""


def run(root, *options):
    command = [sys.executable, ROOT / "ci/generate_matrix.py", "--root", root, *options]
    return subprocess.run(command, capture_output=True, text=True)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def checkout(tmp_path):
    for path in (path for pattern in INVOLVED for path in ROOT.glob(pattern)):
        copy = tmp_path / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return tmp_path


def test_a_new_toolkit_takes_one_entry_and_one_command(checkout):
    with open(checkout / "compat_matrix.yaml", "a") as matrix:
        matrix.write(NEW_TOOLKIT)
    before = contents(checkout)
    assert "wheels/cuda14x/pyproject.toml is out of date" in run(checkout, "--check").stderr
    assert contents(checkout) == before
    assert run(checkout).returncode == 0
    assert run(checkout, "--check").returncode == 0

    project = tomllib.loads((checkout / "wheels/cuda14x/pyproject.toml").read_text())
    assert "nvidia-cuda-nvrtc==14.0.*" in project["build-system"]["requires"]
    assert project["project"]["optional-dependencies"] == {
        "ctk": [
            *("nvidia-cuda-nvrtc>=14", "nvidia-cublas>=14"),
            *("runtime>=14", "crt>=14", "cccl>=14", "curand>=11"),
        ],
        "nvrtc": ["nvidia-cuda-nvrtc>=14"],
        "nccl": ["nvidia-nccl-cu14>=3"],
        **tomllib.loads((checkout / "pyproject.toml").read_text())["project"][
            "optional-dependencies"
        ],
    }
    module = {}
    exec((checkout / "core/src/gpuarray/_matrix.py").read_text(), module)
    assert module["WHEELS"]["cuda14x"].minimum_driver == 640
    row = "| 640 | 8.0, 9.0, 13.0 | 11.0 | 13.0 | aarch64 | compiled, not run on hardware |"
    assert row in (checkout / "docs/install.md").read_text()
    for workflow, job, field in [
        ("test", "toolkit", {"session": "test-cuda14"}),
        ("wheels", "toolkit", {"name": "cuda14x"}),
        ("images", "build", {"variant": "cuda14x"}),
    ]:
        jobs = yaml.safe_load((checkout / f".github/workflows/{workflow}.yml").read_text())["jobs"]
        cases = [
            c for c in jobs[job]["strategy"]["matrix"]["include"] if field.items() <= c.items()
        ]
        assert [case["machine"] for case in cases] == ["aarch64"]


def test_the_oldest_python_and_numpy_reach_every_wheel(checkout):
    edit(checkout / "compat_matrix.yaml", '"3.11", ', "")
    edit(checkout / "compat_matrix.yaml", '  "2.0": ["3.12"]\n', "")
    assert run(checkout).returncode == 0
    projects = [tomllib.loads(path.read_text()) for path in checkout.rglob("pyproject.toml")]
    assert [p["project"]["requires-python"] for p in projects] == [">=3.12"] * 6
    assert '"numpy>=2.1"' in (checkout / "pyproject.toml").read_text()
    assert 'py-api = "cp312"' in (checkout / "wheels/rocm/pyproject.toml").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("core/src/gpuarray/_matrix.py", "580", "581"),
        ("wheels/cuda12x/pyproject.toml", "12.9", "12.8"),
        ("pyproject.toml", "numpy>=2.0", "numpy>=1.0"),
        ("docs/install.md", "| 525 |", "| 520 |"),
        (".github/workflows/release.yml", "id-token", "contents"),
    ],
)
def test_an_edit_by_hand_fails_the_check_and_the_command_undoes_it(checkout, name, old, new):
    before = contents(checkout)
    edit(checkout / name, old, new)
    result = run(checkout, "--check")
    assert (result.returncode, result.stderr.split()[0]) == (1, name)
    assert run(checkout).stdout == f"Wrote {name}\n"
    assert contents(checkout) == before


def test_a_wheel_that_has_left_the_matrix_is_pointed_out(checkout):
    shutil.copytree(checkout / "wheels/cuda11x", checkout / "wheels/cuda10x")
    assert "wheels/ holds cuda10x" in run(checkout, "--check").stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("compat_matrix.yaml", "driver: 525", "driver: new", "toolkits.cuda12x.minimum_driver"),
        ("docs/install.md", "<!-- End", "", "docs/install.md cannot be updated"),
    ],
)
def test_a_failure_says_why_and_writes_nothing(checkout, name, old, new, message):
    edit(checkout / "compat_matrix.yaml", "driver: 450", "driver: 451")
    edit(checkout / name, old, new)
    before, result = contents(checkout), run(checkout)
    assert (result.returncode, contents(checkout)) == (1, before)
    assert message in result.stderr and "Traceback" not in result.stderr
