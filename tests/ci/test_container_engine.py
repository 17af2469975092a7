"""The sessions' arguments and their choice of an engine, with scripts in the engines' places."""

import pytest

from ci.containers.engine import Engine
from ci.containers.request import parse

NO_DAEMON = "echo 'cannot connect' >&2; exit 1"
NO_IMAGES = '[ "$1" = info ]'


class Stopped(Exception):
    pass


class Session:
    name = "docker"

    def __init__(self, *posargs):
        self.posargs, self.commands = list(posargs), []

    def run(self, *command, **options):
        self.commands.append(command)

    def error(self, message):
        raise Stopped(message)


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return install


def test_an_engine_that_does_not_answer_is_passed_over(install):
    install(podman=NO_DAEMON, docker=NO_IMAGES)
    assert Engine(Session(), None).name == "docker"


def test_a_named_engine_has_no_fallback(install):
    install(podman=NO_IMAGES, docker=NO_DAEMON)
    with pytest.raises(Stopped, match="docker: cannot connect"):
        Engine(Session(), "docker")


def test_with_no_engine_the_error_says_what_ails_each(install):
    install(docker=NO_DAEMON)
    with pytest.raises(Stopped, match="podman: it is not installed\n  docker: cannot connect"):
        Engine(Session(), None)


def test_a_missing_image_is_not_pulled_unasked(install):
    install(podman=NO_IMAGES)
    session = Session()
    with pytest.raises(Stopped, match="Add --pull"):
        Engine(session, None).obtain("base:1", pull=False)
    assert session.commands == []


def test_names_and_pythons_are_chosen_apart():
    request = parse(
        Session("rocm", "--pull", "core"), ["core", "cuda12x", "rocm"], ["3.11", "3.12"]
    )
    assert request == (["core", "rocm"], ["3.11", "3.12"], None, None, True)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("cuda9x", "'cuda9x' is not among cpu, rocm"),
        ("--engine=lxc", "invalid choice"),
        ("--image=--privileged", "not the name of an image"),
        ("--image=", "not the name of an image"),
    ],
)
def test_a_bad_argument_is_refused(argument, message, capsys):
    with pytest.raises(SystemExit):
        parse(Session(argument), ["cpu", "rocm"])
    assert message in capsys.readouterr().err
