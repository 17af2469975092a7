"""The HIP back end, built for real and run against a mock runtime."""

import json
import shutil

import pytest

from gpuarray._backends.sources import sources_hash
from gpuarray._version import __version__
from support.bundles import MACHINES, bundle, code_object
from support.mock_wheel import EACH_CALL, EACH_ENTRY, MockWheel

pytestmark = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")

PACKAGE = f"""__version__ = "{__version__}"
SOURCES_HASH = "{sources_hash()}"
ARCHITECTURES = {tuple(MACHINES)}
PTX = None
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (modules := folder / "gpuarray_rocm" / "modules").mkdir(parents=True)
    (modules.parent / "__init__.py").write_text(PACKAGE)
    (modules / "a.fatbin").write_bytes(bundle({gfx: code_object(gfx) for gfx in MACHINES}))
    return MockWheel(folder, "rocm", "hip", "mock_hip.cpp", "libamdhip64.so.7")


def test_a_device_has_its_properties_and_a_target_without_its_features(wheel):
    script = "p = table.properties(); print([getattr(p, name) for name, _ in p._fields_])"
    fields = [b"Mock Instinct", b"gfx942", 9, 4, 64, 304, 2**16, 2**37, 304 << 18]
    assert wheel.run(script) == [str(fields)]


def test_each_entry_passes_its_arguments_on(wheel):
    assert wheel.run(EACH_ENTRY) == [f"{call} in 0" for call in EACH_CALL]


def test_pinned_memory_is_coherent_and_is_told_from_any_other(wheel):
    script = """
        table.make("pinned_allocate", 7)
        log()
        print([table.output(ctypes.c_int, "is_pinned", kind) for kind in range(4)])
        print(mock.hipGetLastError())
    """
    assert wheel.run(script) == [f"pin 7 {0x40000003} in 0", "[0, 1, 0, 0]", "0"]


def test_the_default_streams_other_name_never_reaches_hip(wheel):
    assert wheel.run('table.call("event_record", 6, 1); log()') == ["record 6 0 in 0"]


def test_a_dropped_stream_is_reused_and_not_destroyed(wheel):
    script = """
        os.environ["GPUARRAY_BACKEND"] = "rocm"
        from gpuarray import cuda
        for priority in (0, 0, -1, 0):
            cuda.Stream(priority=priority)
        log()
    """
    calls = [call for call in wheel.run(script) if "stream" in call]
    assert calls == ["stream 0 0 in 0", "stream 0 1 in 0"]


def test_another_librarys_device_is_put_back(wheel):
    script = 'table.call("device_synchronize", device=1); log()'
    assert wheel.run(script) == ["set 1 in 0", "synchronize in 1", "set 0 in 1"]


def test_the_runtime_is_given_its_devices_code_alone_and_may_keep_it(wheel):
    script = """
        path = backend.module_path("a").encode()
        table.make("module_open", path)
        mock.mock_image.restype = ctypes.c_void_p
        image = mock.mock_image()
        attempt(table.make, "module_open", path, device=1)
        print(ctypes.string_at(image, 4), ctypes.string_at(image + 64))
    """
    refusal, kept = wheel.run(script)
    assert "a.fatbin has no code for gfx1036" in refusal
    assert kept == r"b'\x7fELF' b'code for gfx942'"


def test_no_part_of_a_bundle_is_taken_for_the_whole(wheel):
    script = """
        whole = open(backend.module_path("a"), "rb").read()
        for length in range(len(whole)):
            attempt(table.load, whole[:length])
        attempt(table.make, "module_open", os.getcwd().encode())
        log()
    """
    lines = wheel.run(script)
    assert len(lines) > 512 and all("is not a whole code object" in line for line in lines)


def test_a_failure_has_its_status_and_leaves_no_error_for_other_libraries(wheel):
    script = """
        for error, entry in [(2, "memory_allocate"), (600, "stream_query"), (700, "event_query")]:
            mock.mock_fail(error)
            attempt(table.make if error == 2 else table.call, entry, 12345)
            print(mock.hipGetLastError())
    """
    full, first, busy, second, fault, advice, third = wheel.run(script)
    assert full.startswith("2 ") and "12345 bytes" in full
    assert fault.startswith("3 ") and "700" in fault and "rocgdb" in advice
    assert (busy, first, second, third) == ("1", "0", "0", "0")


def test_a_launch_failure_is_a_fault_only_where_no_launch_returns_it(wheel):
    script = """
        for action in lambda: table.launch(9, 1, 1, b"A"), lambda: table.call("event_query", 6):
            mock.mock_fail(719)
            attempt(action)
            mock.mock_fail(0)
            attempt(table.call, "memory_info", 0, 0)
    """
    refused, usable, *faults = wheel.run(script)
    assert "for grid" in refused and usable == "0"
    assert ["rocgdb" in line for line in faults] == [False, True, False, True]


def test_a_launch_of_more_threads_than_the_hardware_counts_is_refused(wheel):
    script = "for blocks in (2**24 - 1, 2**24): attempt(table.launch, 9, blocks, 256, b'A')"
    assert wheel.run(script) == [
        "None",
        f"3 {2**32} threads are more than one launch can have on this GPU, which is {2**32 - 1}: "
        "work on the array in parts",
    ]


def test_a_runtime_that_does_not_start_is_reported(wheel):
    (line,) = wheel.run(init=101)
    assert "could not start the driver: it failed (mockError, 101)" in line


def test_a_source_build_for_other_gpus_is_refused(wheel):
    (line,) = wheel.run(before="import gpuarray_rocm as p; p.ARCHITECTURES = ('gfx90a',)")
    assert "has kernels for gfx90a, not for gfx942" in line and "GPUARRAY_ROCM_ARCHS" in line


def test_a_runtime_that_the_process_has_already_is_the_one_used(wheel, tmp_path):
    bundled = shutil.copy(wheel.folder / "libamdhip64.so.7", tmp_path / "libamdhip64.so")
    script = """
        print({line.split()[-1] for line in open("/proc/self/maps") if "amdhip" in line})
        print(backend.compiler())
    """
    loaded = wheel.run(script, before=f"import ctypes; ctypes.CDLL({str(bundled)!r})")
    assert loaded == [str({str(bundled)}), "None"]


def test_the_doctor_notes_that_there_is_no_hiprtc(wheel):
    done = wheel.python("-m", "gpuarray", "doctor", "--json", backend="rocm")
    report = json.loads(done.stdout)
    assert report["backend"] == "rocm"
    assert any("no hipRTC beside" in note["cause"] for note in report["notes"])
