"""Runs the Python blocks of a page of the manual as one script, in a process of its own.

Examples replace allocators, start processes and patch other libraries, so the tools that run
Markdown inside pytest's process do not fit. The script keeps the page's line numbers.

A comment on the line before a block changes how it is treated:

    <!-- needs: gpu, torch -->     it runs where there are a GPU, "two devices", or these modules
    <!-- not run: the reason -->   it is only compiled
    <!-- output -->                this text block is what the block before it prints

So does one at the end of a statement of one line: `# prints TEXT`, or `# raises SomeError`.
In what is printed, `...` stands for any text.
"""

import dataclasses
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gpuarray
from support.children import child_environment
from support.tiers import needs_compiler

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
HARDWARE = {"gpu", "two devices"}

_BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>needs|not run|output):? ?(?P<detail>.*?) ?-->\n+)?"
    r"(?P<fence>(?P<indent> *)```)(?P<language>\S*)\n(?P<body>(?:.*\n)*?) *```$",
    re.MULTILINE,
)
_CHECKED = re.compile(
    r"(?P<indent> *)(?P<code>[^# ].*?)  # (?:prints (?P<text>.*)|raises (?P<error>\w+).*)"
)


@dataclasses.dataclass
class Block:
    fence: int  # the index of its opening line in the page
    lines: list[str]
    needs: frozenset[str] = frozenset()
    runs: bool = True
    output: str | None = None


def blocks_of(page):
    text, blocks = page.read_text(), []
    for found in _BLOCK.finditer(text):
        lines = [line.removeprefix(found["indent"]) for line in found["body"].splitlines()]
        if found["mark"] == "output":
            blocks[-1].output = "\n".join(lines)
        elif found["language"] == "python":
            block = Block(text.count("\n", 0, found.start("fence")), lines)
            if found["mark"] == "needs":
                block.needs = frozenset(found["detail"].split(", "))
            elif found["mark"] == "not run":
                assert found["detail"], f"{page.name}:{block.fence} gives no reason"
                block.runs = False
            blocks.append(block)
    return blocks


def cases(*, with_libraries):
    """One for each page and each set of needs on it, so that a skip says what was missing."""
    return [
        pytest.param(page, needs, id="+".join([page.stem, *sorted(needs)]))
        for page in PAGES
        for needs in sorted({b.needs for b in blocks_of(page) if b.runs}, key=sorted)
        if bool(needs - HARDWARE) == with_libraries
    ]


def _with_check(line):
    found = _CHECKED.fullmatch(line)
    if not found:
        return line
    check = f"raises({found['error']!r})" if found["error"] else f"prints({found['text']!r})"
    return f"{found['indent']}with _checks.{check}: {found['code']}"


def _script(page, needs):
    blocks = [block for block in blocks_of(page) if block.runs and block.needs <= needs]
    while blocks[-1].needs != needs:
        blocks.pop()
    lines = ["from support import printed_results as _checks"]
    for block in blocks:
        lines += [""] * (block.fence + 1 - len(lines)) + [*map(_with_check, block.lines)]
        if block.output is not None:
            lines[block.fence] = f"(_block := _checks.prints({block.output!r})).__enter__()"
            lines.append("_block.__exit__(None, None, None)")
    return "\n".join(lines) + "\n"


def run_examples(page, needs, folder):
    needs_compiler()
    if "gpu" in needs and not gpuarray.is_available():
        pytest.skip("this example needs a GPU")
    for module in sorted(needs - HARDWARE):
        if not all(map(importlib.util.find_spec, [module.partition(".")[0], module])):
            pytest.skip(f"this example needs {module}")
    environment = child_environment()
    if "two devices" in needs and gpuarray.cuda.runtime.getDeviceCount() < 2:
        environment |= {"GPUARRAY_BACKEND": "cpu", "GPUARRAY_CPU_DEVICES": "2"}
    script = folder / f"page_{page.stem}.py"
    script.write_text(_script(page, needs))
    done = subprocess.run(
        [sys.executable, "-W", "error", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr.replace(str(script), str(page))
