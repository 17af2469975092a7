# Generated from compat_matrix.yaml by ci/generate_matrix.py: do not edit.

name: release
permissions:
  contents: read
'on':
  push:
    tags:
    - v*
jobs:
  test:
    uses: ./.github/workflows/test.yml
  wheels:
    uses: ./.github/workflows/wheels.yml
  publish:
    needs:
    - test
    - wheels
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
    - uses: actions/download-artifact@v5
      with:
        pattern: release
        path: dist
        merge-multiple: true
    - run: mkdir last && mv dist/gpuarray_wheel-* last/
    - uses: pypa/gh-action-pypi-publish@release/v1
      with:
        skip-existing: true
    - uses: pypa/gh-action-pypi-publish@release/v1
      with:
        packages-dir: last/
  images:
    needs: publish
    uses: ./.github/workflows/images.yml
    with:
      push: true
    secrets:
      IMAGE_PASSWORD: ${{ secrets.IMAGE_PASSWORD }}
