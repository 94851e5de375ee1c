name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"
  CARGO_INCREMENTAL: "0"

jobs:
  # The checks install Debian's packages, Chromium among them, which Ubuntu has only as a snap.
  debian:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95.0-bookworm
      options: --init --shm-size 1g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      # Debian's Node 18 would skip the test under Vite.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  # The tests that drive the whole program need Linux's tools, so they run above.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        run: .ci/need gcc libclang-dev
      - name: Test the library
        run: cargo test --locked -p faceswarm-core -p faceswarm-log --all-features
      - name: Build the program
        run: cargo build --release --locked
      - name: Follow the demo's faces, with the same result twice
        run: tests/tools/same-demo.sh target/release/faceswarm target/release/faceswarm
      - name: Build the wheel, and import it
        run: |
          python -m pip install 'maturin>=1.9.4,<2'
          maturin build --release --out target/wheels
          python -m pip install target/wheels/*.whl
          python -I -c 'import faceswarm; faceswarm.Detector()'
      - name: Pack the program, since an artifact loses its permissions
        run: |
          mkdir -p target/packed/faceswarm
          cp "target/release/faceswarm$ENDING" README.md LICENSE-* target/packed/faceswarm
          tar -czf "target/faceswarm-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C target/packed faceswarm
        env:
          ENDING: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: faceswarm-${{ matrix.os }}
          path: |
            target/faceswarm-*.tar.gz
            target/wheels/*.whl
          if-no-files-found: error
