import pytest

from gpuarray._backends.decision import decide, native_architectures
from gpuarray._backends.facts import Driver, Facts, Gpu, Nvrtc
from gpuarray._matrix import Toolkit

LINUX = "linux-x86_64"
CUDA12 = Toolkit("cuda12x", 12, 525, (50, 60, 70, 80, 90), 90, (LINUX,))
CUDA13 = Toolkit("cuda13x", 13, 580, (75, 80, 90, 100, 120), 120, (LINUX,))


def gpus(*architectures):
    return tuple(Gpu(f"GPU {architecture}", architecture) for architecture in architectures)


def working(version, *architectures):
    return Driver("working", version, 0, gpus(*architectures))


def facts(driver, nvrtcs=(), **rest):
    return Facts(LINUX, driver, tuple(Nvrtc(major, "libnvrtc") for major in nvrtcs), **rest)


@pytest.mark.parametrize("architecture", [75, 80, 86, 89, 90, 100, 103, 120, 121, 130])
def test_turing_and_later_get_cuda13x_under_driver_580(architecture):
    decision = decide(facts(working(13000, architecture)))
    assert (decision.variant, decision.gpu_unusable) == ("cuda13x", False)


@pytest.mark.parametrize(
    ("machine", "reason", "fix"),
    [
        (facts(working(12020, 90), [13]), "supports CUDA 12.2", "driver to 580"),
        (facts(working(13000, 70)), "GPU 70 (compute capability 7.0)", ""),
        (facts(working(11040, 37)), "they start at 7.5", ""),
        (Facts("win-amd64", working(13000, 90)), "no toolkit wheel for win-amd64", ""),
        (facts(Driver("absent"), amd_gpu=True), "no ROCm wheel", ""),
        (facts(Driver("mismatch", 13000, 803)), "CUDA error 803", "nvidia-smi"),
        (facts(Driver("failed", 13000, 999)), "CUDA error 999", "nvidia-smi"),
        (facts(Driver("crashed")), "crashed", "nvidia-smi"),
        (facts(Driver("hung")), "did not answer", "nvidia-smi"),
    ],
)
def test_a_gpu_that_no_wheel_serves_gets_the_cpu_and_the_reason(machine, reason, fix):
    decision = decide(machine, [CUDA13])
    assert (decision.variant, decision.gpu_unusable) == ("cpu", True)
    assert reason in decision.reason
    assert fix in decision.fix if fix else not decision.fix


@pytest.mark.parametrize("state", ["absent", "stub", "no_device"])
@pytest.mark.parametrize(("nvrtcs", "variant"), [([], "cpu"), ([12], "cpu"), ([12, 13], "cuda13x")])
def test_with_no_gpu_an_installed_toolkit_decides(state, nvrtcs, variant):
    decision = decide(facts(Driver(state), nvrtcs), [CUDA13])
    assert (decision.variant, decision.gpu_unusable) == (variant, False)


def test_mixed_gpus_are_served_from_the_most_capable_and_the_rest_are_named():
    decision = decide(facts(working(13000, 61, 90)), [CUDA13])
    assert decision.variant == "cuda13x"
    assert decision.reason.endswith("cannot use GPU 61 (compute capability 6.1)")


@pytest.mark.parametrize(
    ("machine", "variant"),
    [
        pytest.param(facts(working(13000, 90)), "cuda13x", id="newest"),
        pytest.param(facts(working(13000, 90), [12, 13]), "cuda12x", id="first NVRTC"),
        pytest.param(facts(working(12020, 90), [13]), "cuda12x", id="driver is the ceiling"),
        pytest.param(facts(working(13000, 61, 90), [13]), "cuda12x", id="serves every GPU"),
        pytest.param(facts(working(13000, 90), amd_gpu=True), "cuda13x", id="beside AMD"),
    ],
)
def test_chooses_among_several_toolkits(machine, variant):
    assert decide(machine, [CUDA12, CUDA13]).variant == variant


def test_a_native_build_takes_the_architecture_that_serves_each_gpu():
    assert native_architectures(CUDA13, gpus(89, 86, 61, 90, 130)) == [80, 90, 120]
