# For a self-hosted runner with an AMD GPU, ROCm, Rust and cargo-nextest. Pull requests do not start
# it, as it would run a stranger's code on that machine.
name: GPU

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: gpu

jobs:
  gpu:
    # With no such runner the job would wait for a day, so a repository variable turns it on.
    if: vars.HAS_GPU_RUNNER == 'true'
    runs-on: [self-hosted, linux, amd-gpu]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: cargo xtask test --gpu
