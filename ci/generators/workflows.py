"""The GitHub workflows. Each job runs a nox session, so that it can be repeated on any machine."""

from __future__ import annotations

from typing import Any

import yaml

from ci.generators.text import NOTICE
from ci.matrix import Matrix

__all__ = ["files"]

_Yaml = dict[str, Any]

_CALLED: _Yaml = {"workflow_call": {}, "workflow_dispatch": {}}
_MICROMAMBA: list[_Yaml] = [
    {
        "uses": "mamba-org/setup-micromamba@v2",
        "with": {
            "init-shell": "none",
            "micromamba-binary-path": "${{ runner.temp }}/bin/micromamba",
        },
    },
    {"run": 'echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"'},
]


def files(matrix: Matrix) -> dict[str, str]:
    """The workflows that test, build wheels, build images and release."""
    workflows = {
        "test": _test,
        "faults": _faults,
        "wheels": _wheels,
        "images": _images,
        "release": _release,
    }
    return {
        f".github/workflows/{name}.yml": _render(name, workflow(matrix))
        for name, workflow in workflows.items()
    }


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def _render(name: str, workflow: _Yaml) -> str:
    document = {"name": name, "permissions": {"contents": "read"}, **workflow}
    return f"# {NOTICE}\n\n{yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=200)}"


def _job(matrix: Matrix, steps: list[_Yaml], cases: list[_Yaml] | None = None) -> _Yaml:
    """A job with the checkout and nox, run once for each of `cases`. They may name a runner."""
    fields = cases[0] if cases else {}
    python = "${{ matrix.python }}" if "python" in fields else matrix.pythons[0]
    job: _Yaml = {"runs-on": "${{ matrix.runner }}" if "runner" in fields else _runner(matrix)}
    if cases:
        job["strategy"] = {"fail-fast": False, "matrix": {"include": cases}}
    preparation = [
        {"uses": "actions/checkout@v5", "with": {"persist-credentials": False}},
        {"uses": "actions/setup-python@v6", "with": {"python-version": python}},
        {"run": "pip install nox"},
    ]
    return job | {"timeout-minutes": 90, "steps": [*preparation, *steps]}


def _runner(matrix: Matrix) -> str:
    return next(iter(matrix.platforms.values())).runner


def _on(matrix: Matrix, platforms: list[str], **fields: str) -> list[_Yaml]:
    chosen = (matrix.platforms[name] for name in platforms)
    return [{**fields, "machine": p.machine, "runner": p.runner} for p in chosen]


def _download(pattern: str) -> _Yaml:
    options = {"pattern": pattern, "path": "dist", "merge-multiple": True}
    return {"uses": "actions/download-artifact@v5", "with": options}


def _upload(name: str, path: str) -> _Yaml:
    options = {"name": name, "path": path, "if-no-files-found": "error"}
    return {"uses": "actions/upload-artifact@v4", "with": options}


def _test(matrix: Matrix) -> _Yaml:
    session = {"run": 'nox -s "${{ matrix.session }}"'}
    pairs = matrix.cpu_suites.items()
    suites = [{"session": f"test-{pair}", "python": python} for pair, (python, _) in pairs]
    toolkits = [
        case
        for toolkit in matrix.toolkits.values()
        for case in _on(matrix, toolkit.platforms, session=toolkit.session)
    ]
    return {
        "on": {"push": {"branches": ["main"]}, "pull_request": {}, **_CALLED},
        "jobs": {
            "lint": _job(matrix, [*_MICROMAMBA, {"run": "nox -s lint workflows"}]),
            "test": _job(matrix, [{"run": "nox -s test"}], _on(matrix, list(matrix.platforms))),
            "ecosystem": _job(matrix, [{"run": "nox -s ecosystem"}]),
            "docs": _job(matrix, [{"run": "nox -s docs"}, _upload("manual", "build/docs/html/")]),
            "sanitize": _job(matrix, [{"run": "nox -s sanitize"}]) | {"timeout-minutes": 240},
            "numpy": _job(matrix, [session], suites),
            "toolkit": _job(matrix, [*_MICROMAMBA, session], toolkits),
        },
    }


def _faults(matrix: Matrix) -> _Yaml:
    # Weekly, and not on the hour, when GitHub is busiest and may drop a scheduled run.
    return {
        "on": {"schedule": [{"cron": "23 3 * * 1"}], "workflow_dispatch": {}},
        "jobs": {"thorough": _job(matrix, [{"run": "nox -s faults"}])},
    }


def _wheels(matrix: Matrix) -> _Yaml:
    build = [
        {"run": "nox -s cibuildwheel -- --pull --engine docker ${{ matrix.name }}"},
        _upload(
            "wheel-${{ matrix.name }}-${{ matrix.machine }}", "dist/*_${{ matrix.name }}-*.whl"
        ),
    ]
    toolkits = [
        case
        for toolkit in matrix.toolkits.values()
        for case in _on(matrix, toolkit.platforms, name=toolkit.name)
    ]
    beside_core = [*_MICROMAMBA, _download("wheel-core-${{ matrix.machine }}"), *build]
    gather = [_download("wheel-*"), {"run": "nox -s release"}, _upload("release", "dist/")]
    return {
        "on": _CALLED,
        "jobs": {
            "core": _job(matrix, build, _on(matrix, list(matrix.platforms), name="core")),
            "toolkit": {"needs": "core", **_job(matrix, beside_core, toolkits)},
            "gather": {"needs": "toolkit", **_job(matrix, gather)},
        },
    }


_LOG_IN = (
    'docker login "${REPOSITORY%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"\n'
)
_PUSH = """\
tag="$REPOSITORY:${GITHUB_REF_NAME#v}-${{ matrix.variant }}-${{ matrix.machine }}"
docker tag "localhost/gpuarray:${GITHUB_REF_NAME#v}-${{ matrix.variant }}" "$tag"
docker push "$tag"
"""
_JOIN = """\
tag="$REPOSITORY:${GITHUB_REF_NAME#v}-${{ matrix.variant }}"
read -ra machines <<< "${{ matrix.machines }}"
docker buildx imagetools create --tag "$tag" "${machines[@]/#/$tag-}"
"""


def _images(matrix: Matrix) -> _Yaml:
    platforms = {"cpu": list(matrix.platforms)}
    platforms |= {name: toolkit.platforms for name, toolkit in matrix.toolkits.items()}
    cases = [case for name, on in platforms.items() for case in _on(matrix, on, variant=name)]
    joined = [
        {"variant": name, "machines": " ".join(matrix.platforms[p].machine for p in on)}
        for name, on in platforms.items()
    ]
    pushing = "inputs.push && vars.IMAGE_REPOSITORY != ''"
    account = {
        "REPOSITORY": "${{ vars.IMAGE_REPOSITORY }}",
        "USERNAME": "${{ vars.IMAGE_USERNAME }}",
        "PASSWORD": "${{ secrets.IMAGE_PASSWORD }}",
    }
    build = [
        *_MICROMAMBA,
        # Started by hand there are none, and the session builds the wheels that it needs.
        _download("wheel-*-${{ matrix.machine }}"),
        {"run": "nox -s docker -- --pull --engine docker ${{ matrix.variant }}"},
        {"if": pushing, "env": account, "run": _LOG_IN + _PUSH},
    ]
    called = {
        "inputs": {"push": {"type": "boolean", "default": False}},
        "secrets": {"IMAGE_PASSWORD": {"required": False}},
    }
    join = {
        "if": pushing,
        "needs": "build",
        "runs-on": _runner(matrix),
        "strategy": {"matrix": {"include": joined}},
        "steps": [{"env": account, "run": _LOG_IN + _JOIN}],
    }
    return {
        "on": {**_CALLED, "workflow_call": called},
        "jobs": {"build": _job(matrix, build, cases), "join": join},
    }


def _release(matrix: Matrix) -> _Yaml:
    publisher = "pypa/gh-action-pypi-publish@release/v1"
    # This job holds the right to publish, so it runs none of the project's code.
    publish = {
        "needs": ["test", "wheels"],
        "runs-on": _runner(matrix),
        "environment": "pypi",
        "permissions": {"id-token": "write"},
        "steps": [
            _download("release"),
            {"run": "mkdir last && mv dist/gpuarray_wheel-* last/"},
            {"uses": publisher, "with": {"skip-existing": True}},
            # After all that it may require.
            {"uses": publisher, "with": {"packages-dir": "last/"}},
        ],
    }
    images = {
        "needs": "publish",
        "uses": "./.github/workflows/images.yml",
        "with": {"push": True},
        "secrets": {"IMAGE_PASSWORD": "${{ secrets.IMAGE_PASSWORD }}"},
    }
    return {
        "on": {"push": {"tags": ["v*"]}},
        "jobs": {
            "test": {"uses": "./.github/workflows/test.yml"},
            "wheels": {"uses": "./.github/workflows/wheels.yml"},
            "publish": publish,
            "images": images,
        },
    }
