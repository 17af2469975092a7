"""What depends on the operating system stays in the few files that a port would replace."""

import re
from pathlib import Path

CORE = Path(__file__).parents[2] / "core"


def files_with(pattern, *suffixes):
    paths = (path for suffix in suffixes for path in CORE.rglob(f"*{suffix}"))
    return {str(path.relative_to(CORE)) for path in paths if re.search(pattern, path.read_text())}


def test_system_headers_are_included_only_under_platform():
    portable = r"Python\.h|cuda|hip/|cooperative_groups|math|sanitizer/|std|string\.h"
    headers = rf'(#include <|extern from "<)(?!{portable})[\w/]+\.h>'
    found = files_with(rf"{headers}|from posix\b", ".cpp", ".h", ".cuh", ".pyx", ".pxd")
    assert {str(Path(path).parent) for path in found} == {"backends/platform/linux"}


def test_two_python_files_ask_which_system_they_are_on():
    found = files_with(r"sys\.platform|os\.name\b|platform\.system", ".py", ".pyx")
    assert found == {f"src/gpuarray/_machine/{name}.py" for name in ("system", "driver_query")}
