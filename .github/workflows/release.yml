# Builds the addon for each platform, and attaches to the release one tarball for each. Nothing is published
# to a registry.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-22.04-arm }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, alpine: true }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm, alpine: true }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
          - { target: aarch64-pc-windows-msvc, os: windows-11-arm }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: dtolnay/rust-toolchain@stable
        if: ${{ !matrix.alpine }}
      # `npm start` builds the addon and then loads it, so each binary has run once on its own platform.
      - name: Build, try and pack
        if: ${{ !matrix.alpine }}
        run: npm start && npm pack
      - name: Build, try and pack on Alpine
        if: ${{ matrix.alpine }}
        run: >-
          docker run --rm --volume "$PWD:/package" --workdir /package rust:alpine
          sh -c 'apk add build-base nodejs npm && npm start && npm pack'
      - name: Name the tarball for its platform
        run: for tarball in cfn-evaluate-*.tgz; do mv "$tarball" "${tarball%.tgz}-${{ matrix.target }}.tgz"; done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: cfn-evaluate-*.tgz
          if-no-files-found: error

  release:
    if: ${{ github.ref_type == 'tag' }}
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes cfn-evaluate-*.tgz
        env:
          GH_TOKEN: ${{ github.token }}
