name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install tox
      - run: python -m tox run -e py,wheel-linux,wheel-macos,wheel-windows

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { environment: lint, python: "3.11" }
          - { environment: lowest, python: "3.10" }
          - { environment: published, python: "3.11" }
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install tox
      - run: python -m tox run -e ${{ matrix.environment }}
