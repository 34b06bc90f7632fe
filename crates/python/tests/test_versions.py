"""The pairs of HIP and ROCm versions are those of AMD's packages."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import pytest
import rocmkit
from rocmkit import parse_version


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7.2.4\r\n", ("rocm", 7, 2, 4, ["7.2"])),
        ("rocm-6.4", ("rocm", 6, 4, None, ["6.4"])),
        (60401, ("rocm", 6, 4, 1, ["6.4"])),
        ("6.4.43484-123eb5128", ("hip", 6, 4, 43484, ["6.4"])),
        (60443484, ("hip", 6, 4, 43484, ["6.4"])),
        ("7.15.26333", ("hip", 7, 15, 26333, ["10.0"])),
    ],
)
def test_parts(text: str | int, expected: tuple[object, ...]) -> None:
    it = parse_version(text)
    assert (it.kind, it.major, it.minor, it.patch, it.releases) == expected
    assert not it.newer_than_known


def test_order_is_by_number_and_not_by_text() -> None:
    texts = ["6.4.1", "7.2", "7.10.0rc1", "7.10.0", "7.13", "10.0", "14.1"]
    assert sorted(reversed(texts), key=parse_version) == texts
    assert parse_version("7.13") > "7.2"
    assert parse_version("7.2") == "7.2.0"
    assert parse_version("7.2") != "no version"
    assert len({parse_version("7.2"), parse_version("rocm-7.2.0"), parse_version("7.1")}) == 2


def test_hip_is_ordered_against_rocm_by_its_releases() -> None:
    assert parse_version("7.15.26333") >= "10.0"
    assert parse_version("7.14") < parse_version("7.15.26333")
    assert parse_version("14.1.12345") > "7.2"
    # Several patch releases of 6.4 share this build.
    shared = parse_version("6.4.43484")
    assert parse_version("6.4") <= shared < "7.0"
    with pytest.raises(rocmkit.Error, match="cannot tell"):
        assert shared < "6.4.3"


def test_a_newer_version_is_a_value() -> None:
    assert parse_version("14.1").newer_than_known
    assert parse_version("14.1.12345").newer_than_known


def test_the_install_in_use(machines: Path) -> None:
    install = rocmkit.install(root=machines / "partitions")
    assert install is not None
    assert (install.root, install.kind) == ("/opt/rocm", "classic")
    assert (str(install.rocm), str(install.hip)) == ("10.0.0", "7.15.26333")
    assert install.library_dirs == ["/opt/rocm/lib"]
    assert install.include_dirs == ["/opt/rocm/include"]
    assert install.compiler == "/opt/rocm/lib/llvm/bin/amdclang++"
    assert rocmkit.install(root=machines / "empty") is None


def test_rocm_path_is_read_at_each_call(machines: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, release in [("hives", "7.2.4"), ("partitions", "10.0.0")]:
        monkeypatch.setenv("ROCM_PATH", str(machines / name / "opt/rocm"))
        install = rocmkit.install()
        assert install is not None
        assert install.rocm == release


def test_a_venvs_own_sdk_is_found_without_activating_it(tmp_path: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    info = next(tmp_path.glob("lib/*/site-packages")) / "_rocm_sdk_core/.info"
    info.mkdir(parents=True)
    (info / "version").write_text("7.13.0")
    ask = "import rocmkit; it = rocmkit.install(); print(it.kind, it.rocm)"
    assert subprocess.check_output([tmp_path / "bin/python", "-c", ask]) == b"pip 7.13.0\n"
