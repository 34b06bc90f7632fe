from __future__ import annotations

import pytest
import rocmkit


# As LLVM's AMDGPUUsage and ROCm's GPU specifications give them.
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gfx90a:sramecc+:xnack-", ("gfx90a", 9, 0, "CDNA2", ("CDNA", 2), 64)),
        ("MI300X", ("gfx942", 9, 4, "CDNA3", ("CDNA", 3), 64)),
        ("1002:74b5", ("gfx942", 9, 4, "CDNA3", ("CDNA", 3), 64)),
        ("GFX1151", ("gfx1151", 11, 5, "RDNA3.5", ("RDNA", 3), 32)),
        ("AMD Radeon RX 9070 XT", ("gfx1201", 12, 0, "RDNA4", ("RDNA", 4), 32)),
        ("gfx1410", ("gfx1410", 14, 1, None, None, None)),
    ],
)
def test_gpu(name: str, expected: tuple[object, ...]) -> None:
    it = rocmkit.gpu(name)
    assert (it.target, it.major, it.minor, it.family, it.generation, it.wave_size) == expected
    assert it.newer_than_known == (it.family is None)


def test_capabilities() -> None:
    answers = [rocmkit.gpu(name).has("fp8_fnuz") for name in ["gfx942", "gfx950", "gfx1410"]]
    assert answers == [True, False, None]


# As the system requirements of each release give them.
@pytest.mark.parametrize(
    ("target", "rocm", "tier"),
    [
        ("gfx942", "6.3", "supported"),
        ("MI355X", "7.0.51831", "supported"),
        ("gfx906", "6.0", "deprecated"),
        ("gfx1035", "7.13", "unofficial"),
        ("gfx942", "14.1", "unknown"),
        ("gfx1410", "7.2", "unlisted"),
    ],
)
def test_support(target: str, rocm: str, tier: str) -> None:
    for release in (rocm, rocmkit.parse_version(rocm)):
        support = rocmkit.support(target, release)
        assert support.tier == tier
        assert bool(support) == (tier in ("supported", "deprecated"))
        assert (support.source is None) == (tier in ("unknown", "unlisted"))


def test_each_filter_gives_its_reason() -> None:
    result = rocmkit.targets(
        "gfx90a:xnack-, GFX942;gfx1035\r\ngfx1030 gfx950",
        allow=["gfx90a", "gfx942", "gfx103X-all"],
        needs="matrix",
        rocm="7.13",
        supported=True,
    )
    assert result.kept == ["gfx90a:xnack-", "gfx942"]
    assert result.flags == ["--offload-arch=gfx90a:xnack-", "--offload-arch=gfx942"]
    assert list(result.dropped) == ["gfx1035", "gfx1030", "gfx950"]
    assert "unofficial" in result.dropped["gfx1035"]
    assert "matrix cores" in result.dropped["gfx1030"]
    assert "allowlist" in result.dropped["gfx950"]


def test_what_is_newer_is_kept_with_a_warning() -> None:
    result = rocmkit.targets(iter(["gfx942", "gfx1410"]), rocm="14.1", supported=True)
    assert (result.kept, list(result.warnings)) == (["gfx942", "gfx1410"], ["gfx1410"])


def test_an_empty_allowlist_allows_nothing() -> None:
    assert rocmkit.targets("gfx942", allow=[]).kept == []


@pytest.mark.parametrize(
    ("built_for", "device", "expected"),
    [
        ("gfx90a;gfx942", "gfx942:sramecc+:xnack-", True),
        (["gfx11-generic"], "gfx1151", True),
        ("gfx90a:xnack+", "gfx90a:sramecc+:xnack-", False),
        ("gfx1250", "gfx1250-strict", False),
        ("gfx942", "gfx1410", False),
        ([], "gfx942", False),
    ],
)
def test_covers(built_for: str | list[str], device: str, expected: bool) -> None:
    assert rocmkit.covers(built_for, device) is expected
