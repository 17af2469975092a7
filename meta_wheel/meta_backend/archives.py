"""Write sdists and wheels. The same files always give the same bytes."""

from __future__ import annotations

import base64
import gzip
import hashlib
import io
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

__all__ = ["write_sdist", "write_wheel"]

_WHEEL = b"Wheel-Version: 1.0\nGenerator: meta_backend\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
# 2 January 1980. Tools that repack sources into zip files reject times before that year.
_TIMESTAMP = 315619200


def write_sdist(folder: str, stem: str, files: Mapping[str, bytes]) -> str:
    """Write `stem.tar.gz` into `folder`, and return its name."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for path, content in sorted(files.items()):
            member = tarfile.TarInfo(f"{stem}/{path}")
            member.size, member.mtime = len(content), _TIMESTAMP
            archive.addfile(member, io.BytesIO(content))
    name = f"{stem}.tar.gz"
    Path(folder, name).write_bytes(gzip.compress(buffer.getvalue(), mtime=0))
    return name


def write_wheel(folder: str, stem: str, platform: str, metadata: Mapping[str, bytes]) -> str:
    """Write a wheel that holds nothing but metadata files into `folder`, and return its name."""
    info = f"{stem}.dist-info"
    files = {f"{info}/{name}": content for name, content in {**metadata, "WHEEL": _WHEEL}.items()}
    record = "".join(f"{path},{_digest(data)},{len(data)}\n" for path, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    name = f"{stem}-py3-none-{platform}.whl"
    with zipfile.ZipFile(Path(folder, name), "w") as archive:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content)
    return name


def _digest(content: bytes) -> str:
    encoded = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return "sha256=" + encoded.rstrip(b"=").decode()
