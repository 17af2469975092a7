"""Runs a Python script under mpiexec."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.children import child_environment

SECONDS = 300


def mpiexec():
    """The one beside the interpreter comes first, since that is the MPI that mpi4py finds."""
    pytest.importorskip("mpi4py")
    folders = [str(Path(sys.executable).parent), os.environ.get("PATH", "")]
    return shutil.which("mpiexec", path=os.pathsep.join(folders)) or pytest.skip("needs mpiexec")


def run_ranks(count, script, *arguments, **settings):
    """The finished job, with its two outputs joined in `stdout`. `settings` are variables."""
    environment = {
        **child_environment(),
        "PYTHONWARNINGS": "error",
        "GPUARRAY_JIT": "off",
        "OPENBLAS_NUM_THREADS": "1",
        # Without these, Open MPI starts no more ranks than there are cores.
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        **settings,
    }
    command = [mpiexec(), "-n", str(count), sys.executable, str(script), *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as job:
        try:
            output, _ = job.communicate(timeout=SECONDS)
        except BaseException as error:
            job.terminate()  # mpiexec then ends its ranks, which it cannot if it is killed
            try:
                error.add_note(job.communicate(timeout=30)[0])
            finally:
                job.kill()
            raise
    return subprocess.CompletedProcess(command, job.returncode, output)
