"""What the tests of SciPy and scikit-learn run inside `consumers.array_api_process`."""

import functools
import importlib

import numpy

import gpuarray
from support.consumers import assert_stays
from support.statements import evaluate

ROWS, COLUMNS = 400, 8
TOLERANCES = {"float32": 2e-3, "float64": 1e-7}

_SCIPY = "constants differentiate fft integrate linalg ndimage signal special stats"
_SKLEARN = """base calibration covariance decomposition discriminant_analysis kernel_approximation
linear_model metrics metrics.pairwise mixture model_selection naive_bayes pipeline preprocessing"""


def _samples(xp, dtype):
    """`X`, a target `y`, three `classes`, two `sides`, and positive weights `w`."""
    rng = numpy.random.default_rng(0)
    x = rng.normal(size=(ROWS, COLUMNS)) * numpy.linspace(2, 0.6, COLUMNS)
    y = x @ rng.normal(size=COLUMNS) + rng.normal(size=ROWS)
    reals = {"X": x, "y": y, "w": rng.uniform(0.1, 0.9, ROWS)}
    labels = {"classes": numpy.digitize(y, [-1, 1]), "sides": (y > 0).astype(int)}
    arrays = {name: values.astype(dtype) for name, values in reals.items()} | labels
    return {name: xp.asarray(values) for name, values in arrays.items()}


def _scipy_names(xp, dtype="float64"):
    from scipy._lib._array_api import xpx  # SciPy's copy of array-api-extra, which has moved
    from scipy.cluster import vq
    from scipy.optimize import elementwise
    from scipy.spatial import transform

    modules = {name: importlib.import_module(f"scipy.{name}") for name in _SCIPY.split()}
    others = {"vq": vq, "elementwise": elementwise, "transform": transform, "xpx": xpx}
    return modules | others | _samples(xp, dtype)


def _fitted(estimator):
    """The attributes that `fit` set and that are arrays, by their names."""
    kinds = (numpy.ndarray, gpuarray.ndarray)
    return {k: v for k, v in vars(estimator).items() if k[-1] == "_" and isinstance(v, kinds)}


def _sklearn_names(xp, dtype="float64"):
    import sklearn

    # The reference is scikit-learn as it runs by default.
    sklearn.set_config(array_api_dispatch=xp is gpuarray)
    names = {"fitted": _fitted}
    for path in _SKLEARN.split():
        names |= vars(importlib.import_module(f"sklearn.{path}"))
    return names | _samples(xp, dtype)


_NAMES = {"scipy": _scipy_names, "sklearn": _sklearn_names}


def stays(library, source, dtype="float64", columns=1):
    """The host may see less than so many columns' bytes: libraries read flags as they go."""
    inputs = functools.partial(_NAMES[library], dtype=dtype)
    assert_stays(
        source, inputs, columns * ROWS * numpy.dtype(dtype).itemsize - 1, TOLERANCES[dtype]
    )


def on_the_device(library, source):
    evaluate(source, {"xp": gpuarray, **_NAMES[library](gpuarray)})
