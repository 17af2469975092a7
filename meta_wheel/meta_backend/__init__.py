"""The PEP 517 back end of `gpuarray-wheel`, whose requirements depend on the machine."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

# First, since `sources` makes `gpuarray` importable.
from meta_backend import archives, caller, sources

# isort: split
from gpuarray import _settings
from gpuarray._machine.decision import Decision
from gpuarray._machine.installer import WHEELHOUSE_FILE
from gpuarray._matrix import WHEELS
from gpuarray._version import __version__
from meta_backend import metadata
from meta_backend.choice import choose

__all__ = ["build_sdist", "build_wheel"]

_ConfigSettings = Mapping[str, str | list[str]] | None

_STEM = f"gpuarray_wheel-{__version__}"
_FOR_WHEEL = "METADATA.wheel"


def build_sdist(sdist_directory: str, config_settings: _ConfigSettings = None) -> str:
    """Build the sdist, which is the same on every machine.

    The config setting `toolkits`, a list with commas, limits its choice to those and the CPU.
    """
    toolkits = None
    if (listed := _setting(config_settings, "toolkits")) is not None:
        toolkits = sorted(listed.replace(",", " ").split())
        if not {*toolkits} <= WHEELS.keys():
            raise ValueError(f"toolkits={listed!r} is not valid: use some of {', '.join(WHEELS)}")
    files = {**sources.sdist_files(toolkits), "PKG-INFO": metadata.for_sdist()}
    return archives.write_sdist(sdist_directory, _STEM, files)


def build_wheel(
    wheel_directory: str,
    config_settings: _ConfigSettings = None,
    metadata_directory: str | None = None,
) -> str:
    """Build the wheel, keeping the choice in `metadata_directory` if one was made already."""
    if metadata_directory is None:
        files = {"METADATA": metadata.for_wheel(_choose(config_settings))}
    else:
        files = {"METADATA": Path(metadata_directory, _FOR_WHEEL).read_bytes()}
    files |= sources.list_toolkits(sources.offered())
    command = caller.pip_command()
    if command != "wheel" and (wheelhouse := caller.wheelhouse()):
        files[WHEELHOUSE_FILE] = wheelhouse.encode(errors="replace")
    # pip installs a wheel that it has just built whatever its name, but takes one from its cache
    # only if the name fits the platform. So the next install probes afresh. Nothing else may get
    # this name: uv rejects it, and pip could not install it from the output of `pip wheel`.
    platform = "nocache" if command == "install" else "any"
    return archives.write_wheel(wheel_directory, _STEM, platform, files)


def _prepare_metadata(metadata_directory: str, config_settings: _ConfigSettings = None) -> str:
    decision = _choose(config_settings)
    folder = Path(metadata_directory, f"{_STEM}.dist-info")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_bytes(metadata.for_wheel(decision, sources.CHECKOUT))
    # Installers resolve by the file above. The wheel departs from it, and so from PEP 517: if it
    # named the sources too, uv would refuse every later install that depends on it, and pip would
    # build them again, or fail once it has deleted its clone.
    (folder / _FOR_WHEEL).write_bytes(metadata.for_wheel(decision))
    return folder.name


# Only pip carries this hook's result over to the wheel. The others would probe a second time,
# which doubles the wait for a driver that hangs. Without the hook they build the wheel once.
if caller.is_pip() or sources.CHECKOUT:
    prepare_metadata_for_build_wheel = _prepare_metadata


def _choose(config_settings: _ConfigSettings) -> Decision:
    return choose(_settings.variant(_setting(config_settings, "variant") or ""))


def _setting(config_settings: _ConfigSettings, name: str) -> str | None:
    value = (config_settings or {}).get(name)
    # An option that was given several times arrives as a list.
    return value[-1] if isinstance(value, list) else value
