# Generated from compat_matrix.yaml by ci/generate_matrix.py: do not edit.

name: images
permissions:
  contents: read
'on':
  workflow_call:
    inputs:
      push:
        type: boolean
        default: false
    secrets:
      IMAGE_PASSWORD:
        required: false
  workflow_dispatch: {}
jobs:
  build:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
        - variant: cpu
          machine: x86_64
          runner: ubuntu-24.04
        - variant: cpu
          machine: aarch64
          runner: ubuntu-24.04-arm
        - variant: cuda11x
          machine: x86_64
          runner: ubuntu-24.04
        - variant: cuda11x
          machine: aarch64
          runner: ubuntu-24.04-arm
        - variant: cuda12x
          machine: x86_64
          runner: ubuntu-24.04
        - variant: cuda12x
          machine: aarch64
          runner: ubuntu-24.04-arm
        - variant: cuda13x
          machine: x86_64
          runner: ubuntu-24.04
        - variant: cuda13x
          machine: aarch64
          runner: ubuntu-24.04-arm
        - variant: rocm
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
        pattern: wheel-*-${{ matrix.machine }}
        path: dist
        merge-multiple: true
    - run: nox -s docker -- --pull --engine docker ${{ matrix.variant }}
    - if: inputs.push && vars.IMAGE_REPOSITORY != ''
      env:
        REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
        USERNAME: ${{ vars.IMAGE_USERNAME }}
        PASSWORD: ${{ secrets.IMAGE_PASSWORD }}
      run: |
        docker login "${REPOSITORY%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"
        tag="$REPOSITORY:${GITHUB_REF_NAME#v}-${{ matrix.variant }}-${{ matrix.machine }}"
        docker tag "localhost/gpuarray:${GITHUB_REF_NAME#v}-${{ matrix.variant }}" "$tag"
        docker push "$tag"
  join:
    if: inputs.push && vars.IMAGE_REPOSITORY != ''
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        include:
        - variant: cpu
          machines: x86_64 aarch64
        - variant: cuda11x
          machines: x86_64 aarch64
        - variant: cuda12x
          machines: x86_64 aarch64
        - variant: cuda13x
          machines: x86_64 aarch64
        - variant: rocm
          machines: x86_64
    steps:
    - env:
        REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
        USERNAME: ${{ vars.IMAGE_USERNAME }}
        PASSWORD: ${{ secrets.IMAGE_PASSWORD }}
      run: |
        docker login "${REPOSITORY%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"
        tag="$REPOSITORY:${GITHUB_REF_NAME#v}-${{ matrix.variant }}"
        read -ra machines <<< "${{ matrix.machines }}"
        docker buildx imagetools create --tag "$tag" "${machines[@]/#/$tag-}"
