"""`ReductionKernel`: three C++ expressions, run on the reduction skeletons."""

from __future__ import annotations

from collections.abc import Iterable

from gpuarray._core.kernel import Kernel
from gpuarray._kernels.tiers import Loaded
from gpuarray._user_kernels.declarations import RAW, WRITTEN, Decided
from gpuarray._user_kernels.expression_kernel import ExpressionKernel
from gpuarray._user_kernels.reduction_call import ReductionCall
from gpuarray._user_kernels.snippets import Snippets
from gpuarray._user_kernels.texts import check_texts, string_tuple

__all__ = ["ReductionKernel"]


class ReductionKernel(ExpressionKernel, ReductionCall):
    """A kernel that maps each element, reduces along some axes, and maps each result.

    The parameters are as for `ElementwiseKernel`, and the expressions are CUDA C++. `map_expr`
    gives a `reduce_type`, by default the first output's type, from the inputs. `reduce_expr` joins
    two, `a` and `b`, in any order and grouping; `identity` is the one that changes nothing.
    `post_map_expr` assigns the outputs from the result, `a`.

    `_J` is an element's position along the reduced axes, and `_in_ind.size()` and
    `_out_ind.size()` count the elements and the results.

    Call it with the inputs and, optionally, all the outputs or `out`. It also takes `axis`,
    `keepdims` and `stream`, and returns the first output. A call compiles if its types or its
    layout are new, and does not wait for the device.

    >>> norm = ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")
    """

    __module__ = "gpuarray"
    map_expr: str
    """The C++ that gives an element's term."""
    reduce_expr: str
    """The C++ that joins the terms `a` and `b`."""
    post_map_expr: str
    """The C++ that assigns the outputs from the result, `a`."""
    identity: str
    """The C++ for the term that changes nothing."""
    reduce_type: str
    """The C++ type of a term. If it is empty, that is the first output's."""
    _snippets: Snippets

    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: str | float | None,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        identity = int(identity) if isinstance(identity, bool) else identity
        identity = "" if identity is None else str(identity)
        code = {"map_expr": map_expr, "reduce_expr": reduce_expr, "post_map_expr": post_map_expr}
        code |= {"identity": identity, "reduce_type": "" if reduce_type is None else reduce_type}
        texts = {"in_params": in_params, "out_params": out_params, "preamble": preamble, **code}
        check_texts(**texts)
        options = string_tuple(options, "options")
        snippets = Snippets("\n;".join(code.values()), preamble, options)
        self._define(
            {"name": name, "options": options, "reduce_dims": reduce_dims, **texts},
            ("_i", "_j", "_J", "_in_ind", "_out_ind", "_type_reduce"),
            _snippets=snippets,
        )
        if not self.out_params:
            raise ValueError(f"{name} needs an output, but out_params is empty")
        if any(not each.is_const and not each.raw for each in self.in_params):
            raise ValueError(f"Only a raw input of {name} can be _non_const")
        vars(self).update(reduce_type=reduce_type or self.out_params[0].ctype)

        roles = bytes(RAW * each.raw | WRITTEN * (not each.is_const) for each in self.params)
        self._declare(len(self.in_params), roles)
        locates = snippets.names("_in_ind") and snippets.spells("get")
        counts = locates or snippets.names("_J", "_j")
        keeps_shape = not reduce_dims and snippets.names("_in_ind", "_out_ind")
        # A trial of `optimize` would repeat whatever the map writes.
        repeatable = not any(each.raw and not each.is_const for each in self.params)
        self._shape_calls(counts, keeps_shape, bool(identity.strip()), repeatable)

    def _state_size(self, decided: Decided, device: int) -> int:
        """The bytes of a partial result. Only the compiler knows those of the user's own type."""
        from gpuarray._user_kernels import reduction_source

        size = reduction_source.known_size(self, decided)
        if size is None:
            source = reduction_source.size_probe(self, decided)
            built = self._build(source, device)
            _, size = built.module.variable(reduction_source.PROBE)
        return -(-size // 4) * 4

    def _compile(self, decided: Decided, key: list[int]) -> tuple[str, Kernel, Kernel]:
        import hashlib

        from gpuarray._user_kernels.reduction_source import ReductionSource

        written = ReductionSource(self, decided, key, self._state_size(decided, key[0]))
        source = written.text()
        built = self._build(source, key[0])
        self._keep_code(decided, source)
        first, second = (
            Kernel(Loaded(built.function(entry), written.geometry, written.stands_in, 0))
            for entry in (written.entry, written.combine_entry)
        )
        digest = hashlib.sha256(repr((source, self.options)).encode()).hexdigest()
        return f"{self.name}({digest[:12]})", first, second
