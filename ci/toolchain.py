"""conda-forge's C++ compiler for a platform's oldest glibc, where no manylinux image is used."""

from __future__ import annotations

from ci.matrix import Platform

__all__ = ["LINK_FLAGS", "conda_platform", "packages", "triple"]

LINK_FLAGS = (
    # Its C++ library is newer than manylinux allows, so each binary keeps a private copy.
    "-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL -Wl,--gc-sections "
    # conda's own specs would write the compiler's folder into every binary's search path.
    "-specs=builtin.specs"
)


def conda_platform(platform: Platform) -> str:
    """conda's name for the platform."""
    return f"linux-{platform.machine.removeprefix('x86_')}"


def packages(platform: Platform) -> list[str]:
    """The compiler that builds for the platform, and the glibc that it links with."""
    glibc = platform.manylinux.removeprefix("manylinux_").replace("_", ".")
    target = conda_platform(platform)
    return [f"gxx_impl_{target}=14", f"sysroot_{target}={glibc}"]


def triple(platform: Platform) -> str:
    """The start of its programs' names, and the folder that holds its `sysroot`."""
    return f"{platform.machine}-conda-linux-gnu"
