"""The programs in `examples/`, and the manual's page."""

from __future__ import annotations

import doctest
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

COMPILER = "/opt/rocm/lib/llvm/bin/amdclang++ -I/opt/rocm/include"


@pytest.mark.parametrize(
    ("machine", "arguments", "printed", "said"),
    [
        # ROCm 10.0 ships HIP 7.15, which is no mismatch.
        ("partitions", "gfx950 --torch-hip 7.15.26333", "--offload-arch=gfx950", ""),
        ("hives", "gfx942 --torch-hip 6.4.43484", "--offload-arch=gfx942", "is for ROCm 6.4"),
        ("hives", "gfx90a,gfx942", "--offload-arch=gfx942", "dropped gfx90a"),
        ("hives", "gfx942,gfx950 --torch-targets gfx90a;gfx942", None, "no code for gfx950"),
        ("hives", "gfx1100", None, "no target is left"),
        ("hives", "gfx924", None, "gfx924"),
        ("empty", "gfx942", None, "no ROCm"),
    ],
)
def test_flashinfer(
    machine: str, arguments: str, printed: str | None, said: str, repository: Path, machines: Path
) -> None:
    script = repository / "examples/flashinfer/jit_targets.py"
    command = [sys.executable, str(script), *arguments.split(), f"--root={machines / machine}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (
        (0, f"{COMPILER} {printed}\n") if printed else (1, "")
    )
    assert said in done.stderr
    assert bool(said) == bool(done.stderr)


def test_flashinfer_takes_a_release_that_it_does_not_know(
    repository: Path, machines: Path, tmp_path: Path
) -> None:
    shutil.copytree(machines / "hives/opt", tmp_path / "opt")
    (tmp_path / "opt/rocm/.info/version").write_text("14.1.0")
    script = repository / "examples/flashinfer/jit_targets.py"
    printed = subprocess.check_output([sys.executable, script, "gfx942", "--root", tmp_path])
    assert printed.decode() == f"{COMPILER} --offload-arch=gfx942\n"


def test_vllm(repository: Path, machines: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def platform(machine: str, *keys: str) -> list[object] | None:
        script = repository / "examples/vllm/rocm_platform.py"
        facts = json.loads(subprocess.check_output([sys.executable, script, machines / machine]))
        return None if facts is None else [facts[key] for key in keys]

    assert platform("empty") is None
    assert platform("partitions", "capability", "cdna_version", "is_fp8_fnuz") == [[9, 4], 3, True]
    assert platform("desktop", "rocm", "rdna_version", "supports_mx") == [None, 3, False]
    assert platform("hives", "gcn_arch", "fully_connected") == ["gfx90a", False]
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "5,4")
    assert platform("hives", "fully_connected") == [True]
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "4")
    device = {"name": "Instinct MI210", "uuid": "GPU-e3c0ffee12340000", "numa_node": 1}
    assert platform("hives", "devices") == [[{**device, "total_memory": 64 << 30}]]


def test_the_manual(
    repository: Path, machines: Path, wheel: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "node").symlink_to(machines / "hives")
    (tmp_path / "kernels.whl").symlink_to(wheel)
    monkeypatch.chdir(tmp_path)
    page = (repository / "docs/python.md").read_text().replace("\n```", "\n\n```")
    test = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(test)
    assert failed == 0 < tried
