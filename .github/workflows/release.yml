name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the crate's version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid | sed 's/.*[#@]//')"
      - name: Install the tools
        run: |
          sudo apt-get update
          sudo apt-get install -y gcc-aarch64-linux-gnu qemu-user
          rustup target add aarch64-unknown-linux-gnu
          pipx install maturin
      - run: packaging/build
      - run: packaging/check
      - name: Attach the packages to a release
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
