"""Runs random programs with and without fusion, and compares what they see.

    PYTHONPATH=tests python -m support.fuzzing FIRST_SEED COUNT [--cold] [--batch N]

Each program runs four times: with GPUARRAY_FUSION=0, with no fused kernel ready, with all of them,
and with a random half. To spare a compile for each, a first run with kernels that do nothing
finds their sources, which are then built many to a module.
"""

import argparse
import contextlib
import random
import sys
import threading

import numpy
import pytest

import gpuarray
from gpuarray import cuda
from gpuarray._backends import host_compiler
from gpuarray._core.fusion.sites import forget_fused_kernels
from gpuarray._core.kernel import forget_kernels
from gpuarray._kernels import tiers
from gpuarray._kernels.codegen import module_source
from gpuarray._runtime import backend
from gpuarray._runtime.launch import Module
from support.random_programs import OnNumpy, data, quietly, write_program

IDLE = """
#include "skeletons/frame.cuh"
struct Idle {
  static constexpr int threads = 256, min_blocks = 0;
  static constexpr bool cooperative = false;
  struct Params { char bytes[4096]; };
  using Shared = ga::NoSharedMemory;
  static GA_INLINE void run(const Params&, const ga::Thread&, Shared&) {}
};
GA_KERNEL(idle, Idle)
"""


class OnDevice(OnNumpy):
    xp = gpuarray
    evaluate = staticmethod(gpuarray.evaluate)
    through_dlpack = staticmethod(gpuarray.from_dlpack)
    download = staticmethod(gpuarray.asnumpy)

    def upload(self, seed, shape, dtype):
        return gpuarray.asarray(data(seed, shape, dtype))

    def assign(self, target, value):
        target[...] = value

    def synchronize(self):
        cuda.Device().synchronize()

    def through_pointer(self, a):
        """An array on the same bytes, which gpuarray cannot know to be related."""
        start = a.data.ptr
        reaches = [(n - 1) * step for n, step in zip(a.shape, a.strides, strict=True)]
        before, span = -sum(r for r in reaches if r < 0), sum(map(abs, reaches)) + a.itemsize
        memory = cuda.UnownedMemory(start - before, span, a)
        return gpuarray.ndarray(a.shape, a.dtype, cuda.MemoryPointer(memory, before), a.strides)

    @contextlib.contextmanager
    def on_stream(self):
        outer, inner = cuda.get_current_stream(), cuda.Stream(non_blocking=True)
        inner.wait_event(outer.record())
        with inner:
            yield
        outer.wait_event(inner.record())

    def with_pool(self):
        return cuda.using_allocator(cuda.MemoryPool().malloc)

    def with_allocator(self):
        pool = gpuarray.get_default_memory_pool()
        return cuda.using_allocator(lambda size: pool.malloc(size))

    def in_thread(self, function, own_stream):
        """A stream that takes turns with the null stream needs no other ordering."""
        errors = []

        def run():
            try:
                with cuda.Stream() if own_stream else contextlib.nullcontext():
                    function()
            except Exception as error:
                errors.append(error)

        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
        if errors:
            raise errors[0]


def run(code):
    device = OnDevice()
    scope = device.names()
    try:
        with quietly():
            exec(code, scope)
    finally:
        scope.clear()
    return [values for values, _ in device.seen]


@contextlib.contextmanager
def kernels_from(find, fusion="1"):
    """`find(recipe)` gives each fused kernel, or None if it is not to be ready."""

    def built(recipe, device):
        return find(recipe) if recipe.name.startswith("fused") else None

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPUARRAY_FUSION", fusion)
        patch.setenv("GPUARRAY_JIT", "blocking")
        patch.setattr(tiers, "_built", built)
        forget_fused_kernels()
        try:
            yield
        finally:
            forget_fused_kernels()


def compiled(source, quickly):
    compiler = backend.active().compiler()
    if quickly and isinstance(compiler, host_compiler.HostCompiler):
        compiler = host_compiler.find()
        compiler._command += ["-O0", "-Dalways_inline=unused", "-w"]
    return Module.load(0, compiler.compile(source, backend.properties(0).target))


def recipes_for(codes, stand_in=None):
    """Those of the fused kernels that these programs ask for, if each time they get `stand_in`."""
    recipes = {}

    def note(recipe):
        recipes[recipe.name] = recipe
        return stand_in

    with kernels_from(note):
        for code in codes:
            run(code)
    return list(recipes.values())


def build_kernels(codes, quickly, kernels):
    """Add those that these programs need and `kernels` lacks."""
    idle = compiled(IDLE, quickly).function("idle")
    if recipes := [each for each in recipes_for(codes, idle) if each.name not in kernels]:
        module = compiled(module_source(recipes), quickly)
        kernels |= {each.name: module.function(each.name) for each in recipes}


def same_bits(got, want):
    """But for the sign and the payload of a NaN."""
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    if got.dtype.kind == "c":
        return same_bits(got.real, want.real) and same_bits(got.imag, want.imag)
    if got.dtype.kind == "f":
        got, want = (numpy.where(numpy.isnan(x), numpy.nan, x) for x in (got, want))
    return got.tobytes() == want.tobytes()


def agrees(got, want, exactly):
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    if exactly:
        return numpy.array_equal(got, want, equal_nan=got.dtype.kind == "f")
    return numpy.allclose(got, want, rtol=1e-9, atol=1e-9, equal_nan=True)


def check(seeds, kernels=None, quickly=True):
    """A description of each program that went wrong. Warm runs need a dict of `kernels` to fill."""
    programs = {seed: write_program(seed) for seed in seeds}
    codes = {seed: compile(program[0], f"<{seed}>", "exec") for seed, program in programs.items()}
    failures = []

    def compare(label, same):
        for seed, code in codes.items():
            try:
                problem = None if same(seed, run(code)) else "other values"
            except Exception as error:
                problem = repr(error)
            if problem:
                failures.append(f"seed {seed}, {label}: {problem}\n{programs[seed][0]}")

    def like_numpy(seed, seen):
        unfused[seed] = seen
        _, exact, wanted = programs[seed]
        pairs = zip(seen, wanted, strict=True)
        if exact:
            return all(agrees(got, want, exactly) for got, (want, exactly) in pairs)
        return all((got.shape, got.dtype) == (want.shape, want.dtype) for got, (want, _) in pairs)

    def like_unfused(seed, seen):
        return all(same_bits(*pair) for pair in zip(seen, unfused[seed], strict=True))

    unfused, coin = {}, random.Random(min(seeds))
    try:
        with kernels_from(lambda recipe: None, fusion="0"):
            compare("against NumPy", like_numpy)
        with kernels_from(lambda recipe: None):
            compare("cold", like_unfused)
        if kernels is not None and not failures:
            build_kernels(codes.values(), quickly, kernels)
            with kernels_from(lambda recipe: kernels[recipe.name]):
                compare("warm", like_unfused)
            with kernels_from(lambda recipe: coin.choice((kernels.get(recipe.name), None))):
                compare("half warm", like_unfused)
    finally:
        forget_kernels()
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--cold", action="store_true", help="compile no fused kernels")
    parser.add_argument("--optimised", action="store_true", help="compile as for users, not -O0")
    parser.add_argument("--batch", type=int, default=100, help="programs for each module")
    options = parser.parse_args()
    seeds, failed, kernels = range(options.first, options.first + options.count), 0, {}
    for start in range(0, options.count, options.batch):
        batch = seeds[start : start + options.batch]
        failures = check(batch, None if options.cold else kernels, not options.optimised)
        failed += len(failures)
        summary = f"to seed {batch[-1]}: {failed} failures, {len(kernels)} kernels"
        print(*failures, summary, sep="\n\n", flush=True)
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
