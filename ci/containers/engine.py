"""Docker or podman, whichever works."""

from __future__ import annotations

import os
import resource
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import nox

__all__ = ["ENGINES", "Engine", "certificates"]

ENGINES = ("podman", "docker")
_SECONDS_TO_ANSWER = 60


def certificates() -> Path | None:
    """The CA bundle that downloads here are set to trust, and so a container's must too."""
    named = os.environ.get("PIP_CERT") or os.environ.get("SSL_CERT_FILE")
    return Path(named).resolve() if named else None


class Engine:
    """A session's container engine: the one that is named, or else the first that works."""

    def __init__(self, session: nox.Session, name: str | None) -> None:
        self.session = session
        faults = []
        for candidate in [name] if name else ENGINES:
            if not (fault := _fault(candidate)):
                self.name = candidate
                return
            faults.append(f"{candidate}: {fault}")
        session.error("\n  ".join(["This needs a container engine that works.", *faults]))

    @property
    def limits(self) -> list[str]:
        """Options that keep a container within this process's resource limits.

        As root, podman raises them, and so cannot start a container from inside another sandbox.
        """
        if self.name != "podman" or os.geteuid() != 0:
            return []
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        # podman lowers its own limit on processes to the kernel's.
        processes = int(Path("/proc/sys/kernel/pid_max").read_text())
        if (ours := resource.getrlimit(resource.RLIMIT_NPROC)[1]) != resource.RLIM_INFINITY:
            processes = min(processes, ours)
        return [f"--ulimit=nofile={files}:{files}", f"--ulimit=nproc={processes}:{processes}"]

    def has(self, image: str) -> bool:
        """Whether the image is on this machine."""
        command = [self.name, "image", "inspect", image]
        return subprocess.run(command, capture_output=True).returncode == 0

    def obtain(self, image: str, pull: bool) -> str:
        """See that the image is on this machine, and return its name."""
        if pull:
            self.call("pull", image)
        elif not self.has(image):
            self.session.error(f"{self.name} has no image {image}. Add --pull to fetch it.")
        return image

    def call(self, *arguments: str | Path) -> None:
        """Run one of the engine's commands."""
        self.session.run(self.name, *arguments, external=True)

    def output(self, *arguments: str | Path, success_codes: tuple[int, ...] = (0,)) -> str:
        """Run one of the engine's commands, and return what it prints."""
        printed = self.session.run(
            self.name,
            *arguments,
            external=True,
            silent=True,
            stderr=None,
            success_codes=success_codes,
        )
        return str(printed).strip()

    def build(
        self, tag: str, file: Path, context: Path, values: Mapping[str, str], stage: str = ""
    ) -> None:
        """Build an image from these build arguments. It downloads as this machine would."""
        options = [f"--build-arg={name}={value}" for name, value in values.items()]
        if "PIP_INDEX_URL" in os.environ:
            options.append("--build-arg=PIP_INDEX_URL")  # by name, since it may hold a token
        if stage:
            options.append(f"--target={stage}")
        # As a secret, it stays out of the image's layers.
        if bundle := certificates():
            options.append(f"--secret=id=certificates,src={bundle}")
        if self.name == "podman":
            options += ["--pull-never", *self.limits]
        self.call("build", "--network=host", *options, f"--tag={tag}", f"--file={file}", context)

    def offline(self, *options: str) -> list[str]:
        """The start of a command that runs a local image once, with no network."""
        return ["run", "--rm", "--pull=never", "--network=none", *self.limits, *options]


def _fault(name: str) -> str:
    """Why an engine is of no use, or nothing. `info` fails for a client that has no daemon."""
    if not shutil.which(name):
        return "it is not installed"
    try:
        done = subprocess.run(
            [name, "info"], capture_output=True, text=True, timeout=_SECONDS_TO_ANSWER
        )
    except subprocess.TimeoutExpired:
        return f"it did not answer in {_SECONDS_TO_ANSWER} s"
    if done.returncode == 0:
        return ""
    return done.stderr.strip().partition("\n")[0] or f"`info` ended with {done.returncode}"
