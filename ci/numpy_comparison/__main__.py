"""Write docs/numpy_comparison.md. It needs a built gpuarray, so the tests check it for drift."""

import sys

from ci.numpy_comparison import page, reference
from ci.numpy_comparison.reasons import REASONS
from ci.numpy_comparison.survey import survey

if reference.is_installed():
    reference.FILE.write_text(reference.describe_installed(), "utf-8")
findings = survey(reference.read())
if problems := page.problems(findings, REASONS):
    sys.exit("\n".join(problems))
page.FILE.write_text(page.render(findings, REASONS), "utf-8")
