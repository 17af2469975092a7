# The quick checks of `nox -s lint`, from the environment that commits: see CONTRIBUTING.md.
# So the tools' versions stand only in pyproject.toml.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi, markdown]
      - id: cython-lint
        name: cython-lint
        entry: cython-lint
        language: system
        files: \.(pyx|pxd|pxi)$
      - id: layers
        name: imports point down
        entry: python ci/check_layers.py
        language: system
        files: ^(core/src/|pyproject\.toml$)
        pass_filenames: false
      - id: matrix
        name: generated files follow the matrix
        entry: python ci/generate_matrix.py --check
        language: system
        pass_filenames: false
