"""The PEP 517 back end of `gpuarray-wheel`, whose one requirement depends on the machine."""

from __future__ import annotations

import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path

from meta_backend import archives, sources

sources.mount_core()

from gpuarray import _settings  # noqa: E402
from gpuarray._backends.decision import Decision, decide  # noqa: E402
from gpuarray._backends.probe import probe  # noqa: E402
from gpuarray._version import __version__  # noqa: E402

__all__ = ["build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

_ConfigSettings = Mapping[str, str | list[str]] | None

_STEM = f"gpuarray_wheel-{__version__}"


def build_sdist(sdist_directory: str, config_settings: _ConfigSettings = None) -> str:
    """Build the sdist, which is the same on every machine and with any settings."""
    # With any Requires-Dist line here, uv and Poetry would trust it and skip the probe.
    files = {**sources.sdist_files(), "PKG-INFO": _metadata("Dynamic: Requires-Dist")}
    return archives.write_sdist(sdist_directory, _STEM, files)


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: _ConfigSettings = None
) -> str:
    """Choose the requirement for this machine."""
    folder = Path(metadata_directory, f"{_STEM}.dist-info")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_bytes(_wheel_metadata(config_settings))
    return folder.name


def build_wheel(
    wheel_directory: str,
    config_settings: _ConfigSettings = None,
    metadata_directory: str | None = None,
) -> str:
    """Build the wheel, keeping the choice in `metadata_directory` if one was made already."""
    if metadata_directory is None:
        metadata = _wheel_metadata(config_settings)
    else:
        metadata = Path(metadata_directory, "METADATA").read_bytes()
    return archives.write_wheel(wheel_directory, _STEM, metadata)


def _choose(config_settings: _ConfigSettings) -> Decision:
    setting = (config_settings or {}).get("variant", "")
    # An option that was given several times arrives as a list.
    if variant := _settings.variant(setting if isinstance(setting, str) else setting[-1]):
        return Decision(variant, "that variant was asked for")
    # An environment outlives the shell that installs it, so hidden GPUs count.
    return decide(probe(visible_only=False))


def _wheel_metadata(config_settings: _ConfigSettings) -> bytes:
    decision = _choose(config_settings)
    name = "gpuarray-core" if decision.variant == "cpu" else f"gpuarray-{decision.variant}"
    advice = f" To use the GPU, {decision.fix}." if decision.fix else ""
    print(f"gpuarray-wheel chose {name}: {decision.reason}.{advice}", file=sys.stderr)
    return _metadata(f"Requires-Dist: {name}=={__version__}")


def _metadata(requirement_line: str) -> bytes:
    project = tomllib.loads((sources.PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {__version__}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        requirement_line,
        "Description-Content-Type: text/markdown",
        "",
        (sources.PROJECT / project["readme"]).read_text("utf-8"),
    ]
    return "\n".join(lines).encode()
