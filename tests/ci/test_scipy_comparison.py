import pytest

from ci import scipy_comparison as comparison
from gpuarray.scipy import ndimage

pytestmark = pytest.mark.skipif(
    not comparison.is_installed(), reason=f"needs SciPy {comparison.VERSION}"
)


def test_the_page_is_current():
    expected = comparison.render(comparison.survey())
    assert comparison.FILE.read_text("utf-8") == expected, "run `python -m ci.scipy_comparison`"


def test_a_missing_name_and_a_misplaced_parameter_are_found(monkeypatch):
    monkeypatch.setattr(ndimage, "label", lambda input, output=None, structure=None: None)
    monkeypatch.setattr(ndimage, "__all__", ["label"])
    found = comparison.survey()["ndimage"]
    assert (found.present, found.lacking) == (["label"], {"label": ["structure", "output"]})
    assert "sobel" in found.absent
