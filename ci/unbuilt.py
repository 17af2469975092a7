"""Importing this makes the pure modules of `gpuarray` importable from the checkout, unbuilt."""

import sys

from ci import ROOT

sys.path.insert(0, str(ROOT / "meta_wheel"))

import meta_backend

__all__ = ["meta_backend"]
