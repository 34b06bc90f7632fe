"""maturin's build backend, with the program added.

maturin builds either a module or a program. It takes the other from the wheel's data folder.
"""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin
from maturin import build_editable, build_sdist, prepare_metadata_for_build_wheel

__all__ = ["build_editable", "build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

# `cargo xtask wheel` fills the same folder.
DATA = Path("rocmkit._native.data")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """The hook of PEP 517."""
    shutil.rmtree(DATA, ignore_errors=True)
    try:
        install = ["cargo", "install", "--locked", "--no-track", "--path", "crates/cli"]
        subprocess.run([*install, "--root", str(DATA)], check=True)
        (DATA / "bin").rename(DATA / "scripts")
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
    finally:
        shutil.rmtree(DATA, ignore_errors=True)
