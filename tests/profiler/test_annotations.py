"""Ranges, marks and `profile`, with a mock in the place of NVTX and rocTX."""

import ctypes
import functools
import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import gpuarray as xp
import gpuarray._providers as providers
from gpuarray._backends import markers
from gpuarray._matrix import WHEELS
from gpuarray._providers.vendor import profiling
from gpuarray._runtime import backend
from gpuarray._runtime.stream import thread_state
from gpuarray.cuda import nvtx
from gpuarray.profiler import profile, time_range

LISTENER = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_int64)
PROFILERS = ("NVTX_INJECTION64_PATH", "ROCP_TOOL_LIBRARIES", "HSA_TOOLS_LIB", "LD_PRELOAD")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "nvidia/cu13/lib/libnvtx3interop.so.1"
    path.parent.mkdir(parents=True)
    source = Path(__file__).with_name("mock_markers.cpp")
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    subprocess.run([*compiler, "-shared", "-fPIC", source, "-o", path], check=True)
    return path


@pytest.fixture(autouse=True)
def afresh(monkeypatch):
    """No library is chosen, and no profiler is attached."""
    monkeypatch.setattr(markers, "load", functools.cache(markers.load.__wrapped__))
    monkeypatch.setattr(nvtx, "_markers", functools.cache(nvtx._markers.__wrapped__))
    for name in PROFILERS:
        if "libasan" not in os.environ.get(name, ""):  # which a sanitized child needs
            monkeypatch.delenv(name, raising=False)


def pretend(monkeypatch, toolkit):
    started = SimpleNamespace(toolkit=toolkit and WHEELS[toolkit])
    monkeypatch.setattr(nvtx, "backend", SimpleNamespace(started=lambda: started))


@pytest.fixture
def timeline(library, monkeypatch):
    """The library's calls as text, among this thread's launches."""
    events = []

    @LISTENER
    def listener(call, message, number):
        text = f"{call.decode()} {message.decode()}".strip()
        events.append(text if number < 0 else f"{text} {number:X}")

    ctypes.CDLL(library).listen_with(listener)
    monkeypatch.setattr(markers, "_candidates", lambda family: ["/no/such/library", str(library)])
    pretend(monkeypatch, "cuda13x")
    xp.cuda.Device().synchronize()
    thread_state().keep_journal(events)
    yield events
    thread_state().keep_journal(None)


def outline(events):
    """The markers, and the operation of each deferred launch."""
    markers = ("push", "pop", "mark", "start", "stop")
    found = (each[0][-1] if isinstance(each, tuple) else each for each in events)
    return [each for each in found if each.startswith((*markers, "sin", "cos", "exp"))]


def test_messages_and_colours_reach_the_library(timeline):
    nvtx.RangePush("plain é")
    nvtx.RangePush("first", 0)
    nvtx.RangePush("round again", id_color=8)
    nvtx.RangePushC("own", 0x80123456)
    nvtx.Mark("a")
    nvtx.Mark("b", 1)
    nvtx.MarkC("c", color=0xFFFFFFFF)
    nvtx.RangePop()
    assert nvtx.available
    assert timeline == [
        *("push plain é", "push first FF00FF00", "push round again FF0000FF", "push own 80123456"),
        *("mark a", "mark b FF0000FF", "mark c FFFFFFFF", "pop"),
    ]


def test_one_range_nests_and_names_each_function_that_it_decorates(timeline):
    shared = time_range(argb_color=1)

    @shared
    def countdown(n):
        return countdown(n=n - 1) if n else shared(abs)(-3)

    block = time_range("block", color_id=0)
    with block as entered, block:
        assert countdown(1) == 3
    assert entered is block and countdown.__name__ == "countdown"
    pushes = [*["push block FF00FF00"] * 2, *["push countdown 1"] * 2, "push abs 1"]
    assert timeline == pushes + ["pop"] * 5


def test_a_range_closes_when_its_function_raises(timeline):
    with pytest.raises(ZeroDivisionError):
        time_range("division")(divmod)(1, 0)
    assert timeline == ["push division", "pop"]


def test_deferred_work_is_launched_in_the_range_that_recorded_it(timeline, deferring):
    x = xp.asarray([0.0, 1.0])
    results = [xp.sin(x)]
    assert not outline(timeline)
    with time_range("outer"):
        results.append(time_range("inner")(xp.cos)(x))
        results.append(xp.exp(x))
    assert outline(timeline) == ["sin", "push outer", "push inner", "cos", "pop", "exp", "pop"]


def test_only_a_range_with_sync_waits(timeline):
    with xp.cuda.Stream() as stream:
        stream.begin_capture()  # during which every wait raises
        with time_range("free"):
            pass
        with pytest.raises(RuntimeError, match="Cannot wait"), time_range("opening", sync=True):
            pass
        stream.end_capture()
        with pytest.raises(RuntimeError, match="Cannot wait"), time_range("closing", sync=True):
            stream.begin_capture()
        stream.end_capture()
    assert timeline == ["push free", "pop", "push closing", "pop"]


def test_a_profile_holds_its_own_deferred_work_and_stops_on_an_error(
    timeline, deferring, monkeypatch
):
    collect = providers.profiling.collect

    def noted(on):
        collect(on)
        timeline.append("start" if on else "stop")

    monkeypatch.setattr(providers.profiling, "collect", noted)
    x = xp.asarray([0.0, 1.0])
    results = [xp.sin(x)]
    with pytest.raises(KeyError), profile():
        results.append(xp.cos(x))
        raise KeyError
    assert outline(timeline) == ["sin", "start", "cos", "stop"]


def test_rocm_uses_roctx_for_ranges_and_for_profiles(timeline, monkeypatch):
    pretend(monkeypatch, "rocm")
    monkeypatch.setattr(profiling, "DRIVER", SimpleNamespace(family="rocm"))
    monkeypatch.setattr(providers, "profiling", profiling)
    with profile(), time_range("step", color_id=3):
        nvtx.MarkC("now", 5)
    assert timeline == ["amd resume 0", "amd push step", "amd mark now", "amd pop", "amd pause 0"]


def test_the_library_of_a_python_package_is_found(library, monkeypatch):
    monkeypatch.syspath_prepend(library.parents[3])
    assert next(filter(os.path.isabs, markers._candidates("cuda"))) == str(library)


@pytest.mark.parametrize(
    ("toolkit", "variable", "advice"),
    [
        (None, "NVTX_INJECTION64_PATH", "install nvidia-nvtx"),
        ("rocm", "ROCP_TOOL_LIBRARIES", "install rocprofiler-sdk-roctx"),
    ],
)
def test_a_missing_library_is_reported_once_and_only_under_a_profiler(
    monkeypatch, toolkit, variable, advice
):
    pretend(monkeypatch, toolkit)
    monkeypatch.setattr(markers, "_candidates", lambda family: [])
    with time_range("silent"):
        assert not nvtx.available
    nvtx._markers.cache_clear()
    monkeypatch.setenv(variable, "/opt/librocprofiler-sdk-tool.so")
    with pytest.warns(RuntimeWarning, match=advice) as caught, time_range("a"), time_range("b"):
        pass
    assert [each.filename for each in caught] == [__file__]


def test_a_range_starts_no_back_end():
    script = (
        "import gpuarray.profiler\n"
        "with gpuarray.profiler.time_range('loading'): pass\n"
        f"print({backend.__name__}.started())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "None\n", done.stderr


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: time_range(abs), TypeError, r"write @time_range\(\)"),
        (lambda: time_range("a", 1, 2), ValueError, "color_id=1 and argb_color=2"),
        (lambda: time_range().__enter__(), ValueError, "needs a message"),
        (lambda: time_range("a")(3), TypeError, "decorates a function"),
        (lambda: time_range("a", argb_color=2**32).__enter__(), ValueError, "0x100000000"),
        (lambda: nvtx.RangePush(b"a"), TypeError, "str, not bytes"),
        (lambda: nvtx.Mark("a", 1.5), TypeError, "integer"),
    ],
)
def test_bad_arguments_raise_and_open_nothing(timeline, call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert not timeline
