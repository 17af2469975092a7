"""A few hundred of the programs of support/fuzzing.py."""

import pytest

from gpuarray._kernels import fused
from support import fuzzing
from support.tiers import needs_compiler


def test_programs_give_the_unfused_bits_and_numpys_values_on_a_cold_cache():
    assert fuzzing.check(range(600)) == []


@pytest.mark.parametrize(("first", "quickly"), [(0, True), (60, False)])
def test_programs_give_the_unfused_bits_on_a_warm_cache(first, quickly):
    needs_compiler()
    kernels = {}
    assert fuzzing.check(range(first, first + 60), kernels, quickly) == []
    assert len(kernels) > 100


def test_the_fuzzer_notices_a_kernel_that_is_wrong(monkeypatch):
    needs_compiler()
    evaluation = fused.evaluation

    def swapped(operation, loop, values):
        return evaluation(operation, loop, values[::-1] if len(values) == 2 else values)

    monkeypatch.setattr(fused, "evaluation", swapped)
    failures = fuzzing.check(range(8), {})
    assert any("warm: other values" in each for each in failures)
