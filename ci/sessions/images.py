"""The container images: one for the CPU and one for each toolkit."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import nox

from ci import wheel_folder
from ci.containers import image_checks, local_images
from ci.containers.engine import Engine
from ci.containers.request import parse
from ci.matrix import version
from ci.sessions.building import MATRIX, ROOT, check_wheels
from ci.sessions.manylinux import Builder, in_dist, this_platform
from gpuarray._machine.decision import decide
from gpuarray._machine.facts import FAMILIES, Facts
from gpuarray._machine.probe import probe
from gpuarray._matrix import WHEELS

__all__: list[str] = []

_DOCKERFILE = ROOT / "docker" / "Dockerfile"
_DOCTOR_FOUND_PROBLEMS = 1


@nox.session
def docker(session: nox.Session) -> None:
    """Build the images, and run the doctor and an example in each. `-- --help` has the options."""
    _, toolkits = this_platform(session)
    request = parse(session, ["cpu", *toolkits])
    engine = Engine(session, request.engine)
    builder = functools.cache(lambda: Builder(engine, None, request.pull))
    facts, outcomes = probe(visible_only=False), []
    for variant in request.names:
        if request.image or request.pull:
            base = engine.obtain(request.image or MATRIX.images[variant], request.pull)
        else:
            base = local_images.debian(engine)
        image = _build(engine, variant, base, builder)
        on_device = _try(engine, image, variant, base, facts)
        where = "on the GPU" if on_device else "on the CPU back end: nothing ran on a device"
        outcomes.append(f"{image}, from {base}, passed {where}.")
    for outcome in outcomes:
        session.log(outcome)


def _build(engine: Engine, variant: str, base: str, builder: Callable[[], Builder]) -> str:
    """Build an image from the wheels in dist/, and first those that are not there."""
    target, _ = this_platform(engine.session)
    image = f"localhost/gpuarray:{version()}-{variant}"
    with tempfile.TemporaryDirectory() as context:
        python = _python_of(engine, base, Path(context))
        for name in ["core"] if variant == "cpu" else ["core", variant]:
            wheels = in_dist(name, python, target) or builder().build(name, [python])
            newest = max(wheels, key=lambda wheel: wheel.stat().st_mtime)
            engine.session.log(f"{image} gets dist/{newest.name}")
            wheel_folder.put(newest, Path(context, "dist"), target.machine)
        # dist/ may hold a wheel from other kernel sources, or for only some architectures.
        check_wheels(engine.session, sorted(Path(context, "dist").iterdir()))
        values = {
            "BASE_IMAGE": base,
            "VARIANT": variant,
            "VERSION": version(),
            "REVISION": _revision(),
        }
        engine.build(image, _DOCKERFILE, Path(context), values)
    return image


def _python_of(engine: Engine, base: str, context: Path) -> str:
    """The version of Python that the Dockerfile finds on a base image, or adds to it."""
    stage = "localhost/gpuarray-first-stage"
    engine.build(stage, _DOCKERFILE, context, {"BASE_IMAGE": base}, stage="python")
    code = "import sys; print(*sys.version_info[:2], sep='.')"
    python = engine.output(*engine.offline("--entrypoint=python3", stage, "-c", code))
    if python not in MATRIX.pythons:
        engine.session.error(f"{base} has Python {python}, not {' or '.join(MATRIX.pythons)}.")
    return python


def _revision() -> str:
    """The commit, marked if the checkout differs from it."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()


def _try(engine: Engine, image: str, variant: str, base: str, facts: Facts) -> bool:
    """Check an image and run it. Return whether that was on a GPU."""
    on_device = variant != "cpu" and bool(decide(facts, [WHEELS[variant]]).served)
    has_gpu = any(facts.driver(f).gpus or facts.driver(f).unreached for f in FAMILIES)
    run = engine.offline(*(_device_options(engine, variant) if on_device else []), image)
    # The faults below say more than its exit status.
    statuses = (0, _DOCTOR_FOUND_PROBLEMS)
    print(engine.output(*run, "gpuarray", "doctor", success_codes=statuses), flush=True)
    report = engine.output(*run, "gpuarray", "doctor", "--json", success_codes=statuses)
    if not report:
        engine.session.error(f"The doctor does not start in {image}. Is dist/ built for its glibc?")
    labels = engine.output("image", "inspect", "--format={{json .Config.Labels}}", image)
    expected = {"title": f"gpuarray-{variant}", "version": version(), "base.name": base}
    backend = variant if on_device else "cpu"
    faults = [
        *image_checks.label_faults(json.loads(labels) or {}, expected | {"revision": _revision()}),
        *image_checks.user_faults(engine.output(*run, "id", "-u")),
        *image_checks.doctor_faults(
            json.loads(report), variant, version(), backend, gpu_withheld=has_gpu and not on_device
        ),
    ]
    if faults:
        engine.session.error("\n  ".join([f"{image} is faulty.", *dict.fromkeys(faults)]))
    # As text, since the image's user may not be allowed to read a mounted file.
    engine.session.log(f"Running examples/demo.py in {image}")
    example = (ROOT / "examples" / "demo.py").read_text()
    engine.session.run(engine.name, *run, "python", "-c", example, external=True, log=False)
    return on_device


def _device_options(engine: Engine, variant: str) -> list[str]:
    if MATRIX.toolkits[variant].family == "cuda":
        if engine.name == "docker":
            return ["--gpus=all"]
        return ["--device=nvidia.com/gpu=all", "--security-opt=label=disable"]
    # The image's user must be in the group that owns the device.
    rootless = engine.name == "podman" and os.geteuid() != 0
    group = "keep-groups" if rootless else os.stat("/dev/kfd").st_gid
    return ["--device=/dev/kfd", "--device=/dev/dri", f"--group-add={group}"]
