name: wheels
on: [push, pull_request]
defaults:
  run:
    shell: bash  # with pipefail, so that tee hides no failure

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: mkdir wheelhouse
      - run: pipx run cibuildwheel 2>&1 | tee wheelhouse/${{ matrix.os }}.log
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: wheelhouse

  check:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: wheelhouse
          merge-multiple: true
      - run: cat wheelhouse/*.log > all.log
      - run: pipx run tox -e wheelhouse
