"""`cargo xtask python` runs these tests. It provides the made-up machines and the program."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

STEERING = ("ROCM_", "ROCR_", "HIP_", "HSA_", "CUDA_", "CONDA_", "VIRTUAL_ENV")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in [name for name in os.environ if name.startswith(STEERING)]:
        monkeypatch.delenv(name)


@pytest.fixture
def machines() -> Path:
    """The folder that `xtask/src/ship/machines.rs` writes."""
    return Path(os.environ["ROCMKIT_TEST_MACHINES"])


@pytest.fixture
def repository() -> Path:
    return Path(__file__).parents[3]


@pytest.fixture
def wheel(repository: Path) -> Path:
    """clang built its code for gfx90a:xnack-, gfx942 and gfx1100. It needs HIP 7."""
    return repository / "fixtures/built/sample-1.0-py3-none-linux_x86_64.whl"


@pytest.fixture
def program() -> Callable[..., Any]:
    """Runs the `rocmkit` program, and gives its JSON."""

    def run(*arguments: object) -> object:
        command = [os.environ["ROCMKIT_BIN"], *map(str, arguments), "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)

    return run
