"""What a host program can rely on."""

from __future__ import annotations

import inspect
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import pytest
import rocmkit

EVERY_CALL = """
import os, resource, sys
import rocmkit

def ask():
    rocmkit.install(), rocmkit.devices(), rocmkit.targets("gfx942;gfx1410", needs="mfma")
    rocmkit.explain("hipErrorNoBinaryForGpu", rocm="7.2"), rocmkit.check(sys.argv[1])
    assert rocmkit.check(sys.argv[1], gpu="gfx942")

children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
ask()
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt == children
with open("/proc/self/maps") as maps:
    assert not [line for line in maps if "libamd" in line or "librocm_smi" in line]
if os.fork() == 0:
    ask()
    os._exit(0)
assert os.wait()[1] == 0
"""


def test_it_starts_nothing_prints_nothing_and_works_after_a_fork(
    repository: Path, wheel: Path, tmp_path: Path
) -> None:
    # No file gives this ROCm's HIP version, so the program would ask its hipconfig.
    for file, text in [(".info/version", "7.2.4"), ("bin/hipconfig", "#!/bin/sh\necho 7.2.53211")]:
        (tmp_path / file).parent.mkdir()
        (tmp_path / file).write_text(text)
        (tmp_path / file).chmod(0o755)
    (tmp_path / "lib").mkdir()
    smi = repository / "fixtures/built/libamd_smi.so.26"
    (tmp_path / "lib" / smi.name).write_bytes(smi.read_bytes())
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", EVERY_CALL, wheel],
        env={**os.environ, "ROCM_PATH": str(tmp_path)},
        capture_output=True,
        timeout=300,
        check=False,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_import_brings_in_nothing_else() -> None:
    ask = "import sys; old = {*sys.modules}; import rocmkit; print(*sorted({*sys.modules} - old))"
    assert subprocess.check_output([sys.executable, "-c", ask]) == b"rocmkit rocmkit._native\n"


@pytest.mark.parametrize("name", ["check", "explain", "devices", "install"])
def test_long_work_releases_the_gil(name: str, wheel: Path, machines: Path) -> None:
    path, root = str(wheel), str(machines / "hives")
    calls: dict[str, Callable[[], object]] = {
        "check": lambda: rocmkit.check(path, gpu="gfx942", rocm="7.2"),
        "explain": lambda: rocmkit.explain("hipErrorNoBinaryForGpu\n" * 100),
        "devices": lambda: rocmkit.devices(root=root),
        "install": lambda: rocmkit.install(root=root),
    }
    go, ran = threading.Event(), threading.Event()

    def run() -> None:
        go.wait()
        ran.set()

    other = threading.Thread(target=run)
    interval = sys.getswitchinterval()
    # Python now never takes the GIL away, so the other thread runs only if a call gives it up.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(10_000):
            calls[name]()
            if ran.is_set():
                break
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize(
    ("function", "arguments", "keywords", "words"),
    [
        ("parse_version", ["latest"], {}, "latest"),
        ("parse_version", [7.10], {}, "not float"),
        ("parse_version", [None], {}, "not NoneType"),
        ("parse_version", [10**30], {}, "1000000"),
        ("parse_version", ["\x1b[2J"], {}, r"\u{1b}[2J"),
        ("gpu", ["gfx924"], {}, "gfx942"),
        ("gpu", [942], {}, "not int"),
        ("support", ["gfx942", "HIP 7.2"], {}, "could be ROCm"),
        ("targets", ["gfx942;sm_90"], {}, "sm_90"),
        ("targets", [["gfx942", 950]], {}, "not int"),
        ("targets", [b"gfx942"], {}, "not bytes"),
        ("targets", ["gfx942"], {"needs": "mfmaa"}, "mfma"),
        ("targets", ["gfx942"], {"supported": "no"}, "not str"),
        ("covers", ["gfx942", ""], {}, "target"),
        ("devices", [], {"root": "/no/such"}, "/no/such"),
        ("devices", [], {"root": "/", "machine": "a.json"}, "not both"),
        ("devices", [], {"machine": __file__}, "test_manners"),
        ("install", [], {"root": "/no/such"}, "/no/such"),
        ("link", [0, 1], {}, "Device"),
        ("check", ["/no/such.whl"], {"gpu": "gfx942"}, "/no/such.whl"),
        ("check", ["a\0b"], {"gpu": "gfx942"}, "cannot read"),
        ("check", [[]], {}, "nothing"),
        ("check", [__file__], {"gpu": []}, "no GPU"),
        ("explain", [Path("/no/such.log")], {}, "/no/such.log"),
    ],
)
def test_a_bad_argument_is_a_value_error(
    function: str, arguments: list[object], keywords: dict[str, object], words: str
) -> None:
    with pytest.raises(ValueError, match=re.escape(words)) as raised:
        getattr(rocmkit, function)(*arguments, **keywords)
    # A worker process hands its exception back so.
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), rocmkit.Error)


def test_versions_and_gpus_can_go_to_a_worker() -> None:
    versions = ["7.2", "7.10.0rc1", "7.13.0a20260401", "HIP 7.2", "6.4.43484-123eb5128", "14.1"]
    gpus = ["gfx90a:xnack-", "MI300", "MI300X", "RX 7900 XTX", "gfx11-generic", "gfx1410"]
    values = [*map(rocmkit.parse_version, versions), *map(rocmkit.gpu, gpus)]
    assert pickle.loads(pickle.dumps(values)) == values


def test_everything_has_a_docstring() -> None:
    items = [getattr(rocmkit, name) for name in rocmkit.__all__ if name != "__version__"]
    for owner in filter(inspect.isclass, list(items)):
        items += [item for name, item in vars(owner).items() if not name.startswith("_")]
    assert [item for item in items if not item.__doc__] == []


def test_the_version_is_the_programs() -> None:
    printed = subprocess.check_output([os.environ["ROCMKIT_BIN"], "--version"], text=True)
    assert printed.split() == ["rocmkit", rocmkit.__version__]
