from hypothesis import HealthCheck, settings

# The same examples on every run, and no clock: an example may wait for a kernel to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

COMPILED_AT_FIRST_USE = {"ndimage", "nn", "sparse", "spatial", "special"}


def pytest_addoption(parser):
    parser.addoption("--toolkit", help="an installed toolkit wheel, for the tests in toolkits/")
    parser.addoption("--sanitizers", choices=["host", "device"], help="run tests/sanitizers")
    parser.addoption("--thorough", action="store_true", help="also run the tests marked thorough")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("thorough"):
        left_out = [item for item in items if item.get_closest_marker("thorough")]
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]
        config.hook.pytest_deselected(items=left_out)


def pytest_runtest_setup(item):
    if COMPILED_AT_FIRST_USE & {*item.path.relative_to(item.config.rootpath).parent.parts}:
        from support.tiers import needs_compiler

        needs_compiler()


def pytest_ignore_collect(collection_path, config):
    for folder, option in ("toolkits", "toolkit"), ("sanitizers", "sanitizers"):
        if collection_path.parts[-2:] == ("tests", folder) and not config.getoption(option):
            return True
