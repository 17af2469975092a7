"""Sphinx's settings for the manual. `nox -s docs` builds it, and `ci/manual/` writes its reference.

Two tags change a build: `-t no_reference` leaves the reference out, which is quicker, and
`-t online` takes the links to other manuals from those manuals, and warns of any that they lack.
"""

import sys
from pathlib import Path

import gpuarray

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

project = "gpuarray"
version = release = gpuarray.__version__

extensions = ["myst_parser", "sphinx_copybutton", "ci.manual.extension"]
templates_path = ["_templates"]

myst_enable_extensions = ["attrs_block"]
# GitHub's anchors, so that one link serves in both places.
myst_heading_anchors = 4
# It would turn `--option` into a dash.
smartquotes = False

add_function_parentheses = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"gpuarray {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
