import itertools
import subprocess
import sys

import pytest

from gpuarray._backends import toolkit_wheel
from gpuarray._backends.interface import CompileError
from gpuarray._kernels.codegen import module_source, specialised
from gpuarray._kernels.operations import OPERATIONS
from gpuarray._kernels.reductions import ACCUMULATORS, REDUCTIONS, result_code
from gpuarray._kernels.signature import COPY, Signature
from support.elf import sections
from support.fuzzing import recipes_for
from support.random_programs import write_program

KERNEL = '#include "portability.cuh"\nextern "C" __global__ void f(float* x) {{ *x = {}; }}'


@pytest.fixture(params=["oldest", "newest"])
def target(request, toolkit):
    built = toolkit_wheel.check(toolkit)[0].ARCHITECTURES
    architecture = built[0 if request.param == "oldest" else -1]
    return f"sm_{architecture}" if toolkit.cuda else architecture


def operations():
    """Each once, with the loops taking turns so that every type has its share."""
    for turn, (name, operation) in enumerate(OPERATIONS.items()):
        types = "".join(operation.loops[turn % len(operation.loops)])
        yield Signature("map_packed", name, types, types)


def layouts():
    for wide in (False, True):
        yield Signature("map_packed", "add", "bed", "ddd", wide=wide)
        yield Signature("map_strided", "add", "hFD", "DDD", masked=True, wide=wide)
        yield Signature("map_tiled", COPY, "eE", "EE", wide=wide)


def folds():
    skeletons = itertools.cycle(["reduce_rows", "reduce_columns", "reduce_short"])
    for turn, (name, reduction) in enumerate(REDUCTIONS.items()):
        codes = ACCUMULATORS[reduction.reducer]
        code = codes[turn % len(codes)]
        types = code + result_code(reduction.reducer, code)
        yield Signature(next(skeletons), name, types, types, wide=turn % 2 == 1)
    for skeleton in ("scan_rows", "scan_columns"):
        yield Signature(skeleton, "sum", "hl", "ll", wide=True)
        yield Signature(skeleton, "nanprod", "FF", "FF")


@pytest.mark.parametrize("family", [operations, layouts, folds])
def test_the_kernels_of_tier_1_compile(compiler, target, family):
    signatures = list(family())
    image = compiler.compile(module_source(map(specialised, signatures)), target)
    assert [s.name for s in signatures if s.name.encode() not in image] == []


def test_fused_kernels_compile(compiler, target):
    recipes = recipes_for(write_program(seed)[0] for seed in range(100))
    recipes.sort(key=lambda each: len(each.definitions))
    longest = {each.name.rpartition("_")[0]: each for each in recipes}
    assert len(longest) == 5, "one for each skeleton that fuses"
    image = compiler.compile(module_source(longest.values()), target)
    assert [each.name for each in longest.values() if each.name.encode() not in image] == []


def test_a_product_and_a_sum_are_not_fused(compiler, target):
    apart = compiler.compile(KERNEL.format("x[1] * x[2] + x[3]"), target)
    fused = compiler.compile(KERNEL.format("ga::fma(x[1], x[2], x[3])"), target)
    assert instructions(apart) != instructions(fused)
    # And this comparison can tell: other ways to write the same thing do not differ.
    again = compiler.compile(KERNEL.format("(x[1] * x[2]) + (x[3])"), target)
    assert instructions(apart) == instructions(again)


def instructions(image):
    return b"".join(sections(image, ".text")) if image.startswith(b"\x7fELF") else image


def test_a_mistake_is_reported_with_its_line(compiler, target):
    with pytest.raises(CompileError, match=r"kernel.cu[(:]2\b.*never_declared"):
        compiler.compile(KERNEL.format("never_declared"), target)


def test_a_target_of_no_gpu_is_refused(compiler):
    with pytest.raises(CompileError, match="gfx9999"):
        compiler.compile(KERNEL.format(1), "gfx9999")


def test_headers_come_from_the_named_folder_alone(compiler, target, tmp_path, monkeypatch):
    (named := tmp_path / "a folder's name").mkdir()
    (named / "portability.cuh").write_text("constexpr float answer = 42;")
    (tmp_path / "portability.cuh").write_text("#error a stranger's header")
    monkeypatch.chdir(tmp_path)
    oldest = f"sm_{compiler.architectures[0]}" if target.startswith("sm_") else target
    assert compiler.build(KERNEL.format("answer"), oldest, str(named)).code.startswith(b"\x7fELF")


def test_ctrl_c_is_the_programs_during_the_first_compile_and_after_it(compiler, target):
    kind = type(compiler)
    script = f"""if True:
        import os, signal, sys, threading, time
        from {kind.__module__} import {kind.__name__} as Compiler

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        compiler, made = Compiler(sys.argv[1]), []
        work = threading.Thread(target=lambda: made.append(compiler.compile(*sys.argv[2:])))
        work.start()
        while time.sleep(0.02) or work.is_alive():
            try:
                os.killpg(0, signal.SIGINT)
                time.sleep(60)
            except KeyboardInterrupt:
                pass
        main = threading.get_ident()
        try:
            threading.Timer(0.1, signal.pthread_kill, (main, signal.SIGINT)).start()
            os.read(os.pipe()[0], 1)
        except KeyboardInterrupt:
            print(len(made))
    """
    command = [sys.executable, "-c", script, compiler.path, KERNEL.format(1), target]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=60, start_new_session=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")
