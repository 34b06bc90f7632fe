"""Compiles Triton kernels for a named AMD target, with no GPU.

Each kernel becomes `NAME.hsaco` and `NAME.json` in the output folder. The JSON holds what a launch
needs: the kernel's symbol, its threads, its dynamic LDS, its arguments and its constants.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@dataclass(frozen=True)
class Variant:
    """One kernel with one choice of constants."""

    name: str
    kernel: Any
    #: Run-time arguments in order, with Triton's type names.
    arguments: Mapping[str, str]
    constants: Mapping[str, int | bool]
    waves: int
    stages: int


def compile_variant(variant: Variant, target: str, out: Path) -> None:
    """Compiles as Triton's JIT would for pointers and integers that are multiples of 16."""
    wave_size = 64 if target.startswith("gfx9") else 32
    names: list[str] = variant.kernel.arg_names
    source = ASTSource(
        fn=variant.kernel,
        signature={name: variant.arguments.get(name, "constexpr") for name in names},
        constexprs=dict(variant.constants),
        attrs={
            (names.index(name),): _hints(kind)
            for name, kind in variant.arguments.items()
            if kind != "fp32"
        },
    )
    compiled = triton.compile(
        source,
        target=GPUTarget("hip", target, wave_size),
        options={
            "num_warps": variant.waves,
            "num_stages": variant.stages,
            "enable_fp_fusion": True,
        },
    )
    launch = {
        "triton": triton.__version__,
        "symbol": compiled.metadata.name,
        "threads": variant.waves * wave_size,
        "lds_bytes": compiled.metadata.shared,
        "arguments": list(variant.arguments.items()),
        "constants": dict(variant.constants),
    }
    (out / f"{variant.name}.hsaco").write_bytes(compiled.asm["hsaco"])
    (out / f"{variant.name}.json").write_text(json.dumps(launch, indent=1), encoding="utf-8")


def _hints(kind: str) -> list[list[str | int]]:
    hints: list[list[str | int]] = [["tt.divisibility", 16]]
    if kind.startswith("*"):
        # The JIT adds this for a tensor under 2 GiB, and it enables buffer loads.
        hints.append(["tt.pointer_range", 32])
    return hints


def main(variants: Callable[[], Iterable[Variant]]) -> None:
    """The command line of every baseline. Prints the name of each variant that it wrote."""
    known = {variant.name: variant for variant in variants()}
    parser = argparse.ArgumentParser()
    parser.add_argument("--target", required=True, help="such as gfx942")
    parser.add_argument("--out", required=True, type=Path, help="the folder to write to")
    parser.add_argument("--only", action="append", choices=sorted(known), help="default: all")
    parser.add_argument("--prefix", default="", help="only the variants whose names start so")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.only or known:
        if name.startswith(options.prefix):
            compile_variant(known[name], options.target, options.out)
            print(name)
