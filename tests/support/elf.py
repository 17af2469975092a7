"""Just enough ELF to look inside cubins and code objects."""

import struct


def sections(image, prefix):
    """The content of each section whose name starts with `prefix`."""
    start, size, count, names = struct.unpack_from("<40xQ10xHHH", image)
    headers = [struct.unpack_from("<I20xQQ", image, start + i * size) for i in range(count)]
    return [
        image[offset : offset + length]
        for name, offset, length in headers
        if image.startswith(prefix.encode(), headers[names][1] + name)
    ]
