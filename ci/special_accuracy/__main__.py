"""Measure some or all of the special functions. It needs a built gpuarray."""

import argparse

from ci.special_accuracy import page
from ci.special_accuracy.case import PRECISIONS

parser = argparse.ArgumentParser(prog="python -m ci.special_accuracy", description=__doc__)
parser.add_argument("names", nargs="*", help="functions to measure; all, if none is given")
parser.add_argument("--missing", action="store_true", help="only rows that the page lacks")
mode = parser.add_mutually_exclusive_group()
mode.add_argument("--write", action="store_true", help=f"update those rows of {page.FILE.name}")
mode.add_argument("--samples", type=int, help="stop after so many samples, for a quick look")
options = parser.parse_args()

cases = [case for section in page.sections().values() for case in section]
if unknown := set(options.names) - {case.name for case in cases}:
    parser.error(f"no file in families/ has a case for {', '.join(sorted(unknown))}")

for case in cases:
    key = case.name, case.domain
    if case.name not in (options.names or [case.name]) or (options.missing and key in page.read()):
        continue
    worst = [case.measure(precision, options.samples) for precision in PRECISIONS]
    found = "; ".join(f"{ulps:.3g} at {arguments}" for ulps, arguments in worst)
    print(f"{case.name}({case.domain}): {found}", flush=True)
    if options.write:
        figures = page.read() | {key: tuple(page.rounded_up(ulps) for ulps, _ in worst)}
        page.FILE.write_text(page.render(figures), "utf-8")
