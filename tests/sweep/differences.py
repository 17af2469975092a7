"""Where the sweep expects us to differ from NumPy. Each is a choice, never a bug."""

import re
from typing import NamedTuple

import numpy

_VERSION = numpy.lib.NumpyVersion(numpy.__version__)
RELEASE = _VERSION.major, _VERSION.minor, _VERSION.bugfix
USES_AVX_512 = any(
    re.search("AVX512|X86_V4", loop["current"])
    for loop in numpy.lib.introspect.opt_func_info("^power$").get("power", {}).values()
)


class Difference(NamedTuple):
    reason: str
    call: str
    """A pattern for the start of the call, as a test's id spells it."""
    case: str = ""
    """A pattern for `form, dtype`."""
    before: tuple[int, ...] = (99,)
    """The NumPy from which on there is no difference, such as (2, 4) or (2, 5, 3)."""
    since: tuple[int, ...] = (0,)
    """The first NumPy with the difference."""
    applies: bool = True
    """Whether it can show on this machine."""

    def covers(self, call, case):
        return re.match(self.call, call) and re.search(self.case, f"{case.form}, {case.dtype}")


# Both libraries must still raise, but not the same type.
TWO_FAULTS = "The call is wrong in two ways, and the other is noticed first."
# All else must still agree.
OTHER_STRIDES = "The result has other strides."
OTHER_KIND = "The values decide whether NumPy gives a scalar or a 0-d array."
STILL_COMPARED = (TWO_FAULTS, OTHER_STRIDES, OTHER_KIND)

DIFFERENCES = [
    Difference(OTHER_STRIDES, r"(ndarray.)?imag\(|histogram(2d|dd)"),
    Difference(TWO_FAULTS, r"(nan)?(std|quantile|percentile)\(.*\bo\b", "^broadcast, int"),
    Difference(TWO_FAULTS, r"ndarray.__setitem__\(o, i|compress\(.*out", "^(empty|no rows)"),
    Difference(TWO_FAULTS, "fill_diagonal", "^scalar"),
    Difference(TWO_FAULTS, r"gradient\(a\)", "^no columns, bool"),
    Difference(OTHER_KIND, r"\w+\(a, 0.3, method='inverted_cdf', weights", "NaN"),
    Difference(
        "Writing to a scalar raises TypeError, where NumPy may write to a copy and discard it.",
        r"(ndarray\.\w+|put)\(o\b|ndarray.resize",
        "^scalar",
    ),
    Difference("A scalar may update itself: docs/differences.md.", r"divmod.*out", "^scalar"),
    Difference(
        "Our scalars are 0-d arrays, with all their members.",
        r".*ndarray\.(mT|dot|(arg)?partition|__(complex|index|contains|repr|r?matmul)__)\("
        r"|array_(repr|str)",
        "^scalar",
    ),
    Difference(
        "NumPy passes partial results through a narrow out: docs/accuracy.md.",
        r"(nan)?var\(.*out",
        "uint8",
    ),
    Difference(
        "NumPy drops `initial` for a NaN scalar, though not for a 0-d array.",
        r"nanmax\(.*initial",
        "^(scalar|host number), float",
    ),
    Difference(
        "NumPy numbers the NaNs in an order that it leaves open.", "unique_inverse", "^some"
    ),
    Difference("NumPy gives NaN at infinity: docs/numerics.md.", r"i0\(", "infinit"),
    Difference(
        "Coefficients must have one axis: docs/numerics.md.",
        r"polydiv\(",
        "matrix|^(strided|no rows|both|other)",
    ),
    Difference(
        "We take lists and numbers, on which NumPy stumbles.",
        r"(astype|diag_indices_from|rollaxis|unstack|\w*split|apply_over_axes|(xp.)?take_along_axis)\(",
        "^host (list|number)",
    ),
    Difference(
        "With AVX-512, NumPy 2.5 skips elements: docs/ufunc_methods.md.",
        r"(arctan2|power|ldexp)\.reduce",
        "vector|^(reversed|transposed|host|one|all NaN,|all inf)",
        applies=USES_AVX_512,
    ),
    # NumPy 2.6 corrected these, and we give its answers whichever is installed.
    Difference("Equal infinite ends gave NaN.", "(lin|log|geom)space.a, b", "infinit", (2, 6)),
    Difference("Jumps wrapped around.", r"unwrap\(a\)", "uint", (2, 6)),
    # We follow NumPy 2.5 whichever is installed.
    Difference("It takes booleans.", r"(positive|ndarray.__pos__)\(", "bool", since=(2, 6)),
    Difference("It raises TypeError.", "common_type", "^host (list|number)", since=(2, 6)),
    Difference("It raises TypeError.", r"unwrap\(.*period=4", "uint", since=(2, 6)),
    Difference("It refuses edges that are NaN.", r"digitize\(v, a", "^all NaN,", since=(2, 6)),
    Difference(TWO_FAULTS, "unwrap", "^0-d, complex", since=(2, 6)),
    Difference(OTHER_STRIDES, "unwrap", since=(2, 6)),
    Difference(OTHER_STRIDES, "(lin|log)space.a, b", "^(transposed|host array)", since=(2, 6)),
    Difference("It wrote to a read-only array.", r"\w+\.at\(", "^broadcast vector", (2, 5, 5)),
    Difference(
        "It took vectors of two components.", "cross", "^(all NaN matrix|both|other)", (2, 5)
    ),
    Difference("NaNs kept their dtype.", r"nan(quant|percent)ile\(a, q", "^all NaN", (2, 5, 5)),
    Difference("It truncated a list of floats.", r"bincount\(a", "^host list, float", (2, 5)),
    Difference(OTHER_STRIDES, r"(ndarray.)?round\(a\)", "int", (2, 4)),  # it returned `a` itself
    Difference("An axis kept NaNs apart.", r"unique\(.*, 0\)", "^all NaN,", (2, 4)),
    Difference("Any one element converted.", r"ndarray.__(float|int|complex)__", "^one", (2, 4)),
    Difference("It gave NaN at zero.", "sinc", "float16", (2, 3)),
    Difference("It wrote to a read-only array.", r".*cum.*out", "^broadcast vector", (2, 3)),
    Difference("It took no number.", "trim_zeros", "^host number", (2, 4)),
    Difference("It took only one axis.", "trim_zeros", "^(?!.*vector)", (2, 2)),
    Difference("Its answer changed with `out`.", r"(nan)?min\(.*out", "^strided", (2, 2)),
    Difference("An empty array was false.", "ndarray.__bool__", "^(empty|no )", (2, 2)),
    Difference("A scalar was no array.", "astype|ndarray.to_device", "^scalar", (2, 1)),
    Difference(
        "It took 0-d arrays.", r"(ndarray.)?(nonzero|where)\(a\)", "^(0-d|scalar|host n)", (2, 1)
    ),
    Difference("It chose other bins.", r"histogram\w*\(a, 'auto'", "bool", (2, 1)),
]


def expected_difference(call, case):
    """The reason for one, or None."""
    found = (each for each in DIFFERENCES if each.since <= RELEASE < each.before and each.applies)
    return next((each.reason for each in found if each.covers(call, case)), None)
