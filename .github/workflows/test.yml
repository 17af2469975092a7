# Generated from compat_matrix.yaml by ci/generate_matrix.py: do not edit.

name: test
permissions:
  contents: read
'on':
  push:
    branches:
    - main
  pull_request: {}
  workflow_call: {}
  workflow_dispatch: {}
jobs:
  lint:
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
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
        micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
    - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
    - run: nox -s lint workflows
  test:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
        - machine: x86_64
          runner: ubuntu-24.04
        - machine: aarch64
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
    - run: nox -s test
  ecosystem:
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
    - run: nox -s ecosystem
  docs:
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
    - run: nox -s docs
    - uses: actions/upload-artifact@v4
      with:
        name: manual
        path: build/docs/html/
        if-no-files-found: error
  sanitize:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: '3.11'
    - run: pip install nox
    - run: nox -s sanitize
  numpy:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
        - session: test-py3.11-numpy2.0
          python: '3.11'
        - session: test-py3.12-numpy2.0
          python: '3.12'
        - session: test-py3.11-numpy2.1
          python: '3.11'
        - session: test-py3.12-numpy2.1
          python: '3.12'
        - session: test-py3.13-numpy2.1
          python: '3.13'
        - session: test-py3.11-numpy2.2
          python: '3.11'
        - session: test-py3.12-numpy2.2
          python: '3.12'
        - session: test-py3.13-numpy2.2
          python: '3.13'
        - session: test-py3.11-numpy2.3
          python: '3.11'
        - session: test-py3.12-numpy2.3
          python: '3.12'
        - session: test-py3.13-numpy2.3
          python: '3.13'
        - session: test-py3.14-numpy2.3
          python: '3.14'
        - session: test-py3.11-numpy2.4
          python: '3.11'
        - session: test-py3.12-numpy2.4
          python: '3.12'
        - session: test-py3.13-numpy2.4
          python: '3.13'
        - session: test-py3.14-numpy2.4
          python: '3.14'
        - session: test-py3.12-numpy2.5
          python: '3.12'
        - session: test-py3.13-numpy2.5
          python: '3.13'
        - session: test-py3.14-numpy2.5
          python: '3.14'
        - session: test-py3.12-numpy2.6
          python: '3.12'
        - session: test-py3.13-numpy2.6
          python: '3.13'
        - session: test-py3.14-numpy2.6
          python: '3.14'
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: ${{ matrix.python }}
    - run: pip install nox
    - run: nox -s "${{ matrix.session }}"
  toolkit:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
        - session: test-cuda11
          machine: x86_64
          runner: ubuntu-24.04
        - session: test-cuda11
          machine: aarch64
          runner: ubuntu-24.04-arm
        - session: test-cuda12
          machine: x86_64
          runner: ubuntu-24.04
        - session: test-cuda12
          machine: aarch64
          runner: ubuntu-24.04-arm
        - session: test-cuda13
          machine: x86_64
          runner: ubuntu-24.04
        - session: test-cuda13
          machine: aarch64
          runner: ubuntu-24.04-arm
        - session: test-rocm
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
    - run: nox -s "${{ matrix.session }}"
