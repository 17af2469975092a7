"""`ElementwiseKernel`: a few lines of C++, run for each element on the map skeletons."""

from __future__ import annotations

from collections.abc import Iterable

from gpuarray._core.kernel import Kernel
from gpuarray._kernels.tiers import Loaded
from gpuarray._user_kernels.declarations import RAW, VIEWED, WRITTEN, Decided
from gpuarray._user_kernels.expression_kernel import ExpressionKernel
from gpuarray._user_kernels.map_call import MapCall
from gpuarray._user_kernels.snippets import Snippets
from gpuarray._user_kernels.texts import check_texts, string_tuple

__all__ = ["ElementwiseKernel"]

_MOST_TILED = 12  # a thread holds several elements of each array


class ElementwiseKernel(ExpressionKernel, MapCall):
    """A kernel that runs `operation`, which is CUDA C++, once for each element.

    `in_params` and `out_params` are lists such as `"T x, float32 y"`. A type of one letter is a
    placeholder, which each call decides. Arguments are broadcast together, except those marked
    `raw`, which the operation indexes itself: `i` is the element's index in C order, and
    `_ind.size()` the number of elements. Without `reduce_dims`, `_ind.get()` has its coordinates.

    `preamble` goes before the kernel, `loop_prep` before a thread's elements and `after_loop` after
    them. `options` are the compiler's.

    Call it with the inputs and, optionally, all the outputs. `size` is the number of elements if
    every array is raw, `block_size` the threads of a block, and `stream` replaces the current one.
    It returns the output, or a tuple if there is not exactly one or with `return_tuple`, or None
    with `no_return`. A call compiles if its types or its layout are new, and does not wait for the
    device.

    >>> squared_diff = ElementwiseKernel("T x, T y", "T z", "z = (x - y) * (x - y)", "squared_diff")
    """

    __module__ = "gpuarray"
    operation: str
    """The C++ that computes one element."""
    loop_prep: str
    """The C++ that a thread runs before its elements."""
    after_loop: str
    """The C++ that a thread runs after its elements."""
    kwargs: dict[str, object]
    """Those of `options`, `loop_prep` and `after_loop` that are not empty, by name."""
    no_return: bool
    """Whether a call returns None."""
    return_tuple: bool
    """Whether a call returns a tuple even for one output."""
    _snippets: Snippets
    _counts: bool

    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        options: Iterable[str] = (),
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        texts = {"in_params": in_params, "out_params": out_params, "operation": operation}
        texts |= {"preamble": preamble, "loop_prep": loop_prep, "after_loop": after_loop}
        check_texts(**texts)
        options = string_tuple(options, "options")
        snippets = Snippets(f"{loop_prep};\n{operation}\n;{after_loop}", preamble, options)
        counts = snippets.names("i") or (snippets.names("_ind") and snippets.spells("get"))
        flags = {"reduce_dims": reduce_dims, "no_return": no_return, "return_tuple": return_tuple}
        keywords = {"options": options, "loop_prep": loop_prep, "after_loop": after_loop}
        self._define(
            {"name": name, "options": options, **texts, **flags},
            ("i", "_ind"),
            kwargs={key: value for key, value in keywords.items() if value},
            _snippets=snippets,
            _counts=counts,
        )

        walked = [each for each in self.params if not each.raw]
        viewed = {each.name for each in walked if snippets.writes_out(f"_raw_{each.name}")}
        roles = bytes(
            RAW * each.raw
            | WRITTEN * (not each.is_const)
            | VIEWED * (each.raw or each.name in viewed)
            for each in self.params
        )
        self._declare(len(self.in_params), roles)
        loops = (
            bool(after_loop.strip() or viewed)
            or snippets.knows_threads
            or any(not each.is_const for each in self.in_params if not each.raw)
            or any(snippets.takes_address(each.name) for each in walked)
        )
        # Neighbouring threads should reach neighbouring elements of a raw array.
        packs = snippets.copies > 1 and not (counts and len(walked) < len(self.params))
        tiles = snippets.copies > 1 and len(walked) <= _MOST_TILED
        keeps_shape = not reduce_dims and snippets.names("_ind")
        self._shape_calls(loops, counts, packs, tiles, keeps_shape, no_return, return_tuple)

    def _compile(self, decided: Decided, key: list[int]) -> tuple[str, Kernel, None]:
        from gpuarray._user_kernels.map_source import MapSource

        written = MapSource(self, decided, key)
        source = written.text()
        function = self._build(source, key[0]).function(written.entry)
        self._keep_code(decided, source)
        return self.name, Kernel(Loaded(function, written.geometry, False, 0)), None
