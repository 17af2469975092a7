"""`gpuarray doctor` and `show_config`. test_machines.py also runs the doctor on each machine."""

import json
import tempfile

import pytest

import gpuarray
from gpuarray.__main__ import main
from gpuarray._doctor import report as observing
from gpuarray._machine import probe
from support.fake_machine import BLACKWELL, KEPLER, PASCAL
from support.stored import STORED


def commands(report):
    return [problem["command"] for problem in report["problems"]]


def test_tells_what_was_found_chosen_passed_over_and_loaded(machine, with_wheels):
    machine.install_driver(gpus=[PASCAL])
    library = machine.install_nvrtc(12)
    environment = with_wheels("cuda12x", "cuda13x")
    output = environment.run(environment.folder / "bin/gpuarray", "doctor").stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    for expected in [
        "GPU 0 Fake 61 (compute capability 6.1)",
        f"NVRTC 12.8 on the system {library}",
        "in use gpuarray-cuda12x: the NVIDIA driver supports CUDA 13.0",
        "gpuarray-cuda11x not installed; passed over: gpuarray-cuda12x is already installed",
        "gpuarray-cuda13x installed; passed over: it has no code for compute capability 6.1",
        "gpuarray-rocm not installed; passed over: it has no GPU to run on",
        f"NVIDIA driver {machine.driver}",
        f"NVRTC 12.8 {library}",
        "run precompiled kernels passed",
        "No problems found.",
    ]:
        assert any(line.startswith(expected) for line in lines), output


def test_on_the_cpu_it_compiles_a_kernel_and_leaves_the_cache_alone(with_wheels, tmp_path):
    cache = tmp_path / "kernels"
    report = with_wheels().report(GPUARRAY_JIT="", GPUARRAY_CACHE_DIR=str(cache))
    assert [step["outcome"] for step in report["trial"]["steps"]] == ["passed"] * 5
    assert report["healthy"] and not cache.exists()


def test_a_cache_that_keeps_nothing_is_a_note(with_wheels, tmp_path):
    (tmp_path / "file").touch()
    report = with_wheels().report(GPUARRAY_CACHE_DIR=str(tmp_path / "file"))
    assert report["healthy"] and report["cache_dir"] == str(tmp_path / "file")
    assert f"{tmp_path}/file is not a folder" in report["notes"][-1]["cause"]


def test_a_compiler_that_does_not_work_is_a_problem(with_wheels):
    report = with_wheels().report(GPUARRAY_JIT="", CXX="false")
    assert commands(report) == ["export GPUARRAY_JIT=off"]


@pytest.mark.parametrize(
    "setting",
    [
        {"CUDA_VISIBLE_DEVICES": ""},
        {"GPUARRAY_BACKEND": "cpu"},
        {"GPUARRAY_BACKEND": "gpu"},
        {"GPUARRAY_SYNC": "yes"},
    ],
    ids=str,
)
def test_a_setting_that_keeps_the_gpu_idle_is_named(machine, with_wheels, setting):
    machine.install_driver()
    assert commands(with_wheels("cuda13x").report(**setting)) == [f"unset {next(iter(setting))}"]


def test_a_named_back_end_that_is_missing_gets_its_command(machine, with_wheels):
    machine.install_driver()
    environment = with_wheels("cuda13x")
    report = environment.report(GPUARRAY_BACKEND="cuda12x")
    assert report["backend"] == ""
    environment.shell(*commands(report))
    report = environment.report(GPUARRAY_BACKEND="cuda12x")
    assert (report["healthy"], report["backend"]) == (True, "cuda12x")
    assert report["passed_over"]["cuda13x"] == "GPUARRAY_BACKEND asks for cuda12x"


@pytest.mark.parametrize("broken", [False, True])
def test_a_missing_or_broken_nvrtc_gets_a_command_that_works(machine, with_wheels, broken):
    machine.install_driver()
    machine.install_nvrtc(13).unlink()
    environment = with_wheels("cuda13x")
    if broken:
        # First on the library path, so that the loader finds no real one.
        machine.write("driver/libnvrtc.so.13", "no library")
    report = environment.report()
    (note,) = report["notes"]
    assert report["healthy"] and ("cannot be used" if broken else "no NVRTC 13") in note["cause"]
    environment.shell(note["command"])
    report = environment.report()
    assert not report["notes"]
    assert report["trial"]["libraries"][0]["path"].startswith(str(environment.site))


@pytest.mark.parametrize(
    ("title", "soname"),
    [("cuBLAS", "libcublas.so.12"), ("cuSOLVER", "libcusolver.so.11"), ("cuFFT", "libcufft.so.11")],
)
def test_a_broken_math_library_gets_a_command_that_works(machine, with_wheels, title, soname):
    machine.install_driver(535)
    machine.install_nvrtc(12).with_name(soname).write_text("no library")
    # First on the library path, so that the loader finds no real one.
    machine.write(f"driver/{soname}", "no library")
    environment = with_wheels("cuda12x")
    report = environment.report()
    (note,) = report["notes"]
    assert report["healthy"] and title in note["cause"] and "cannot be loaded" in note["cause"]
    assert title not in [library["name"] for library in report["trial"]["providers"]]
    environment.shell(note["command"])
    report = environment.report()
    assert not report["notes"] and len(report["trial"]["providers"]) == 3


def test_lists_the_math_libraries_and_the_routines_that_they_lack(machine, with_wheels):
    machine.install_driver()
    solver = machine.install_nvrtc(13).with_name("libcusolver.so.12")
    environment = with_wheels("cuda13x")
    listed = {library["name"]: library for library in environment.report()["trial"]["providers"]}
    assert list(listed) == ["cuBLAS", "cuSOLVER", "cuFFT"]
    assert "cusolverDnCreate" in listed["cuSOLVER"]["lacks"]
    output = environment.run(environment.folder / "bin/gpuarray", "doctor").stdout
    assert f"{solver}, which lacks cusolverDnCreate, " in output


def test_the_nvrtc_that_miscompiles_is_never_used(machine, with_wheels):
    machine.install_driver(470, gpus=[PASCAL])
    folder = machine.install_nvrtc(11).parent
    (folder / "libnvrtc-builtins.so.11.8").rename(folder / "libnvrtc-builtins.so.11.2")
    environment = with_wheels("cuda11x")
    (note,) = environment.report()["notes"]
    assert "NVRTC 11.2 miscompiles" in note["cause"]
    environment.shell(note["command"])
    report = environment.report()
    assert (report["notes"], report["trial"]["libraries"][0]["name"]) == ([], "NVRTC 11.8")


def test_an_nvrtc_older_than_the_gpu_is_used_and_noted(machine, with_wheels):
    machine.install_driver()
    folder = machine.install_nvrtc(11).parent
    (folder / "libnvrtc-builtins.so.11.8").rename(folder / "libnvrtc-builtins.so.11.5")
    environment = with_wheels("cuda11x")
    report = environment.report()
    (note,) = report["notes"]
    assert report["healthy"] and note["cause"] == "NVRTC 11.5 is older than the GPU."
    environment.shell(note["command"])
    assert not environment.report()["notes"]


def test_a_gpu_that_no_wheel_could_add_is_only_noted(machine, with_wheels):
    machine.install_driver(gpus=[BLACKWELL, KEPLER])
    machine.install_nvrtc(13)
    report = with_wheels("cuda13x").report()
    assert report["healthy"] and "Fake 37" in report["notes"][0]["cause"]


def test_it_survives_a_driver_that_crashes_first_use(machine, with_wheels):
    machine.install_driver(init="crash")
    report = with_wheels("cuda13x").report()
    assert report["trial"]["steps"] == [
        {"name": "start the back end", "outcome": "crashed", "detail": "Segmentation fault"}
    ]
    assert commands(report) == ["nvidia-smi", "export GPUARRAY_BACKEND=cpu"]


def test_it_survives_a_driver_that_hangs_and_asks_it_once(machine, with_wheels):
    machine.install_driver(init="hang")
    report = with_wheels("cuda13x").report(CUDA_VISIBLE_DEVICES="0")
    assert "did not answer in time" in report["problems"][0]["cause"]
    assert commands(report) == ["nvidia-smi", "export GPUARRAY_BACKEND=cpu"]
    assert len(machine.driver_starts()) == 1


def test_it_gives_up_on_a_trial_that_hangs(machine, monkeypatch, capsys):
    monkeypatch.setattr(observing, "_TRIAL_SECONDS", 0)
    monkeypatch.setattr(observing.backend, "started", lambda: None)
    assert main(["doctor"]) == 1
    assert "The attempt to import gpuarray hung" in capsys.readouterr().out


def test_it_needs_no_temporary_folder(machine, monkeypatch, tmp_path, capsys):
    machine.setenv("GPUARRAY_BACKEND", "cpu")
    monkeypatch.setattr(observing.backend, "started", lambda: None)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert main(["doctor"]) == 0
    assert "skipped: there is no temporary folder" in capsys.readouterr().out


def test_the_self_test_notices_a_wrong_result(machine, with_wheels):
    machine.install_driver()
    environment = with_wheels("cuda13x")
    sabotage = "import gpuarray as xp; xp._conversion.asarray = lambda a, f=xp.asarray: f(a + 1)"
    (environment.site / "sabotage.pth").write_text(sabotage)
    (problem,) = environment.report()["problems"]
    assert "differ from NumPy's" in problem["cause"]


def test_show_config_is_short_and_starts_no_driver_in_its_process(machine, with_wheels):
    machine.install_driver(535)
    environment = with_wheels("cuda13x")
    script = "import gpuarray, os; print(os.getpid()); gpuarray.show_config()"
    process, *lines = environment.run(environment.python, "-c", script).stdout.splitlines()
    assert int(process) not in machine.driver_starts()
    assert len(lines) < 10 and lines[1].split()[:3] == ["back", "end", "cpu:"]
    assert "gpuarray-cuda12x[ctk]==" in lines[-1]


def test_show_config_reports_the_back_end_that_this_process_has(request, capsys):
    # On the real machine, since the choice holds for every later test.
    name = gpuarray.cuda.get_backend_name()
    request.getfixturevalue("machine").setenv("GPUARRAY_BACKEND", "rocm")
    config = gpuarray.show_config("dicts")
    assert (config["backend"], config["reason"]) == (name, "this process chose it at its first use")
    assert capsys.readouterr().out == ""
    with pytest.raises(ValueError, match="'stdout' or 'dicts', not 'json'"):
        gpuarray.show_config("json")


@pytest.fixture
def replay(tmp_path, capsys, monkeypatch):
    """Returns the exit status and the output."""
    monkeypatch.setattr(probe, "probe", None)

    def run(content, *options):
        file = tmp_path / "report.json"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        try:
            status = main(["doctor", "--from", str(file), *options])
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def saved():
    return json.loads((STORED / "reports" / "stale_wheel.json").read_text())


def test_a_replay_decides_again_from_the_facts(replay, saved):
    assert "the same" in replay(saved)[1]
    saved["facts"]["cuda"]["version"] = [11, 8]
    output = " ".join(replay(saved)[1].split())
    assert "now gpuarray-cuda11x[ctk]" in output and "DIFFERENT: gpuarray-cuda12x" in output


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("  ", "\N{NO-BREAK SPACE} ").encode(),
        lambda text: f'I ran {{"this"}}:\n```json\n{text}\n```\nThanks {{}}'.encode(),
        lambda text: json.dumps(json.loads(text) | {"a later field": 1}, sort_keys=True).encode(),
    ],
)
def test_a_report_replays_as_people_pass_it_on(replay, saved, change):
    assert replay(change(json.dumps(saved, indent=2))) == replay(saved)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"gpuarray_doctor_format": 1', '"gpuarray_doctor_format": 2', "its format is 2"),
        ('"gpuarray_doctor_format": 1', '"other": 1', "it is not a report"),
        ('"facts": {', '"facts": ', "damaged or cut short"),
        ('"facts":', '"acts":', "report.facts is missing"),
        ('"working"', '"busy"', "report.facts.cuda.state must be one of 'working'"),
        ('"target": "sm_90"', '"target": 90', "[0].target must be of type str, not 90"),
        ('"backend": "cpu"', '"backend": "cuda99x"', "'cuda99x' is unknown"),
        ('"gpus": []', '"gpus": null', "report.facts.rocm.gpus must be a list"),
    ],
)
def test_a_bad_report_is_refused_with_its_fault(replay, saved, old, new, complaint):
    status, output = replay(json.dumps(saved).replace(old, new).encode())
    assert status == 2 and complaint in output


def test_a_missing_report_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["doctor", "--from", str(tmp_path / "absent.json")])
    assert "No such file" in capsys.readouterr().err


def test_text_in_a_report_stays_text(replay, saved):
    saved["facts"]["cuda"]["gpus"][0]["name"] = "\x1b[2J\ud800"
    saved["installer"]["command"] = ["/a; b/python", "install"]
    output = replay(saved)[1]
    assert "\x1b" not in output and "\\x1b[2J" in output
    assert "'/a; b/python' install" in output
