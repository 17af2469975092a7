# Generated from compat_matrix.yaml by ci/generate_matrix.py: do not edit.

name: wheels
permissions:
  contents: read
'on':
  workflow_call: {}
  workflow_dispatch: {}
jobs:
  core:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
        - name: core
          machine: x86_64
          runner: ubuntu-24.04
        - name: core
          machine: aarch64
          runner: ubuntu-24.04-arm
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: '3.11'
    - run: pip install nox
    - run: nox -s cibuildwheel -- --pull --engine docker ${{ matrix.name }}
    - uses: actions/upload-artifact@v4
      with:
        name: wheel-${{ matrix.name }}-${{ matrix.machine }}
        path: dist/*_${{ matrix.name }}-*.whl
        if-no-files-found: error
  toolkit:
    needs: core
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
        - name: cuda11x
          machine: x86_64
          runner: ubuntu-24.04
        - name: cuda11x
          machine: aarch64
          runner: ubuntu-24.04-arm
        - name: cuda12x
          machine: x86_64
          runner: ubuntu-24.04
        - name: cuda12x
          machine: aarch64
          runner: ubuntu-24.04-arm
        - name: cuda13x
          machine: x86_64
          runner: ubuntu-24.04
        - name: cuda13x
          machine: aarch64
          runner: ubuntu-24.04-arm
        - name: rocm
          machine: x86_64
          runner: ubuntu-24.04
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: '3.11'
    - run: pip install nox
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
        micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
    - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
    - uses: actions/download-artifact@v5
      with:
        pattern: wheel-core-${{ matrix.machine }}
        path: dist
        merge-multiple: true
    - run: nox -s cibuildwheel -- --pull --engine docker ${{ matrix.name }}
    - uses: actions/upload-artifact@v4
      with:
        name: wheel-${{ matrix.name }}-${{ matrix.machine }}
        path: dist/*_${{ matrix.name }}-*.whl
        if-no-files-found: error
  gather:
    needs: toolkit
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: '3.11'
    - run: pip install nox
    - uses: actions/download-artifact@v5
      with:
        pattern: wheel-*
        path: dist
        merge-multiple: true
    - run: nox -s release
    - uses: actions/upload-artifact@v4
      with:
        name: release
        path: dist/
        if-no-files-found: error
