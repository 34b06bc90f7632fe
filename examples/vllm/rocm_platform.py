"""What vLLM asks about its platform before it forks its workers, with no amdsmi and no HIP.

HIP_VISIBLE_DEVICES=0,1 python rocm_platform.py [ROOT]
"""

from __future__ import annotations

import json
import sys

import rocmkit


def describe_device(device: rocmkit.Device) -> dict[str, object]:
    return {
        "name": device.name,
        "uuid": device.uuid,
        "total_memory": device.vram_total,
        "numa_node": device.numa_node,
    }


def describe_target(target_id: str) -> dict[str, object]:
    gpu = rocmkit.gpu(target_id)
    line, number = gpu.generation or (None, None)
    return {
        "gcn_arch": gpu.target,
        "capability": [gpu.major, gpu.minor],
        "cdna_version": number if line == "CDNA" else None,
        "rdna_version": number if line == "RDNA" else None,
        "is_fp8_fnuz": gpu.has("fp8-fnuz"),
        "supports_mx": gpu.has("fp4"),
    }


def describe_platform(root: str | None = None) -> dict[str, object] | None:
    """The facts of the GPUs that a worker would see now, or None if this is no ROCm platform."""
    devices = rocmkit.devices(root=root)
    if not devices or devices[0].obstacle or devices[0].target_id is None:
        return None
    install = rocmkit.install(root=root)
    return {
        "rocm": str(install.rocm) if install and install.rocm else None,
        **describe_target(devices[0].target_id),
        # The custom all-reduce needs one xGMI hop between each two workers.
        "fully_connected": rocmkit.fully_connected(devices),
        "devices": [describe_device(device) for device in devices],
    }


if __name__ == "__main__":
    print(json.dumps(describe_platform(sys.argv[1] if sys.argv[1:] else None), indent=2))
