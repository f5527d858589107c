name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, rust: stable}
          - {os: ubuntu-latest, rust: "1.100"}
          - {os: ubuntu-24.04-arm, rust: stable}
          - {os: macos-latest, rust: stable}
          - {os: windows-latest, rust: stable-x86_64-pc-windows-msvc}
          - {os: windows-latest, rust: stable-x86_64-pc-windows-gnu}
    runs-on: ${{ matrix.os }}
    env:
      CARGO_TARGET_DIR: ${{ github.workspace }}/.build/target
      # The runners come with targets that a user's Rust lacks.
      RUSTUP_HOME: ${{ github.workspace }}/.build/rustup
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ matrix.rust }}
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck
      - name: Meet the refusal that users meet, and run the command that it gives
        if: endsWith(matrix.rust, 'msvc')
        shell: Rscript {0}
        run: |
          refusal <- system2("R", c("CMD", "INSTALL", "."), stdout = TRUE, stderr = TRUE)
          writeLines(refusal)
          remedy <- trimws(grep("^ +rustup target add ", refusal, value = TRUE))
          stopifnot(length(remedy) == 1L, system(remedy) == 0L)
      - run: cargo test --manifest-path src/rust/Cargo.toml --package rkmeans-core --features=recheck
      - uses: r-lib/actions/check-r-package@v2

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: rustfmt, clippy
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::lintr, any::roxygen2
      - run: make lint
