"""Times one module's import and its answer to: which GPUs are there, and of which target?

`cargo xtask bench python` runs it. Nothing that either module needs is imported beforehand.
"""

import sys
from time import perf_counter

Answer = tuple[float, list[tuple[str, str]]]


def ask_rocmkit() -> Answer:
    import rocmkit

    imported = perf_counter()
    return imported, [(device.address, str(device.target)) for device in rocmkit.devices()]


def ask_rocm_smi() -> Answer:
    from ctypes import byref, c_uint32, c_uint64

    import rsmiBindings

    library = rsmiBindings.initRsmiBindings(silent=True)
    imported = perf_counter()
    count, pci, target = c_uint32(), c_uint64(), c_uint64()
    library.rsmi_init(c_uint64(0))
    library.rsmi_num_monitor_devices(byref(count))
    devices = []
    for index in range(count.value):
        library.rsmi_dev_pci_id_get(index, byref(pci))
        library.rsmi_dev_target_graphics_version_get(index, byref(target))
        domain, bus, slot = pci.value >> 32, pci.value >> 8 & 0xFF, pci.value >> 3 & 0x1F
        address = f"{domain:04x}:{bus:02x}:{slot:02x}.{pci.value & 7}"
        devices.append((address, f"gfx{target.value:x}"))
    return imported, devices


def main() -> None:
    start = perf_counter()
    imported, devices = {"rocmkit": ask_rocmkit, "rocm_smi": ask_rocm_smi}[sys.argv[1]]()
    end = perf_counter()

    import json

    times = {"import_ms": (imported - start) * 1e3, "total_ms": (end - start) * 1e3}
    print(json.dumps({**times, "devices": sorted(devices)}))


if __name__ == "__main__":
    main()
