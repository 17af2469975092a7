"""Threads that share arrays and caches, and threads that come and go."""

import ast
import json
from pathlib import Path

import pytest

import gpuarray
from support.breakable import machine_for
from support.tiers import needs_compiler

LAGGING = "import support.lagging_backend"


@pytest.fixture
def machine(tmp_path, tmp_path_factory):
    needs_compiler()
    return machine_for("native", tmp_path, tmp_path_factory)


def findings(machine, call, *opening, **settings):
    script = f"from support import thread_jobs\nthread_jobs.{call}"
    lines, errors = machine.run(*opening, script, OPENBLAS_NUM_THREADS="1", **settings)
    assert errors == ""
    return json.loads(lines[0])


def test_sixteen_threads_that_share_everything_from_a_cold_start_get_right_answers(machine):
    assert findings(machine, "share(1, True)") == {"draws": True, "used": 0}


@pytest.mark.thorough
@pytest.mark.parametrize("jit", ["background", "blocking"])
def test_they_do_while_kernels_are_compiled(machine, jit):
    settings = {"GPUARRAY_JIT": jit, "GPUARRAY_CACHE_DIR": str(machine.folder / "cache")}
    assert findings(machine, "share(8, True)", **settings) == {"draws": True, "used": 0}


@pytest.mark.thorough
def test_they_do_on_a_device_that_lags(machine):
    found = findings(machine, "share(4, False)", LAGGING, GPUARRAY_JIT="off")
    assert found == {"draws": True, "used": 0}


@pytest.mark.parametrize("opening", ["", pytest.param(LAGGING, marks=pytest.mark.thorough)])
def test_a_thousand_threads_that_end_with_a_stream_current_leave_nothing(machine, opening):
    before, after = findings(machine, "come_and_go(1000)", opening, GPUARRAY_JIT="off")
    growth = {name: after[name] - before[name] for name in before}
    # Four threads run at once, and how their turns fall decides how much is cached. A shared array
    # remembers up to 32 of its readers.
    allowed = {"events": 150, "allocations": 30, "library handles": 6, "queues": 64, "pinned": 1}
    allowed |= {"cached bytes": 16 << 20, "python blocks": 900}
    if machine.kind == "rocm":  # whose streams are kept for reuse
        allowed["streams"] = 8
    assert all(growth[name] <= allowed.get(name, 0) for name in growth), (before, after)


def imports_of(path):
    """The modules that a file may import when it runs, in order."""
    nodes = [ast.parse(path.read_text("utf-8"))]
    while nodes:
        match nodes.pop():
            case ast.If(test=test) if "TYPE_CHECKING" in ast.unparse(test):
                pass
            case ast.Import(names=names):
                yield from (each.name for each in names)
            case ast.ImportFrom(module=module, names=names):
                yield from (module, *(f"{module}.{each.name}" for each in names))
            case node:
                statements = (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr))
                nodes += reversed(list(statements))


def test_no_package_that_loads_late_is_entered_through_one_of_its_modules(machine):
    """Python locks a module before its package. A thread that comes the other way round, through
    an `__init__.py` that imports the module, would then be handed it half-made."""
    root = Path(gpuarray.__file__).parents[1]
    imports = {
        ".".join(path.relative_to(root).with_suffix("").parts): list(imports_of(path))
        for path in root.glob("gpuarray/**/*.py")
    }
    at_once, _ = machine.run("print(*sys.modules, sep='\\n')")
    entered = []
    for opening in (name for name in imports if name.endswith(".__init__")):
        package = opening.removesuffix(".__init__")
        if package in at_once or not any(n.startswith(f"{package}.") for n in imports[opening]):
            continue
        if package in ("gpuarray.scipy", "gpuarray.scipy.sparse._products"):
            continue  # the first loads none of its subpackages, and the second comes with `sparse`
        for name in (name for name in imports if not name.startswith(f"{package}.")):
            parts = name.split(".")
            openings = [".".join([*parts[:n], "__init__"]) for n in range(2, len(parts))]
            seen = [each for module in (*openings, name) for each in imports.get(module, ())]
            first = next((each for each in seen if f"{each}.".startswith(f"{package}.")), package)
            entered += [f"{name} imports {first}"] * (first != package)
    assert not entered
