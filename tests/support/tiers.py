"""Runs code on a chosen tier, whatever GPUARRAY_JIT says."""

import contextlib

import pytest

from gpuarray._core.fusion.sites import forget_fused_kernels
from gpuarray._core.kernel import forget_kernels
from gpuarray._kernels import background, tiers
from gpuarray._runtime import backend


def needs_compiler():
    if backend.active().compiler() is None:
        pytest.skip("tier 1 needs a compiler")


@contextlib.contextmanager
def jit_mode(mode, precompiled=True):
    """Without `precompiled`, the wheel's specialised kernels are passed over too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPUARRAY_JIT", mode)
        if not precompiled:
            patch.setattr(tiers, "hot_kernels", dict)
        forget_kernels()
        forget_fused_kernels()
        try:
            yield
        finally:
            background.wait_until_idle()
            forget_kernels()
            forget_fused_kernels()
