"""Runs one kernel on tinygrad's RDNA3 emulator, and prints the CPU seconds of its fastest run.

Usage: emulator.py CODE_OBJECT KERNEL GROUPS INPUT OUTPUT, with tinygrad on PYTHONPATH.
"""

import ctypes
import pathlib
import struct
import sys
import time

from test.mockgpu.amd.emu import run_asm


def load(elf: bytes) -> tuple[bytearray, dict[str, int]]:
    """The loaded image, and the address of each dynamic symbol in it."""
    (table,), (count,) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<H", elf, 60)
    sections = [struct.unpack_from("<IIQQQQI", elf, table + 64 * it) for it in range(count)]
    image, symbols = bytearray(max(it[3] + it[5] for it in sections)), {}
    for _, kind, _, address, offset, size, link in sections:
        if kind == 1 and address:
            image[address : address + size] = elf[offset : offset + size]
        if kind == 11:
            for name, value in struct.iter_unpack("<I4xQ8x", elf[offset : offset + size]):
                symbols[elf[sections[link][4] + name :].split(b"\0")[0].decode()] = value
    return image, symbols


def main(code_object: str, kernel: str, groups: str, source: str, result: str) -> None:
    image, symbols = load(pathlib.Path(code_object).read_bytes())
    lds, rsrc2 = struct.unpack_from("<I48xI", image, symbols[kernel + ".kd"])
    rsrc2 |= (lds + 511) // 512 << 15
    code = ctypes.create_string_buffer(bytes(image[symbols[kernel] :]))
    values = ctypes.create_string_buffer(pathlib.Path(source).read_bytes())
    out = ctypes.create_string_buffer(int(groups) * 256 * 4)
    args = (ctypes.c_uint64 * 2)(ctypes.addressof(values), ctypes.addressof(out))

    def seconds(groups: int) -> float:
        start = time.process_time()
        grid = (groups, 1, 1, 256, 1, 1)
        run_asm(ctypes.addressof(code), len(code), *grid, ctypes.addressof(args), rsrc2)
        return time.process_time() - start

    # It compiles each instruction when it first meets it, which is not timed.
    seconds(1)
    print(min(seconds(int(groups)) for _ in range(2)))
    pathlib.Path(result).write_bytes(out.raw)


main(*sys.argv[1:])
