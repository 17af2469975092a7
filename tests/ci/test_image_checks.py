import pytest

from ci.containers.image_checks import doctor_faults, label_faults, user_faults


def report(wheels=("cuda12x",), soname="libnvrtc.so.12", outcome="passed", **changes):
    steps = [{"name": "run precompiled kernels", "outcome": outcome, "detail": ""}]
    return {
        "version": "1.0",
        "facts": {"wheels": dict.fromkeys(wheels, "1.0"), "libraries": [{"soname": soname}]},
        "trial": {"backend": "cpu", "failures": changes.get("failures", {}), "steps": steps},
        "problems": changes.get("problems", []),
    }


def faults(report, variant="cuda12x", version="1.0", backend="cpu", gpu_withheld=False):
    return list(doctor_faults(report, variant, version, backend, gpu_withheld))


def test_a_sound_image_has_no_faults():
    assert faults(report()) == []
    assert faults(report(wheels=()), "cpu") == []


@pytest.mark.parametrize("gpu_withheld", [False, True])
@pytest.mark.parametrize(
    ("observed", "expected", "message"),
    [
        (report(wheels=()), {}, "holds the wheels"),
        (report(), {"variant": "cpu"}, "holds the wheels"),
        (report(), {"version": "2.0"}, "holds the wheels"),
        (report(soname="libnvrtc.so.13"), {}, "no libnvrtc.so.12"),
        (report(), {"backend": "cuda12x"}, "uses the back end 'cpu'"),
        (report(outcome="crashed"), {}, "crashed"),
        (report(failures={"cuda12x": {"cause": "It is damaged."}}), {}, "damaged"),
    ],
)
def test_each_fault_is_named(observed, expected, message, gpu_withheld):
    (fault,) = faults(observed, **expected, gpu_withheld=gpu_withheld)
    assert message in fault


def test_the_doctors_problems_count_unless_a_gpu_was_withheld():
    observed = report(problems=[{"cause": "A GPU has no driver."}])
    assert faults(observed) == ["A GPU has no driver."]
    assert faults(observed, gpu_withheld=True) == []


@pytest.mark.parametrize(("identifier", "count"), [("10001", 0), ("0", 1), ("", 1)])
def test_root_is_refused(identifier, count):
    assert len(list(user_faults(identifier))) == count


def test_a_wrong_or_missing_label_is_named():
    labels = {"org.opencontainers.image.title": "a", "org.opencontainers.image.version": "1"}
    assert list(label_faults(labels, {"title": "a", "version": "2", "revision": "f"})) == [
        "Its label version is '1', not '2'.",
        "Its label revision is None, not 'f'.",
    ]
