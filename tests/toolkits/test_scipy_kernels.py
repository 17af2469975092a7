"""The kernels that are compiled at first use compile with each toolkit."""

import importlib
import pkgutil
import re
from pathlib import Path

import pytest

from gpuarray._backends.sources import include_directory
from gpuarray._kernels.codegen import evaluation, module_source
from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.generic import late_generic
from gpuarray._kernels.late_rows import LATE_ROWS
from gpuarray._user_kernels.building import image_for
from gpuarray.scipy import special
from support import scipy_kernels

TEXTURE = "ndimage/texture.cuh"
AREAS = {
    module.name: importlib.import_module(f"{scipy_kernels.__name__}.{module.name}").KERNELS
    for module in pkgutil.iter_modules(scipy_kernels.__path__)
}


@pytest.mark.parametrize("area", AREAS)
def test_an_instance_of_each_kernel_compiles(compiler, target, area):
    for number, entry in enumerate(AREAS[area]):
        recipe = Dedicated(f"probed_{number}", "", *entry).recipe
        assert recipe.name.encode() in compiler.compile(module_source([recipe]), target)


def test_the_kernel_that_samples_a_texture_compiles(toolkit, compiler, target):
    if not toolkit.cuda:
        pytest.skip("ROCm has no textures")
    assert b"resample_texture_3d" in image_for(compiler, target, f'#include "{TEXTURE}"').code


def test_every_kernel_header_is_reached_from_the_lists():
    root = Path(include_directory())
    waiting = [entry[0] for entries in AREAS.values() for entry in entries]
    waiting += [TEXTURE, *(row.header for row in LATE_ROWS.values())]
    folders, reached = {Path(header).parent for header in waiting}, set()
    while waiting:
        if (header := root / waiting.pop()) not in reached:
            reached.add(header)
            waiting += re.findall(r'^#include "(.+)"', header.read_text(), re.MULTILINE)
    assert {path for folder in folders for path in (root / folder).glob("*.cuh")} <= reached


def test_a_special_function_compiles_in_its_generic_kernel(compiler, target):
    recipe, _ = late_generic(f"special_{special.erf.__name__}", "dd")
    assert recipe.name.encode() in compiler.compile(module_source([recipe]), target)


@pytest.mark.parametrize("part", range(2))
def test_every_loop_of_every_special_function_compiles(compiler, target, part):
    # In one kernel, so that the functions that they share are compiled once.
    rows, cases = sorted(LATE_ROWS.values(), key=lambda row: row.header), []
    rows = rows[len(rows) // 2 :] if part else rows[: len(rows) // 2]
    for row in rows:
        for loop in row.loops:
            inputs = [f"*({BY_CODE[c].ctype}*)(p.cells + {n})" for n, c in enumerate(loop.inputs)]
            statements, outputs = evaluation(row, loop, inputs)
            stores = "".join(f"p.cells[{n}] = to_cell({value});" for n, value in enumerate(outputs))
            cases.append(f"case {len(cases)}: {{ {statements} {stores} return; }}\n")
    prelude = f"""
struct Every {{
  struct Params {{ Cell* cells; int choice; }};
  using Shared = NoSharedMemory;
  static constexpr int threads = 256;
  static GA_INLINE void run(const Params& p, const Thread&, Shared&) {{
    switch (p.choice) {{ {"".join(cases)} }}
  }}
}};
"""
    first, *others = {row.header for row in rows}
    kernel = Dedicated("probed", "", first, "Every", prelude=prelude, more_headers=(*others,))
    assert b"probed" in compiler.compile(module_source([kernel.recipe]), target)
