import subprocess

import pytest

from ci import ROOT

matrix = pytest.importorskip("ci.matrix")

TEXT = (ROOT / matrix.FILE).read_text()


def load(folder, content):
    (folder / matrix.FILE).write_bytes(content if isinstance(content, bytes) else content.encode())
    return matrix.load(folder)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("    minimum_driver: 525\n", "", "toolkits.cuda12x.minimum_driver: is missing"),
        ("minimum_driver: 525", "min_driver: 525", "toolkits.cuda12x.min_driver: is not a field"),
        ("driver: 450", 'driver: "450"', "toolkits.cuda11x.minimum_driver: input should be"),
        ("[35, 50,", "[3.5, 50,", "toolkits.cuda11x.architectures.0: input should be"),
        ("[35, 50,", "[50, 50,", "toolkits.cuda11x.architectures: 50 is listed twice"),
        ("[35, 50,", "[50, 35,", "toolkits.cuda11x.architectures: must go from the oldest"),
        ("ptx: 90", "ptx: 87", "toolkits.cuda11x.ptx: must be the newest"),
        ("cuda: 13\n", "cuda: 14\n", "toolkits.cuda13x.cuda: the entry for CUDA 14 must be"),
        ('oldest: "11.2"', "oldest: 11.2", "toolkits.cuda11x.oldest: must be in quotes"),
        ('oldest: "11.2"', 'oldest: "10.2"', "toolkits.cuda11x.oldest: 10.2 is not a CUDA 11"),
        ("libnvrtc.so.12:", "libnvrtc.so.13:", "toolkits.cuda12x.libraries: must have NVRTC's"),
        ("      crt: nvidia-cuda-crt>=13,<14\n", "", "toolkits.cuda13x.headers.crt: is missing"),
        ("    nccl: nvidia-nccl-cu12>=2.18,<3\n", "", "toolkits.cuda12x.nccl: is missing"),
        ("  mpi4py: [", "  nccl: [", "extras.nccl: follows from each toolkit's entry"),
        ("[optuna>=3]", "[optuna; os_name=='nt']", "extras.optuna.0: optuna; os_name=='nt' must"),
        ("runtime==13", "runtime=13", "toolkits.cuda13x.build_requires.1: "),
        ("driver: 580\n", "driver: 58\n", "toolkits.cuda13x.minimum_driver: must be later"),
        ("nvrtc==13.5.*", "nvrtc-cu12==12.9.*", "toolkits.cuda13x.test_compilers: nvidia-cuda"),
        ("gfx942", "gfx1150", "toolkits.rocm.gfx: the wheel's check does not know gfx1150"),
        ("gfx942", "mi300", "toolkits.rocm.gfx.1: string should match"),
        ("[linux-x86_64]", "[windows]", "toolkits.rocm.platforms: windows is not among"),
        ("[linux-x86_64]", "[]", "toolkits.rocm.platforms: list should have at least 1"),
        ("image: rocm/", "image: $(id) rocm/", "toolkits.rocm.image: string should match"),
        ("  rocm:", "  rocm7:", "toolkits.rocm7.hip: one wheel serves every ROCm"),
        ("  cuda13x:", "  cuda12x:", "toolkits.cuda12x: is given again in line"),
        ("  cuda13x:", "  cuda13x: soon\n  other:", "toolkits.cuda13x: must be a mapping"),
        ('"2.0": ["3.11"', '"2.0": ["3.10"', "numpys.2.0: 3.10 is not among `pythons`"),
        ('"3.14"]\n\n#', '"3.14", "3.15"]\n\n#', "pythons: no entry of `numpys` lists 3.15"),
        ('pythons: ["3.11"', "pythons: [3.11", "pythons.0: must be in quotes"),
        ("  linux-aarch64: {", "  win-amd64: {", "platforms.win-amd64: string should match"),
        ("pythons: [", "pythons: [[", "cannot be read"),
        (TEXT, "", "the top level: must be a mapping"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named_by_its_entry_and_field(tmp_path, old, new, complaint):
    assert old in TEXT
    with pytest.raises(matrix.MatrixError) as raised:
        load(tmp_path, TEXT.replace(old, new))
    assert complaint in str(raised.value)


def test_all_the_faults_are_told_at_once(tmp_path):
    with pytest.raises(matrix.MatrixError) as raised:
        load(tmp_path, TEXT.replace("    ptx: 120\n", ""))
    assert str(raised.value).splitlines() == [
        f"compat_matrix.yaml: toolkits.{name}.ptx: is missing" for name in ("cuda12x", "cuda13x")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_on_windows(tmp_path, encoding):
    assert load(tmp_path, TEXT.replace("\n", "\r\n").encode(encoding)) == matrix.load()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the repository")
def test_the_version_is_written_in_one_place():
    # Saved reports are records of a release, and examples are projects with versions of their own.
    elsewhere = [":!tests/compat", ":!examples", ":!docs"]
    command = ["git", "grep", "-lwF", matrix.version(), "--", *elsewhere]
    found = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert found == ["core/src/gpuarray/_version.py"]
