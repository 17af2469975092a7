# Generated from compat_matrix.yaml by ci/generate_matrix.py: do not edit.

name: faults
permissions:
  contents: read
'on':
  schedule:
  - cron: 23 3 * * 1
  workflow_dispatch: {}
jobs:
  thorough:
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
    - run: nox -s faults
