# The quick tests and `attnlab doctor` on each system. This workflow is checked with actionlint, but has not run.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      ATTNLAB_DEVICE: cpu # a hosted Mac reports a GPU that it cannot use
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install PyTorch without CUDA
        if: runner.os == 'Linux'
        run: python -m pip install -c constraints.txt torch --index-url https://download.pytorch.org/whl/cpu --no-deps
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: attnlab doctor
      - name: What `make test` runs
        run: python -m pytest -n 2 --dist loadfile -m "not slow"
