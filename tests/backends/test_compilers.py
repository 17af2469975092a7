import subprocess
import sys

import pytest

from gpuarray._backends import hiprtc, host_compiler, nvrtc
from gpuarray._backends.interface import CompileError
from gpuarray._backends.rtc import Output

ARITHMETIC = 'extern "C" __global__ void f(float* x) { *x = sqrtf(x[1] * x[2] + x[3]) / x[4]; }'


@pytest.fixture(scope="module")
def compiler():
    return nvrtc.find(13) or pytest.skip("NVRTC 13 is not installed")


def test_nvrtc_keeps_to_ieee_arithmetic(compiler):
    ptx = compiler.build(ARITHMETIC, "sm_90", ".").ptx.decode()
    assert all(f"{operation}.rn.f32" in ptx for operation in ("mul", "add", "sqrt", "div"))
    assert "fma" not in ptx and "ftz" not in ptx


def test_a_gpu_newer_than_nvrtc_still_gets_code(compiler):
    assert compiler.compile(ARITHMETIC, "sm_99") == compiler.compile(ARITHMETIC, "sm_90")
    assert b".target" in compiler.compile(ARITHMETIC, "sm_990")


@pytest.mark.parametrize(
    ("known", "target", "built"),
    [
        ([80, 86, 87], "sm_89", "sm_86"),
        ([80, 86, 87], "sm_90", "compute_86"),
        ([90, 100, 101, 120], "sm_103", "sm_100"),
        ([80, 86], "sm_87", "compute_86"),
        ([80, 86, 87], "sm_87", "sm_87"),
    ],
)
def test_jetsons_and_other_gpus_never_get_each_others_code(
    compiler, monkeypatch, known, target, built
):
    monkeypatch.setattr(compiler, "architectures", known)
    monkeypatch.setattr(compiler, "build", lambda source, name, include: Output(name, name, ""))
    assert compiler.compile("", target) == built


@pytest.mark.parametrize("target", ["sm_35", "host"])
def test_nvrtc_refuses_other_targets(compiler, target):
    with pytest.raises(CompileError, match=target):
        compiler.compile(ARITHMETIC, target)


def test_nvrtc_reports_its_log(compiler):
    with pytest.raises(CompileError, match=r"kernel.cu\(2\).*never_declared"):
        compiler.compile('#include "portability.cuh"\nint x = never_declared;', "sm_90")


def test_nvrtc_of_another_major_is_not_used():
    assert nvrtc.find(99) is None


@pytest.mark.usefixtures("compiler")
def test_the_process_may_exit_during_a_background_compile():
    script = f"""if True:
        import threading
        from gpuarray._backends import interface, nvrtc

        def work():
            try:
                while True:
                    compiler.compile({ARITHMETIC!r}, "sm_90")
                    started.set()
            except interface.CompileError:
                pass

        compiler, started = nvrtc.find(13), threading.Event()
        threading.Thread(target=work, daemon=True).start()
        assert started.wait(60)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def test_no_host_compiler_is_not_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert host_compiler.find() is None
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert host_compiler.find() is None


def test_options_in_cxx_reach_the_compiler_and_its_identity(monkeypatch):
    monkeypatch.setenv("CXX", "c++")
    plain = host_compiler.find() or pytest.skip("there is no C++ compiler")
    monkeypatch.setenv("CXX", "c++ -DANSWER=42")
    defined = host_compiler.find()
    assert defined.identity != plain.identity
    assert defined.compile("static_assert(ANSWER == 42);", "host").startswith(b"\x7fELF")
    with pytest.raises(ValueError, match="sm_90"):
        plain.compile("", "sm_90")


@pytest.mark.parametrize("target", ["host", "sm_90"])
def test_headers_in_the_working_directory_are_ignored(target, monkeypatch, tmp_path):
    found = (host_compiler.find() if target == "host" else nvrtc.find(13)) or pytest.skip("absent")
    (tmp_path / "portability.cuh").write_text("#error a stranger's header")
    monkeypatch.chdir(tmp_path)
    assert found.compile('#include "portability.cuh"', target).startswith(b"\x7fELF")


def test_a_hiprtc_that_aborts_raises_and_spares_the_process(tmp_path):
    (tmp_path / "a.cpp").write_text("""
        #include <cstdio>
        #include <cstdlib>
        extern "C" void hiprtcGetErrorString() {}
        extern "C" void hiprtcCreateProgram() { puts("no header"), fflush(stdout), abort(); }
    """)
    library = tmp_path / "libhiprtc.so.6.0.1"
    subprocess.run(["c++", "-shared", "-fPIC", tmp_path / "a.cpp", "-o", library], check=True)
    ((_, compiler),) = hiprtc.attempts(str(tmp_path / "libamdhip64.so.6"))
    with pytest.raises(CompileError, match=r"hipRTC 6\.0 ended with status -6: no header"):
        compiler.compile("", "gfx942")
