"""What core/backends/gpu/hip/api.h declares."""

import re
from pathlib import Path

_TEXT = (Path(__file__).parents[2] / "core/backends/gpu/hip/api.h").read_text()

CONSTANTS = {name: int(value, 0) for name, value in re.findall(r"(\w+) = (\d\w*)", _TEXT)}
HANDLES = {name: tag for tag, name in re.findall(r"typedef struct (\w+)\* (\w+);", _TEXT)}
STRUCTS = {
    name: body.split(";")[:-1] for name, body in re.findall(r"struct (\w+) {([^}]*)}", _TEXT)
}
FUNCTIONS = {
    name: (result, parameters)
    for result, name, parameters in re.findall(r"^([\w *]+) (hip\w+)\(([^)]*)\);", _TEXT, re.M)
}
