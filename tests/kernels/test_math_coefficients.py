"""The generated polynomials of the elementary functions."""

import subprocess
import sys
from pathlib import Path

import pytest

GENERATOR = Path(__file__).parents[2] / "core" / "tools" / "generate_math_coefficients.py"


def test_header_matches_its_generator():
    pytest.importorskip("mpmath")
    check = subprocess.run([sys.executable, GENERATOR, "--check"], capture_output=True, text=True)
    assert check.returncode == 0, check.stderr
