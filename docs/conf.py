"""Sphinx's settings for the manual. `nox -s docs` builds it."""

import gpuarray

project = "gpuarray"
version = release = gpuarray.__version__

extensions = ["myst_parser", "sphinx_copybutton"]
# GitHub's anchors, so that one link serves in both places.
myst_heading_anchors = 4

html_theme = "furo"
html_title = f"gpuarray {release}"
html_show_copyright = False
html_copy_source = False
