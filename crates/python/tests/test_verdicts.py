from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import rocmkit

KEYS = ["code", "severity", "message", "evidence", "fix", "stopgap", "path", "line"]


def assert_same_findings(ours: list[rocmkit.Finding], programs: list[dict[str, Any]]) -> None:
    assert [[getattr(it, key) for key in KEYS] for it in ours] == [
        [it.get(key) for key in KEYS] for it in programs
    ]


@pytest.mark.parametrize(
    ("machine", "verdict"),
    [
        ({"gpu": "MI300X", "rocm": "7.2"}, "yes"),
        ({"gpu": "gfx1100"}, "yes"),
        ({"gpu": "gfx942,RX 9070 XT", "rocm": "7.2.53211"}, "no"),
        ({"gpu": "gfx90a:xnack+", "rocm": "7.2"}, "no"),
        ({"gpu": "gfx942", "rocm": "6.4"}, "no"),
        ({"gpu": "gfx942", "rocm": "14.1"}, "unknown"),
        ({"gpu": "gfx1410"}, "no"),
        ({"root": "hives", "rocm": "7.2"}, "yes"),
        ({"root": "hives", "rocm": "7.2", "gpu": "gfx1030"}, "no"),
    ],
)
def test_check_answers_as_the_program_does(
    machine: dict[str, str],
    verdict: str,
    wheel: Path,
    machines: Path,
    program: Callable[..., Any],
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.chdir(machines)
    ours = rocmkit.check(wheel, **machine)
    assert ours.verdict == verdict
    assert bool(ours) == (verdict == "yes")
    programs = program("check", wheel, *[f"--{key}={value}" for key, value in machine.items()])
    assert (ours.verdict, ours.rocm_releases) == (programs["verdict"], programs["rocm_releases"])
    assert [(it.target, it.verdict) for it in ours.devices] == [
        (it["target"], it["verdict"]) for it in programs["devices"]
    ]
    assert_same_findings(ours.findings, programs["findings"])


def test_check_takes_a_snapshot_and_several_paths(
    wheel: Path, machines: Path, tmp_path: Path, program: Callable[..., Any]
) -> None:
    file = tmp_path / "node.json"
    file.write_text(json.dumps(program("snapshot", "--root", machines / "hives")))
    assert rocmkit.check(str(wheel), machine=file, rocm="7.2").verdict == "yes"
    both = [wheel, wheel.with_name("generic.so")]
    assert rocmkit.check(both, machine=file, rocm="7.2").verdict == "no"


def test_a_damaged_file_is_an_error(wheel: Path, tmp_path: Path) -> None:
    cut = tmp_path / wheel.name
    cut.write_bytes(wheel.read_bytes()[:1000])
    with pytest.raises(rocmkit.ReadError, match="sample"):
        rocmkit.check(cut, gpu="gfx942")


def test_explain_takes_text_bytes_or_a_file(repository: Path, program: Callable[..., Any]) -> None:
    file = repository / "crates/explain/tests/logs/needs-hip7-has-6.log"
    found = rocmkit.explain(file, gpu="gfx1100").findings
    assert found
    assert_same_findings(found, program("explain", file, "--gpu", "gfx1100")["findings"])
    text = file.read_text()
    for log in (text, text + "\udcff", text.encode(), text.replace("\n", "\r\n").encode("utf-16")):
        assert rocmkit.explain(log).findings[0].code == found[0].code
    assert rocmkit.explain(ImportError(text)).findings[0].code == found[0].code
    assert not rocmkit.explain("all is well")
