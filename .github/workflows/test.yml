name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup default stable
      # The end-to-end suite cuts off the network in a user namespace, which Ubuntu restricts.
      - run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  linux-arm:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup default stable
      - run: sudo apt-get update && sudo apt-get install --yes fish zsh
      - run: cargo run --locked -- run --format github -- cargo test --locked --no-fail-fast

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup default stable
      - run: brew install fish
      - run: cargo run --locked -- run --format github -- cargo test --locked --no-fail-fast
