"""What builds, checks and releases gpuarray. None of it is installed."""

from pathlib import Path

__all__ = ["ROOT"]

ROOT = Path(__file__).resolve().parents[1]
