# A tag such as v0.1.0 publishes a release. A run started by hand builds and tries the binaries, and publishes nothing.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { name: macos-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { name: macos-x86_64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { name: windows-x86_64, runner: windows-2025, target: x86_64-pc-windows-msvc }
    env:
      NAME: ${{ matrix.name }}
      TARGET: ${{ matrix.target }}
      # With its C library inside, a binary needs no particular glibc and no Visual C++ runtime.
      CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo install --locked --path . --target "$TARGET" --root built
          python3 -m pip install 'maturin==1.*'
          maturin build --release --target "$TARGET" --out archives
      - name: See that the Linux binaries are static
        if: runner.os == 'Linux'
        run: |
          readelf --program-headers built/bin/* >headers.txt
          if grep INTERP headers.txt; then exit 1; fi
      - name: See that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(built/bin/racecheck --version)" = "racecheck ${GITHUB_REF_NAME#v}"
      - name: Grade the samples
        run: |
          .ci/binary-check built/bin
          .ci/wheel-check archives
      - name: Pack
        run: |
          mv built/bin tortoise-hare
          cp -R README.md CHANGELOG.md docs tortoise-hare
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "archives/tortoise-hare-$NAME.zip" tortoise-hare
          else
            tar -czf "archives/tortoise-hare-$NAME.tar.gz" tortoise-hare
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: archives/*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [ci, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: archives
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd archives
          sed -e "s|OWNER/tortoise-hare|$GITHUB_REPOSITORY|" -e "s|: TAG\$|: $GITHUB_REF_NAME|" \
            ../.github/examples/racecheck.yml >racecheck.yml
          ../.ci/requirements "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME" ./*.whl \
            >requirements.txt
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./* ../SHA256SUMS
