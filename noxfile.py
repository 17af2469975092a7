# /// script
# dependencies = ["nox>=2025.2.9", "pydantic>=2.7", "pyyaml"]
#
# # Not uv, which would ignore how pip is set up, and which no session uses.
# [tool.nox]
# script-venv-backend = "virtualenv"
# ///
"""Build, test and check gpuarray. `nox --list` shows the sessions, which are in ci/sessions/."""

import sys
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).resolve().parent))

import ci.sessions.aarch64
import ci.sessions.checks
import ci.sessions.docs
import ci.sessions.images
import ci.sessions.manylinux
import ci.sessions.suites
import ci.sessions.wheels  # noqa: F401

nox.options.sessions = ["test", "lint"]
