"""Distances against SciPy's."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance as oracle

import gpuarray
from gpuarray.scipy.spatial import distance, distance_matrix

BOOLEAN = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
WEIGHTED = (
    *("braycurtis", "canberra", "chebyshev", "cityblock", "correlation", "cosine"),
    *("euclidean", "hamming", "minkowski", "sqeuclidean", *BOOLEAN),
)
METRICS = (*WEIGHTED, "jensenshannon", "mahalanobis", "seuclidean")
thorough = pytest.mark.thorough


def among(names, *usual):
    return [pytest.param(name, marks=() if name in usual else thorough) for name in names]


def points(count, width, metric=""):
    """Multiples of a third, so that some coordinates are equal and some are zero."""
    values = numpy.random.default_rng([count, width]).integers(0, 7, (count, width)) / 3
    return values > 1 if metric in BOOLEAN else values


def options_of(metric):
    return {"p": 2.5} if metric == "minkowski" else {}


def check(name, *args, **options):
    expected = numpy.asarray(getattr(oracle, name)(*args, **options))
    moved = (gpuarray.asarray(x) if isinstance(x, numpy.ndarray) else x for x in args)
    result = getattr(distance, name)(*moved, **options)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    tolerance = 1e-5 if result.dtype == "f" else 1e-12
    assert_allclose(result.get(), expected, rtol=tolerance, atol=tolerance / 100)


@pytest.mark.parametrize("metric", METRICS)
def test_tiles_match(metric):
    a, b = points(70, 19, metric), points(131, 19, metric)
    check("cdist", a, b, metric, **options_of(metric))
    check("pdist", b, metric, **options_of(metric))


@pytest.mark.parametrize("metric", among(WEIGHTED, "euclidean", "hamming"))
def test_weights_match(metric):
    options = {"w": points(1, 19)[0], **options_of(metric)}
    check("cdist", points(20, 19, metric), points(9, 19, metric), metric, **options)
    check("pdist", points(5, 19, metric), metric, **options)


@pytest.mark.kernels
@pytest.mark.parametrize("metric", among(METRICS[:-2], "sqeuclidean"))
def test_few_pairs_share_their_coordinates_among_threads(metric):
    for width in (11, 40, 700, 5000):
        check("cdist", points(3, width, metric), points(9, width, metric), metric)


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine", "canberra", "js", "dice"])
def test_zeros_negatives_and_nan_match(metric):
    a, b = points(9, 6), points(10, 6)
    a[0] = b[0] = 0
    a[1, 2] = -0.5
    if metric not in ("js", "chebyshev"):
        a[2, 3] = numpy.nan
    check("cdist", a, b, metric)


def test_options_and_aliases_match():
    a, b = points(20, 5), points(9, 5)
    for p in (0.5, 1, 2, numpy.inf):
        check("cdist", a, b, "PNorm", p=p)
    check("cdist", a, b, "se", V=numpy.arange(1.0, 6))
    check("cdist", a, b, "mahal", VI=numpy.eye(5) * 9 + points(5, 5))
    check("cdist", a.astype("f")[::2], (b * 3).astype("B", order="F"))


@pytest.mark.parametrize("metric", ["euclidean", "mahalanobis"])
def test_close_points_far_from_the_origin_do_not_cancel(metric):
    options = {"VI": numpy.eye(3) / 3} if metric == "mahalanobis" else {}
    check("pdist", 1e9 + points(12, 3) * 1e-3, metric, **options)


def test_empty_sets_and_spaces_work():
    check("cdist", points(0, 3), points(4, 3))
    check("cdist", points(9, 0), points(9, 0))
    check("pdist", points(1, 3))
    check("pdist", points(0, 3))


def test_a_callable_gets_rows_and_options():
    def lopsided(u, v, by):
        return (u - by * v).sum()

    check("cdist", points(3, 4), points(2, 4), lopsided, by=2)
    check("pdist", points(4, 4), lopsided, by=2)
    result = distance.pdist(points(9, 4), distance.minkowski, p=1)
    assert_allclose(result.get(), oracle.pdist(points(9, 4), "cityblock"))


def test_our_functions_are_called_for_what_their_kernels_lack():
    a, b = points(3, 4) + 1, points(2, 4) + 1
    for name, x, options in [("jensenshannon", a, {"base": 2}), ("euclidean", a * 1j, {})]:
        result = distance.cdist(x, b, getattr(distance, name), **options)
        expected = [[getattr(oracle, name)(u, v, **options) for v in b] for u in x]
        assert_allclose(result.get(), expected)


def test_out_is_filled_even_if_it_is_an_input():
    host = points(80, 80)
    x = gpuarray.asarray(host)
    assert distance.cdist(x, x, out=x) is x
    assert_allclose(x.get(), oracle.cdist(host, host))
    out = gpuarray.zeros(36)
    assert distance.pdist(host[:9], out=out) is out
    assert_allclose(out.get(), oracle.pdist(host[:9]))


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"XB": points(3, 2)}),
        (ValueError, {"XB": numpy.ones(4)}),
        (ValueError, {"XB": points(3, 4) * 1j}),
        (ValueError, {"metric": "nearest"}),
        (TypeError, {"metric": 3}),
        (TypeError, {"p": 3}),
        (ValueError, {"w": [1, 1, 1]}),
        (ValueError, {"w": [1, 1, 1, -1]}),
        (ValueError, {"metric": "seuclidean", "V": [1, 1]}),
        (ValueError, {"metric": "mahalanobis"}),
        (ValueError, {"metric": "mahalanobis", "VI": numpy.eye(3)}),
        (TypeError, {"out": numpy.ones((2, 2))}),
    ],
)
def test_bad_arguments_raise(error, options):
    with pytest.raises(error):
        distance.cdist(**{"XA": points(2, 4), "XB": points(2, 4)} | options)


def test_an_unsuitable_out_is_refused():
    for out in (gpuarray.ones((2, 2), "f"), gpuarray.ones((2, 3)), gpuarray.ones((2, 2)).T):
        with pytest.raises(ValueError, match="out must be"):
            distance.cdist(points(2, 4), points(2, 4), out=out)


@pytest.mark.parametrize("metric", WEIGHTED)
def test_two_vectors_match(metric):
    u, v = points(2, 30, metric)
    check(metric, u, v, **options_of(metric))
    check(metric, u, v, w=points(1, 30)[0], **options_of(metric))


def test_two_vectors_match_with_other_options_and_dtypes():
    u, v = points(2, 5)
    check("seuclidean", u, v, numpy.arange(1.0, 6))
    check("mahalanobis", u, v, numpy.eye(5) * 9 + points(5, 5))
    check("minkowski", u, v, numpy.inf, [0, 1, 0, 2, 0])
    check("jensenshannon", u, v)
    check("jensenshannon", points(4, 6), points(4, 6)[::-1], 2.0, axis=1, keepdims=True)
    check("cityblock", numpy.arange(4), numpy.arange(4) ** 2)
    check("sqeuclidean", u.astype("f"), v.astype("f"))
    check("euclidean", u + 1j, v)
    assert distance.cityblock(numpy.uint8([1]), numpy.uint8([3])) == 2


def test_the_square_of_a_complex_distance_is_not_negative():
    assert distance.sqeuclidean([3j, 4], [0, 0], [1, 2]) == 41


def test_large_integers_keep_their_difference():
    u, v = numpy.array([[3, 0], [0, 4]]) + 2**60
    assert distance.euclidean(u, v) == distance.mahalanobis(u, v, numpy.eye(2)) == 5
    assert distance.euclidean(numpy.int8([100]), numpy.int8([-100])) == 200


def test_bad_vectors_raise():
    for name, args in [
        ("cosine", ([[1.0]], [[1.0]])),
        ("hamming", ([1, 2], [1])),
        ("cosine", ([1, 2], [1])),
        ("directed_hausdorff", ([[1]], [[1j]])),
        ("minkowski", ([1], [1], 0)),
        ("sokalsneath", ([False], [False])),
    ]:
        with pytest.raises(ValueError, match=r"must|no value"):
            getattr(distance, name)(*args)


@pytest.mark.parametrize("dtype", among("d?efD", "d"))
@pytest.mark.parametrize("side", [1, 2, 37])
def test_squareform_goes_both_ways(side, dtype):
    condensed = oracle.pdist(points(side, 3)).astype(dtype)
    square = distance.squareform(condensed)
    assert_array_equal(square.get(), oracle.squareform(condensed), strict=True)
    assert_array_equal(distance.squareform(square.T).get(), condensed, strict=True)
    assert distance.num_obs_dm(square.real.astype("d")) == side


def test_squareform_checks_its_input():
    lopsided = numpy.triu(points(4, 4) + 1, 1)
    check("squareform", lopsided, checks=False)
    for args in [(lopsided,), (numpy.eye(2),), ([1, 2],), ([1], "tovector"), (points(2, 3),)]:
        with pytest.raises(ValueError, match="must"):
            distance.squareform(*args)


def test_validity_matches():
    for matrix in (numpy.eye(3), 1 - numpy.eye(3), numpy.tri(3, k=-1), numpy.zeros(3)):
        for tol in (0, 0.5, 1):
            valid = distance.is_valid_dm(gpuarray.asarray(matrix), tol)
            assert valid is oracle.is_valid_dm(matrix, tol)
    for count in range(12):
        assert distance.is_valid_y(gpuarray.ones(count)) is oracle.is_valid_y(numpy.ones(count))
    assert distance.num_obs_y(gpuarray.ones(10)) == 5
    with pytest.raises(ValueError, match="empty"):
        distance.num_obs_y([])
    with pytest.warns(UserWarning, match="'mine'"):
        distance.is_valid_y([1, 2], warning=True, name="mine")


def test_directed_hausdorff_refuses_rng_beside_seed():
    with pytest.raises(TypeError, match="only one"):
        distance.directed_hausdorff([[1]], [[2]], rng=1, seed=2)


def test_directed_hausdorff_matches():
    u, v = numpy.split(numpy.random.default_rng(0).random((90, 3)), [50])
    result = [each.item() for each in distance.directed_hausdorff(u, v)]
    assert result == pytest.approx(oracle.directed_hausdorff(u, v))


@pytest.mark.parametrize("p", [1, 2, numpy.inf])
@pytest.mark.parametrize("scale", [1, 1 + 2j])
def test_distance_matrix_is_the_norm_of_each_difference(p, scale):
    x, y = points(9, 3) * scale, points(11, 3)
    x[2, 1] = y[5, 0] = numpy.nan
    expected = numpy.linalg.norm(x[:, None] - y, p, axis=2)
    assert_allclose(distance_matrix(x, y, p, threshold=70).get(), expected)
