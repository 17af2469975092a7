#!/usr/bin/env bash
# Runs the kernel tests of the installed gpuarray under compute-sanitizer. Arguments go to pytest.
set -uo pipefail
cd "$(dirname "$0")/.."

export GPUARRAY_BACKEND=cuda
status=0
for tool in memcheck racecheck; do
  # The threads that label a tile race by design; core/cuda/regions/forest.cuh says why that is safe.
  spared=()
  if [ "$tool" = racecheck ]; then spared=(--kernel-name-exclude kns=JoinWithinTiles); fi
  for jit in off blocking; do
    echo "$tool, GPUARRAY_JIT=$jit"
    GPUARRAY_JIT=$jit compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
      "${spared[@]}" python -m pytest -q -m kernels "$@" || status=1
  done
done
exit $status
