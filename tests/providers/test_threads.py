"""The libraries under many threads and streams."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
from numpy.testing import assert_allclose

import gpuarray as xp

# In a process of its own, which the driver can be asked about apart from the other tests' workers.
CHURN = """
import threading
import gpuarray as xp
from gpuarray._providers.vendor.library import BLAS, SOLVER

a = xp.eye(300) + 1

def work():
    assert float((a @ a)[0, 1]) == 302
    assert abs(float(xp.linalg.solve(a, a).trace()) - 300) < 1e-6
    assert abs(complex(xp.fft.fft(a)[0, 0]) - 301) < 1e-6
    done.append(True)

def after(rounds):
    for _ in range(rounds):
        for thread in (threads := [threading.Thread(target=work) for _ in range(4)]):
            thread.start()
        for thread in threads:
            thread.join()
    xp.get_default_memory_pool().free_all_blocks()
    handles = max(sum(map(len, each.handles._spares.values())) for each in (BLAS, SOLVER))
    print(len(done), xp.get_default_memory_pool().total_bytes(), handles)

done = []
after(2)
after(125)
"""


def test_500_short_lived_threads_hold_no_more_than_a_few():
    run = subprocess.run([sys.executable, "-c", CHURN], check=True, capture_output=True, text=True)
    few, many = ([*map(int, line.split())] for line in run.stdout.splitlines())
    assert (few[0], many[0]) == (8, 508), run.stderr
    assert many[1] <= few[1] and many[2] <= 4


def test_threads_on_streams_of_their_own_get_their_own_results():
    def work(seed):
        host = numpy.random.default_rng(seed).random((200, 200)) + 20 * numpy.eye(200)
        with xp.cuda.Stream(non_blocking=True):
            a = xp.asarray(host)
            for _ in range(5):
                a = xp.fft.irfft2(xp.fft.rfft2(xp.linalg.solve(a, a @ a)), a.shape)
            assert_allclose(a.get(), host, atol=1e-9)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))
