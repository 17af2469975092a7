"""For tests of the kernel cache: what is in it, and faults that bind root too."""

import contextlib
import ctypes
import os
import subprocess
import sys
import textwrap

import pytest

from support.children import child_environment


def entries_in(folder):
    return sorted(path for path in folder.rglob("*.gpuarray") if path.stem != "tally")


def python(script, *arguments, before=(), status=0):
    """The output of a script, run after the words `before`. It must write no error."""
    command = [*before, sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    done = subprocess.run(
        command, env=child_environment(), capture_output=True, text=True, timeout=600
    )
    assert (done.returncode, done.stderr) == (status, ""), done.stderr
    return done.stdout


def needs_root():
    if os.geteuid():
        pytest.skip("only root can make another user's files")


@contextlib.contextmanager
def permissions_bind():
    """This thread gives up root's power to read and write whatever the modes say."""
    libc = ctypes.CDLL(None)
    header, powers = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, powers) == 0
    effective = powers[0]
    powers[0] &= ~0b1110  # CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH and CAP_FOWNER
    assert libc.capset(header, powers) == 0
    try:
        yield
    finally:
        powers[0] = effective
        assert libc.capset(header, powers) == 0


def on_a_disk_of(size, folder):
    """The words before a command that give it alone a small file system at `folder`."""
    mount = f'mount -t tmpfs -o size={size},mode=700 none "$0" && exec "$@"'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(folder)]
    folder.mkdir(exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        if not subprocess.run([*words, "true"], capture_output=True).returncode:
            return words
    pytest.skip("this user cannot mount a file system")
