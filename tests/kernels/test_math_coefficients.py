"""The generated polynomials of the elementary and special functions."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / "core" / "tools"


@pytest.mark.parametrize(
    "family",
    [
        "math",
        "bessel",
        *(pytest.param(f, marks=pytest.mark.thorough) for f in ("cylinder", "gamma", "integral")),
    ],
)
def test_header_matches_its_generator(family):
    pytest.importorskip("mpmath")
    generator = TOOLS / f"generate_{family}_coefficients.py"
    check = subprocess.run([sys.executable, generator, "--check"], capture_output=True, text=True)
    assert check.returncode == 0, check.stderr
