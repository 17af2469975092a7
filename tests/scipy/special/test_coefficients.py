"""The generated polynomials of the Bessel functions and of the integrals."""

import subprocess
import sys

import pytest

from ci import ROOT


@pytest.mark.thorough
@pytest.mark.parametrize("family", ["cylinder", "integral"])
def test_header_matches_its_generator(family):
    pytest.importorskip("mpmath")
    generator = ROOT / "core" / "tools" / f"generate_{family}_coefficients.py"
    check = subprocess.run([sys.executable, generator, "--check"], capture_output=True, text=True)
    assert check.returncode == 0, check.stderr
