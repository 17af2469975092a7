#!/usr/bin/env bash
# Runs the kernels of the installed gpuarray under compute-sanitizer, and shows that it finds planted
# faults. Arguments go to `python -m ci.sanitizers device`, and from there to pytest.
set -uo pipefail
cd "$(dirname "$0")/.."

status=0
python -m pytest -q -n 4 tests/sanitizers --sanitizers=device || status=1
python -m ci.sanitizers device "$@" || status=1
exit $status
