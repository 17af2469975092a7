"""The decision on facts that are written out. test_machines.py has whole installs."""

import itertools

import pytest

from gpuarray._machine.decision import decide
from gpuarray._machine.facts import Driver, Facts, Gpu, Host, Library
from gpuarray._machine.problems import machine_problems
from gpuarray._machine.support import code_for, native_architectures
from gpuarray._matrix import TOOLKITS

LINUX = Host("linux-x86_64")
SERVER_ARM = Host("linux-aarch64")
JETSON = Host("linux-aarch64", "jetson")
CUDA11, CUDA12, CUDA13, ROCM = TOOLKITS
ON_THE_BUS = (Gpu("NVIDIA GPU", "PCI 0000:17:00.0"),)
HIP = Library("libamdhip64.so.6", (6, 4), "/opt/rocm/lib/libamdhip64.so.6", "system")


def version(text):
    return tuple(map(int, text.split(".")))


def cuda(supported, *capabilities):
    return Driver("working", version(supported), tuple(Gpu("GPU", f"sm_{c}") for c in capabilities))


def rocm(*targets):
    return Driver("working", (6, 4), tuple(Gpu("GPU", target) for target in targets))


def nvrtc(text, origin="system"):
    soname = "libnvrtc.so.11.2" if text.startswith("11") else f"libnvrtc.so.{version(text)[0]}"
    return Library(soname, version(text), f"/{text}/{soname}", origin)


def math(toolkit, folder="/lib"):
    return [Library(name, (1,), f"{folder}/{name}", "system") for name, _ in toolkit.libraries[1:]]


def facts(driver=None, *libraries, host=LINUX, installed=(), **rest):
    wheels = dict.fromkeys(installed, "0.0.1")
    return Facts(host, driver or Driver(), libraries=libraries, wheels=wheels, **rest)


@pytest.mark.parametrize(
    ("variant", "capabilities"),
    [
        ("cpu", [21, 30, 32]),
        ("cuda11x", [35, 37]),
        ("cuda12x", [50, 52, 60, 61, 70]),
        ("cuda13x", [75, 80, 86, 89, 90, 100, 103, 120, 121, 130]),
    ],
)
def test_under_the_newest_driver_a_gpu_gets_the_newest_wheel_for_it(variant, capabilities):
    chosen = {decide(facts(cuda("13.0", capability))).variant for capability in capabilities}
    assert chosen == {variant}


@pytest.mark.parametrize(
    ("machine", "variant", "other", "why_not"),
    [
        (facts(cuda("13.0", 90)), "cuda13x", "cuda12x", "gpuarray-cuda13x is newer"),
        (facts(cuda("14.1", 90)), "cuda13x", "rocm", "no HIP 6 or 7"),
        (facts(cuda("11.0", 80)), "cuda11x", "cuda12x", "needs CUDA 12.0, and the driver has 11.0"),
        (facts(cuda("13.0", 90), nvrtc("12.4", "pip"), nvrtc("13.0")), "cuda12x", "cuda13x", "pip"),
        (
            facts(cuda("13.0", 90), nvrtc("13.0"), installed=["cuda11x"]),
            "cuda11x",
            "cuda13x",
            "already",
        ),
        (facts(cuda("12.2", 90), installed=["cuda13x"]), "cuda12x", "cuda13x", "needs CUDA 13.0"),
        (
            facts(cuda("13.0", 90, 61), installed=["cuda13x"]),
            "cuda12x",
            "cuda13x",
            "cannot use GPU",
        ),
        (facts(cuda("13.0", 37, 37, 120)), "cuda13x", "cuda11x", "capability 12.0"),
        (facts(cuda("13.0", 120), nvrtc("11.8")), "cuda13x", "cuda11x", "no code"),
        # These copies of NVRTC do not know the GPU.
        (facts(cuda("13.0", 120), nvrtc("12.4", "pip")), "cuda13x", "cuda12x", "newer"),
        (facts(cuda("12.2", 90), nvrtc("11.2", "conda")), "cuda12x", "cuda11x", "newer"),
        (facts(cuda("12.2", 120)), "cpu", "cuda12x", "needs CUDA 12.8"),
        (
            facts(cuda("13.0", 90), HIP, rocm=rocm("gfx942")),
            "cuda13x",
            "rocm",
            "NVIDIA's come first",
        ),
        (
            facts(cuda("13.0", 90), rocm=rocm("gfx942"), installed=["rocm"]),
            "rocm",
            "cuda13x",
            "already",
        ),
        (facts(cuda("11.4", 30), rocm=rocm("gfx1036", "gfx1100")), "rocm", "cuda11x", "no code"),
        (
            facts(Driver("hung"), nvrtc("13.0"), rocm=rocm("gfx90a")),
            "rocm",
            "cuda13x",
            "not answer",
        ),
        (facts(None, HIP, rocm=rocm("gfx906"), installed=["rocm"]), "cpu", "rocm", "not gfx906"),
        # Login nodes and image builds.
        (facts(None, nvrtc("13.0"), installed=["cuda12x"]), "cuda12x", "cuda13x", "already"),
        (
            facts(Driver("no_device", (12, 2)), nvrtc("13.0")),
            "cuda12x",
            "cuda13x",
            "only CUDA 12.2",
        ),
        (facts(Driver("stub", (12, 2)), nvrtc("13.0")), "cuda13x", "cuda12x", "no NVRTC 12"),
    ],
)
def test_chooses_and_says_why_not_another(machine, variant, other, why_not):
    decision = decide(machine)
    assert decision.variant == variant
    assert why_not in decision.passed_over[other]


@pytest.mark.parametrize(
    ("host", "driver", "variant", "extra"),
    [
        (SERVER_ARM, cuda("13.0", 90), "cuda13x", "ctk"),
        (Host("linux-x86_64", "wsl"), cuda("12.6", 89), "cuda12x", "ctk"),
        (JETSON, cuda("10.2", 53), "cpu", ""),
        (JETSON, cuda("11.4", 72), "cuda11x", ""),
        (JETSON, cuda("12.6", 87), "cuda12x", ""),
        (JETSON, cuda("13.0", 110), "cuda13x", ""),
    ],
)
def test_a_jetson_is_not_a_server(host, driver, variant, extra):
    decision = decide(facts(driver, host=host))
    assert (decision.variant, decision.extra) == (variant, extra)


def test_machine_code_does_not_cross_between_a_jetson_and_another_gpu():
    assert code_for(87, [80, 90], 90) is None
    assert code_for(89, [80, 87], None) == 80


@pytest.mark.parametrize(
    "platform", ["win-amd64", "win-arm64", "macosx-14.0-arm64", "musllinux-x86_64", "linux-ppc64le"]
)
@pytest.mark.parametrize("driver", [cuda("13.0", 90), Driver()])
def test_a_platform_with_no_toolkit_wheel_gets_the_cpu_and_is_told(platform, driver):
    machine = facts(driver, nvrtc("13.0"), host=Host(platform))
    assert str(decide(machine)) == f"gpuarray-core: there is no toolkit wheel for {platform}"
    assert [platform in p.cause for p in machine_problems(machine)] == [True] * len(driver.gpus)


def test_rocm_is_not_chosen_on_arm():
    decision = decide(facts(None, HIP, host=SERVER_ARM, rocm=rocm("gfx942")))
    assert (decision.variant, decision.passed_over["rocm"]) == (
        "cpu",
        "it is not built for linux-aarch64",
    )


@pytest.mark.parametrize(
    ("machine", "extra"),
    [
        (facts(cuda("12.8", 120), nvrtc("12.8"), *math(CUDA12)), ""),
        (facts(cuda("12.8", 120), nvrtc("12"), *math(CUDA12)), ""),
        (facts(cuda("12.8", 120), nvrtc("12.4"), *math(CUDA12)), "ctk"),
        (facts(cuda("12.8", 90), nvrtc("13.0"), *math(CUDA12)), "ctk"),
        (facts(cuda("12.8", 90), nvrtc("12.8")), "ctk"),
        # CUDA 11's cuSOLVER has the soname of CUDA 12's.
        (facts(cuda("12.8", 90), nvrtc("12.8"), *math(CUDA12)[::2], *math(CUDA11, "/11")), "ctk"),
        (facts(None, HIP, rocm=rocm("gfx942")), ""),
    ],
)
def test_libraries_are_added_only_where_the_machine_lacks_them(machine, extra):
    assert decide(machine).extra == extra


def test_on_any_machine_the_choice_can_run_and_every_other_is_explained():
    drivers = [
        cuda(v, *c) for v in ("10.2", "11.4", "12.2", "13.0") for c in ([37], [61, 90], [120])
    ]
    drivers += [Driver(state) for state in ("absent", "stub", "no_device", "mismatch", "hung")]
    amd = [Driver(), Driver("crashed"), rocm("gfx942"), rocm("gfx803")]
    libraries = [[], [nvrtc("11.8")], [nvrtc("13.0"), HIP]]
    offers = [TOOLKITS, [CUDA13], [CUDA12, ROCM], []]
    for driver, hip, found, installed, offer in itertools.product(
        drivers, amd, libraries, [[], ["cuda13x", "rocm"]], offers
    ):
        decision = decide(facts(driver, *found, installed=installed, rocm=hip), offer)
        assert {decision.variant, *decision.passed_over} - {"cpu"} == {t.name for t in offer}
        assert decision.reason and all(decision.passed_over.values())
        if decision.served and decision.variant != "rocm":
            assert int(decision.variant[4:6]) <= driver.version[0]


@pytest.mark.parametrize(
    ("host", "driver", "advice", "command"),
    [
        (
            LINUX._replace(distribution="ubuntu"),
            cuda("12.2", 120),
            "570",
            "sudo ubuntu-drivers install",
        ),
        (LINUX._replace(kind="wsl"), cuda("10.2", 75), "450 or newer on Windows", ""),
        (LINUX._replace(kind="wsl"), Driver("mismatch", error=803), "update", "wsl.exe --shutdown"),
        (LINUX._replace(container=True), Driver(unreached=ON_THE_BUS), "--gpus all", ""),
        (LINUX, Driver(unreached=ON_THE_BUS), "driver 580 or newer", ""),
        (LINUX, Driver("no_device", unreached=ON_THE_BUS), "ask for a GPU", "nvidia-smi"),
        (LINUX, Driver("failed", error=3), "forked", "nvidia-smi"),
        (JETSON, cuda("10.2", 72), "JetPack", ""),
        (
            LINUX,
            Driver("mismatch", error=804, path="/cuda/compat/libcuda.so.1"),
            "/cuda/compat off",
            "export LD_LIBRARY_PATH='/my lib'",
        ),
    ],
)
def test_the_fix_suits_the_machine(host, driver, advice, command):
    environment = {"LD_LIBRARY_PATH": "/cuda/compat/:/my lib"}
    (problem,) = machine_problems(facts(driver, host=host, environment=environment))
    assert advice in problem.advice
    assert problem.command == command


def test_a_native_build_takes_the_architecture_that_serves_each_gpu():
    assert native_architectures(CUDA13, cuda("13.0", 89, 86, 61, 90, 130).gpus) == [80, 90, 120]


@pytest.mark.parametrize("driver", [cuda("11.4", 70), None])
def test_beside_nvrtc_11_2_the_wheel_is_chosen_with_a_newer_one(driver):
    machines = [facts(driver, nvrtc(release), *math(CUDA11)) for release in ("11.2.152", "11.3")]
    decisions = [decide(machine) for machine in machines]
    assert [(d.variant, d.extra) for d in decisions] == [("cuda11x", "ctk"), ("cuda11x", "")]
