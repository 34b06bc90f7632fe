from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import rocmkit


def test_what_a_device_tells(machines: Path) -> None:
    apu, card = rocmkit.devices(root=machines / "desktop")
    assert (card.index, card.address, card.name) == (1, "0000:03:00.0", "Radeon RX 7900 XTX")
    assert (card.target, card.target_id, card.pci_device_id) == ("gfx1100", "gfx1100", 0x744C)
    assert (card.vram_total, card.vram_used, card.numa_node) == (24 << 30, 1 << 30, 0)
    assert (card.uuid, card.unique_id) == ("GPU-03c0ffee12340000", 0x03C0FFEE12340000)
    assert (card.physical_address, card.partition) == (card.address, None)
    assert (card.compute_units, card.integrated, card.obstacle) == (96, False, None)
    assert (apu.integrated, apu.uuid, apu.unique_id) == (True, None, None)


def test_partitions(machines: Path) -> None:
    devices = rocmkit.devices(root=str(machines / "partitions"))
    assert [it.partition for it in devices] == [*range(8)] * 2
    assert {it.physical_address for it in devices} == {"0000:05:00.0", "0000:27:00.0"}
    assert {it.target_id for it in devices} == {"gfx942:sramecc+:xnack-"}
    link = rocmkit.link(devices[0], devices[1])
    assert link is not None
    assert link.kind == "same-gpu"
    assert rocmkit.fully_connected(devices) is True


def test_links(machines: Path) -> None:
    devices = rocmkit.devices(root=machines / "hives")
    links = [rocmkit.link(devices[0], devices[at]) for at in (0, 3, 4)]
    assert [it and (it.kind, it.hops) for it in links] == [None, ("xgmi", 1), ("pcie", 3)]
    assert rocmkit.fully_connected(devices[4:]) is True
    assert rocmkit.fully_connected(devices[3:]) is False


def test_variables_are_read_at_each_call(machines: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    root = machines / "desktop"
    apu, card = rocmkit.devices(root=root)
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1")
    assert rocmkit.devices(root=root) == [card]
    assert [it.index for it in rocmkit.devices(all=True, root=root)] == [0, None]
    assert "HIP_VISIBLE_DEVICES" in str(rocmkit.devices(all=True, root=root)[1].hidden)
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "0")
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "11.0.0")
    (posing,) = rocmkit.devices(root=root)
    assert (posing, posing.target, posing.target_id) == (apu, "gfx1103", "gfx1100")


def test_readings_are_taken_anew(machines: Path, tmp_path: Path) -> None:
    root = shutil.copytree(machines / "desktop", tmp_path / "copy", symlinks=True)
    card = rocmkit.devices(root=root)[1]
    used = root / "sys/class/drm/card1/device/mem_info_vram_used"
    used.write_text("5\n")
    assert card.vram_used == 5
    used.write_text("five\n")
    with pytest.raises(rocmkit.ReadError, match="mem_info_vram_used"):
        assert card.vram_used
    (root / "dev/kfd").unlink()
    assert "/dev/kfd" in str(card.obstacle)


def test_no_gpu_is_an_answer_and_a_lost_one_is_not(machines: Path) -> None:
    assert rocmkit.devices(root=machines / "empty") == []
    with pytest.raises(rocmkit.ReadError, match="nodes/1/properties"):
        rocmkit.devices(root=machines / "garbled")


def test_a_snapshot(machines: Path, tmp_path: Path, program: Callable[..., Any]) -> None:
    file = tmp_path / "node.json"
    file.write_text(json.dumps(program("snapshot", "--root", machines / "hives")))
    devices = rocmkit.devices(machine=file)
    assert devices == rocmkit.devices(root=machines / "hives")
    assert rocmkit.fully_connected(devices[:4])


def test_this_machine_is_read_from_sys(machines: Path) -> None:
    script = 'mount --bind "$0/sys" /sys && exec "$@"'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(machines / "hives")]
    ask = "import rocmkit; print(rocmkit.devices(all=True)[0].target)"
    assert subprocess.check_output([*private, sys.executable, "-c", ask]) == b"gfx90a\n"


@pytest.mark.skipif("ROCMKIT_CAPTURES" not in os.environ, reason="needs ROCMKIT_CAPTURES")
@pytest.mark.parametrize("name", ["mi210-8gpu-2hives", "mi308x-8gpu-cpx-nps4"])
def test_real_machines_agree_with_amd_smi(name: str, tmp_path: Path) -> None:
    captures = Path(os.environ["ROCMKIT_CAPTURES"])
    root = captures / name
    if (root / "root.tar.gz").exists():
        subprocess.run(["tar", "-xzf", root / "root.tar.gz", "-C", tmp_path], check=True)
        root = tmp_path
    answers = (captures / f"real-library-answers/{name}.txt").read_text().split("## amd_smi")[1]
    rows = re.findall(r"onehop=(\d+).* gfx=0x(\w+).*\n.* hip=(\d+).* uuid=(\S+)", answers)
    devices = rocmkit.devices(root=root)
    assert len(rows) == len(devices)
    for peers, target, index, uuid in rows:
        device = devices[int(index)]
        near = [it for it in devices if it != device and rocmkit.fully_connected([device, it])]
        assert (len(near), device.target, device.uuid) == (int(peers), f"gfx{target}", uuid)
