import os

import pytest

from gpuarray import _settings
from gpuarray._matrix import WHEELS


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GPUARRAY_", "XDG_CACHE_HOME")):
            monkeypatch.delenv(name)


def read(name):
    return getattr(_settings, name.lower())()


@pytest.mark.parametrize(
    ("name", "default"),
    [
        ("BACKEND", None),
        ("VARIANT", None),
        ("JIT", "background"),
        ("SYNC", False),
        ("TF32", False),
        ("CPU_WARP_SIZE", 32),
        ("CPU_DEVICES", 1),
        ("DEVICE", 0),
        ("CACHE_SIZE", 2**30),
    ],
)
def test_unset_and_empty_give_the_default(monkeypatch, name, default):
    assert read(name) == default
    monkeypatch.setenv(f"GPUARRAY_{name}", " ")
    assert read(name) == default


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("BACKEND", "cpu", "cpu"),
        ("BACKEND", "CUDA", "cuda"),
        ("BACKEND", "cuda13x", "cuda13x"),
        ("VARIANT", " CUDA13x ", "cuda13x"),
        ("VARIANT", "cuda13", "cuda13x"),
        ("BACKEND", "ROCm", "rocm"),
        ("BACKEND", "cu12", "cuda12x"),
        *(("VARIANT", text, "cuda12x") for text in ("CUDA12x", "cuda12", "cu12", "\tcu128\r\n")),
        *(("VARIANT", text, "cuda12x") for text in ("CUDA 12.4", "cuda-12.x", "gpuarray-cuda12x")),
        *(("VARIANT", text, "rocm") for text in ("HIP", "rocm6.4")),
        ("VARIANT", "cu118", "cuda11x"),
        ("JIT", "blocking", "blocking"),
        ("JIT", "Off", "off"),
        ("SYNC", "1", True),
        ("SYNC", "0", False),
        ("TF32", "1", True),
        ("CPU_WARP_SIZE", "64", 64),
        ("CPU_DEVICES", "4", 4),
        ("DEVICE", " 3", 3),
        *(("CACHE_SIZE", text, 500 * 2**20) for text in ("500M", "500 MiB", "500mi", "524288000")),
        ("CACHE_SIZE", "1.5 GB", 1_500_000_000),
        ("CACHE_SIZE", "0", 0),
        ("CACHE_SIZE", "Unlimited", _settings.UNLIMITED),
    ],
)
def test_values_are_read_as_people_type_them(monkeypatch, name, text, value):
    monkeypatch.setenv(f"GPUARRAY_{name}", text)
    assert read(name) == value


@pytest.mark.parametrize(
    ("name", "text", "valid"),
    [
        ("BACKEND", "gpu", "cpu, cuda, cuda11x, cuda12x, cuda13x, rocm"),
        *(("VARIANT", text, "cpu, cuda11x, cuda12x, cuda13x, rocm") for text in ("cuda", "cu102")),
        ("JIT", "cu13", "background, blocking, off"),
        ("SYNC", "yes", "0, 1"),
        ("TF32", "on", "0, 1"),
        ("CPU_WARP_SIZE", "16", "32, 64"),
        ("CPU_DEVICES", "0", "15, 16"),
        ("DEVICE", "-1", "from 0"),
        *(("CACHE_SIZE", text, "0 or unlimited") for text in ("-1", "1,5G", "G", "50%", "1e9")),
    ],
)
def test_a_bad_value_raises_and_lists_the_valid_ones(monkeypatch, name, text, valid):
    monkeypatch.setenv(f"GPUARRAY_{name}", text)
    with pytest.raises(ValueError, match=f"GPUARRAY_{name}='{text}' .* {valid}$"):
        read(name)


@pytest.mark.parametrize(
    ("wheel", "text", "value"),
    [
        ("cuda12x", "", "all"),
        ("cuda12x", " All ", "all"),
        ("cuda12x", "NATIVE", "native"),
        ("cuda12x", "9.0;sm_86, 12.0 90", [86, 90, 120]),
        ("rocm", "gfx1100;GFX90A", ["gfx90a", "gfx1100"]),
    ],
)
def test_a_builds_architectures_are_read_as_people_type_them(monkeypatch, wheel, text, value):
    monkeypatch.setenv("GPUARRAY_ROCM_ARCHS" if wheel == "rocm" else "GPUARRAY_CUDA_ARCHS", text)
    assert _settings.architectures(WHEELS[wheel]) == value


@pytest.mark.parametrize(
    ("wheel", "text"),
    [("cuda12x", "gfx942"), ("cuda12x", "native,90"), ("rocm", "90"), ("rocm", "gfx950")],
)
def test_other_architectures_raise_and_the_toolkits_are_listed(monkeypatch, wheel, text):
    monkeypatch.setenv(variable := _settings.architectures_variable(WHEELS[wheel]), text)
    with pytest.raises(ValueError, match=f"{variable}='{text}' .* some of (50|gfx90a),"):
        _settings.architectures(WHEELS[wheel])


def test_the_config_setting_overrides_the_environment(monkeypatch):
    monkeypatch.setenv("GPUARRAY_VARIANT", "cuda13x")
    assert _settings.variant("cpu") == "cpu"


def test_the_cache_directory_follows_the_most_specific_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name, text, expected in [
        ("XDG_CACHE_HOME", "relative", ".cache/gpuarray"),
        ("XDG_CACHE_HOME", str(tmp_path / "xdg"), "xdg/gpuarray"),
        ("GPUARRAY_CACHE_DIR", "~/Kernels", "Kernels"),
        ("GPUARRAY_CACHE_DIR", "here", "here"),
    ]:
        monkeypatch.setenv(name, text)
        assert _settings.cache_dir() == str(tmp_path / expected)


@pytest.mark.parametrize("home", [None, "relative", "/nonexistent/home"])
def test_with_no_home_the_cache_is_a_temporary_folder_of_the_users(monkeypatch, tmp_path, home):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("HOME", home or "")
    if home is None:
        monkeypatch.delenv("HOME")
        monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert _settings.cache_dir() == str(tmp_path / f"gpuarray-cache-{os.geteuid()}")
