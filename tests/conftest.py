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


def pytest_addoption(parser):
    parser.addoption("--toolkit", help="an installed toolkit wheel, for the tests in toolkits/")


def pytest_ignore_collect(collection_path, config):
    if collection_path.parts[-2:] == ("tests", "toolkits") and not config.getoption("toolkit"):
        return True
