"""A large pageable copy whose passage through the ring of pinned memory fails part-way."""

import pytest

from gpuarray import cuda
from support.breakable import machine_for
from support.tiers import needs_compiler

SCRIPT = """
from gpuarray._backends import selection
from gpuarray._runtime import waiting
from support.device_bytes import delay
from support.wrapped_tables import build, wrapped

table, select = build("failing_table"), selection.select
selection.select = lambda: wrapped(select(), table.failing_table)
waiting.set_polling(False)  # so that only the ring records and queries events
COPY, RECORD, QUERY, WAIT = range(4)
MIB = 1 << 20
noise = np.resize(np.frombuffer(np.random.default_rng(0).bytes(1_000_003), "u1"), 65 * MIB)
whole, arrived = xp.asarray(noise), np.empty(34 * MIB, "u1")  # which brings the ring
a, before = xp.empty(34 * MIB, "u1"), xp.empty(3 * MIB, "u1")

for upward in True, False:
    for shift, (kind, wait_fails) in enumerate([(COPY, 0), (RECORD, 0), (QUERY, 0), (COPY, 1)]):
        source, earlier = noise[shift:][: a.size], noise[shift + 9 :][: before.size]
        cuda.Device().synchronize()
        delay(cuda.Stream.null)
        before.set(earlier)  # which is still in the ring
        table.refuse(kind, 3 if kind == QUERY else 2)
        table.refuse(WAIT, wait_fails)
        print(attempt(lambda: a.set(source) if upward else whole[: a.size].get(out=arrived)))
        arrived[:] = 0
        a.set(noise[99:][: a.size])  # before the device has been waited for
        cuda.Device().synchronize()
        assert not arrived.any(), "the device still wrote to the host after the error"
        if wait_fails:
            whole.set(noise)  # since the ring was given up, this brings another
        assert np.array_equal(a.get(out=arrived), noise[99:][: a.size])
        assert np.array_equal(before.get(), earlier)
"""


def test_it_raises_and_spoils_no_earlier_or_later_copy(tmp_path, tmp_path_factory):
    needs_compiler()
    if cuda.Device().attributes["MultiProcessorCount"] < 2:
        pytest.skip("one core has no ring")
    opening = "" if cuda.is_available() else "import support.lagging_backend"
    machine = machine_for("native", tmp_path, tmp_path_factory)
    lines, errors = machine.run(opening, SCRIPT, TABLES_FOLDER=str(tmp_path_factory.getbasetemp()))
    assert errors == "" and len(lines) == 8
    assert all("could not copy to the device" in line for line in lines[:4])
    assert all("could not copy to the host" in line for line in lines[4:])
