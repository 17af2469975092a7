"""Iterative solvers on 3-D Laplacians in float64, timed as in ops.py.

python solvers.py cupy gpuarray [--json FILE]

Both libraries get the same accuracy to reach, and the same start vector. `eigsh` has each
library's default `ncv`, and in the cases named "ncv 38" CuPy's.
The first call of each case checks its answer.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy
from harness import Cases, Put, main, scipy_module
from sparse_matrices import laplacian


def checked_once(call: Callable[[], Any], check: Callable[[Any], bool]) -> Callable[[], Any]:
    unchecked = [check]

    def timed() -> Any:
        result = call()
        if unchecked and not unchecked.pop()(result):
            raise ArithmeticError("the answer is wrong")
        return result[0]

    return timed


def cases(name: str, xp: Any, put: Put) -> Cases:
    sparse = scipy_module(name, "sparse")
    linalg = scipy_module(name, "sparse.linalg")

    @functools.cache
    def problem(sides: tuple[int, int, int]) -> tuple[Any, Any]:
        """The Laplacian of a box, cut from that of a cube, and a random vector."""
        side = max(sides)
        a = sparse.csr_matrix(*laplacian(xp, side))
        if min(sides) < side:
            box = tuple(map(slice, sides))
            points = xp.arange(side**3).reshape(side, side, side)[box].ravel()
            a = a[points][:, points]
            a.sort_indices()
        return a, put(numpy.random.default_rng(0).standard_normal(a.shape[0]))

    def system(solver: str, side: int, **options: Any) -> Callable[[], Any]:
        sides, norm = (side, side, side), xp.linalg.norm

        def solves(result: Any) -> bool:
            a, b = problem(sides)
            return result[1] == 0 and bool(norm(a @ result[0] - b) < 1.1e-8 * norm(b))

        solve = getattr(linalg, solver)
        return checked_once(lambda: solve(*problem(sides), rtol=1e-8, **options), solves)

    def spectrum(sides: tuple[int, int, int], **options: Any) -> Callable[[], Any]:
        lines = [2 + 2 * numpy.cos(numpy.arange(1, 7) * numpy.pi / (n + 1)) for n in sides]
        largest = numpy.sort(sum(numpy.ix_(*lines)), axis=None)[-6:]

        # CuPy bounds the norm of all the residuals, and we each of them over its eigenvalue.
        tol = 1e-8 * (float(numpy.linalg.norm(largest)) if name == "cupy" else 1)

        def call() -> Any:
            a, start = problem(sides)
            return linalg.eigsh(a, 6, v0=start.copy(), tol=tol, **options)  # CuPy overwrites v0

        return checked_once(call, lambda pairs: bool(abs(pairs[0].get() - largest).max() < 1e-10))

    calls = {
        "cg 64^3": system("cg", 64),
        "cg 160^3": system("cg", 160),
        "gmres 48^3": system("gmres", 48),
        "eigsh 40x44x50": spectrum((40, 44, 50)),
        "eigsh 90x100x110": spectrum((90, 100, 110)),
        "eigsh 40.. ncv 38": spectrum((40, 44, 50), ncv=38),
        "eigsh 90.. ncv 38": spectrum((90, 100, 110), ncv=38),
    }
    return {case: (call, 0) for case, call in calls.items()}


if __name__ == "__main__":
    main(cases)
