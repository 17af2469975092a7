"""Real pip and uv, a package index on the loopback interface, and environments to install into."""

import contextlib
import functools
import http.server
import json
import os
import re
import subprocess
import sys
import threading
import venv
from pathlib import Path
from typing import NamedTuple

import pytest

META_WHEEL = Path(__file__).parents[2] / "meta_wheel"
FIRST_USE = "import gpuarray as xp; print(int(xp.arange(5).sum()), xp.cuda.get_backend_name())"


def call_hook(project, call):
    """Run a hook of the meta-wheel with the standard library only, and return what it does."""
    script = f"import meta_backend; print(meta_backend.{call})"
    command = [sys.executable, "-E", "-S", "-B", "-c", script]
    return subprocess.check_output(command, cwd=project, text=True).strip()


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serve_index(files, folder):
    """Serve the wheels and sdists in `files`. Yields the index's URL."""
    for file in files.iterdir():
        project = folder / file.name.partition("-")[0].replace("_", "-")
        project.mkdir(exist_ok=True)
        (project / file.name).symlink_to(file)
    handler = functools.partial(_QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class FirstUse(NamedTuple):
    backend: str
    warning: str

    @property
    def command(self):
        return re.search("Run `([^`]*)`", self.warning)[1]


class Environment:
    """A virtual environment, not activated. `pip` is pip's package folder, or None for uv."""

    def __init__(self, folder, pip, index, cache):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin" / "python"
        (self.site,) = folder.glob("lib/*/site-packages")
        self._settings = {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_INDEX_URL": index,
            "PIP_CACHE_DIR": str(cache / "pip"),
            "UV_NO_CONFIG": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_DEFAULT_INDEX": index,
            "UV_CACHE_DIR": str(cache / "uv"),
            "no_proxy": "127.0.0.1",
            # The fake NVRTC cannot compile.
            "GPUARRAY_JIT": "off",
            "PATH": os.defpath,
        }
        if pip:
            for path in [pip, *pip.parent.glob("pip-*.dist-info")]:
                (self.site / path.name).symlink_to(path)
            self.tool, self._target = [self.python, "-m", "pip"], []
        else:
            tools = cache / "tools"
            tools.mkdir(parents=True, exist_ok=True)
            if not (tools / "uv").exists():
                (tools / "uv").symlink_to(pytest.importorskip("uv").find_uv_bin())
            self._settings["PATH"] += f"{os.pathsep}{tools}"
            self.tool, self._target = ["uv", "pip"], ["--python", self.python]

    def variables(self):
        others = ("PIP_", "UV_", "PYTHONPATH", "VIRTUAL_ENV")
        return {k: v for k, v in os.environ.items() if not k.startswith(others)} | self._settings

    def run(self, *command, status=0, input=None, **settings):
        """Run with no terminal, outside the checkout. A `status` of None allows any."""
        done = subprocess.run(
            command,
            env=self.variables() | settings,
            cwd=self.folder.parent,
            input=input,
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def shell(self, command):
        return self.run("sh", "-c", command)

    def install(self, *arguments, status=0):
        """Returns the installer's output."""
        done = self.run(*self.tool, "install", *self._target, *arguments, status=status)
        return done.stdout + done.stderr

    def uninstall(self, name):
        self.run(*self.tool, "uninstall", *(self._target or ["--yes"]), name)

    def packages(self):
        """The names of what is installed, less pip and the prefix `gpuarray-`."""
        names = {path.name.partition("-")[0] for path in self.site.glob("*.dist-info")} - {"pip"}
        return {name.replace("_", "-").removeprefix("gpuarray-") for name in names}

    def first_use(self, before="", **settings):
        """Compute something, after the shell command `before`."""
        script = f'{before}\nexec "$0" -c "$1"'
        done = self.run("sh", "-c", script, self.python, FIRST_USE, **settings)
        total, backend = done.stdout.rpartition("line end")[2].split()
        assert total == "10"
        assert done.stderr.count("Warning") == bool(done.stderr), done.stderr
        return FirstUse(backend, done.stderr)

    def doctor(self, *options, status=None, **settings):
        return self.run(
            self.python, "-m", "gpuarray", "doctor", *options, status=status, **settings
        )

    def report(self, **settings):
        done = self.doctor("--json", **settings)
        assert done.stderr == ""
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["healthy"] else 1)
        return report
