"""What can only be seen in a new process."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support.children import child_environment

HERE = Path(__file__).parent


def python(*arguments, **settings):
    environment = child_environment(**settings)
    result = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def script(text, **settings):
    return python("-c", "from gpuarray import cuda\n" + textwrap.dedent(text), **settings)


@pytest.mark.parametrize("like_hip", [False, True])
def test_the_runtime_passes_its_tests_on_a_device_that_lags(monkeypatch, like_hip):
    if like_hip:
        monkeypatch.setenv("LAGGING_LIKE_HIP", "1")
    if not shutil.which(shlex.split(os.environ.get("CXX", "c++"))[0]):
        pytest.skip("needs a C++ compiler")
    files = [path for path in HERE.glob("*.py") if path.stem not in ("test_process", "conftest")]
    files.append(HERE.parent / "faults" / "test_freed_while_read.py")
    options = ["-q", "-p", "support.lagging_backend", "-p", "no:cacheprovider"]
    assert " passed" in python("-m", "pytest", *options, *sorted(files)).stdout


def test_the_back_end_is_chosen_once_and_not_at_import():
    result = script("""
        import time
        from concurrent.futures import ThreadPoolExecutor
        from gpuarray._backends import selection

        def select(original=selection.select):
            print("selected")
            time.sleep(0.05)  # lets the other threads arrive
            return original()

        selection.select = select
        cuda.Device(0), cuda.get_current_stream(), cuda.MemoryPool().used_bytes()
        print("imported")
        list(ThreadPoolExecutor(4).map(cuda.alloc, range(4)))
    """)
    assert result.stdout.split() == ["imported", "selected"]


def test_a_fault_that_nobody_waited_for_is_printed_at_exit():
    result = script("""
        from support.device_bytes import queue_fault
        queue_fault(cuda.Stream())
    """)
    assert result.stderr.count("ValueError: Integers to negative integer powers") == 1


def test_exit_is_clean_with_everything_still_alive():
    result = script("""
        import threading
        pool, stream, event = cuda.MemoryPool(), cuda.Stream(), cuda.Event()
        cuda.Stream.ptds.use()
        kept = [pool.malloc(8), cuda.alloc(8), cuda.alloc_pinned_memory(8), cuda.Memory(8)]
        kept.append(kept)
        kept[0].memset_async(0, 8, stream)
        kept[1].copy_to_host_async(kept[2].ptr, 8, cuda.ExternalStream(stream.ptr))
        event.record()
        started = threading.Event()

        def work():
            cuda.Stream.ptds.use()
            while True:
                cuda.alloc(8).memset(0, 8)
                started.set()

        threading.Thread(target=work, daemon=True).start()
        started.wait()
    """)
    assert result.stderr == ""


def test_the_sync_setting_raises_a_fault_at_its_launch():
    result = script(
        """
        import gpuarray as xp
        base, exponent = xp.arange(3), xp.arange(3) - 1
        try:
            base ** exponent
        except ValueError as error:
            print(error)
        """,
        GPUARRAY_SYNC="1",
    )
    assert "negative integer powers" in result.stdout
    assert result.stderr == ""
