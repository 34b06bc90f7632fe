"""The baselines of the reductions, softmax and RMSNorm, as Triton's tutorials write such kernels.

One program holds one row in a block, so the grid is `(rows,)`. Every kernel takes the same
arguments; `y` has one element a row for a reduction, and only RMSNorm reads `weight`.
"""

from collections.abc import Iterator

import triton
import triton.language as tl
from aot import Variant, main

EPSILON = tl.constexpr(1e-6)


@triton.jit
def rowwise(
    x: tl.tensor,
    y: tl.tensor,
    weight: tl.tensor,
    columns: tl.tensor,
    OPERATION: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    row = tl.program_id(0)
    column = tl.arange(0, BLOCK)
    inside = column < columns
    padding = 0.0 if OPERATION == 0 or OPERATION == 4 else float("-inf")
    values = tl.load(x + row * columns + column, mask=inside, other=padding).to(tl.float32)
    if OPERATION == 0:
        tl.store(y + row, tl.sum(values))
    elif OPERATION == 1:
        tl.store(y + row, tl.max(values))
    elif OPERATION == 2:
        tl.store(y + row, tl.argmax(values, 0))
    elif OPERATION == 3:
        powers = tl.exp(values - tl.max(values))
        tl.store(y + row * columns + column, powers / tl.sum(powers), mask=inside)
    else:
        scale = tl.rsqrt(tl.sum(values * values) / columns + EPSILON)
        weights = tl.load(weight + column, mask=inside).to(tl.float32)
        tl.store(y + row * columns + column, values * scale * weights, mask=inside)


#: In the order of `OPERATION`, each with the type of `y` where that is not the type of `x`.
OPERATIONS = {"sum": "fp32", "max": "fp32", "argmax": "i64", "softmax": None, "rms_norm": None}
ELEMENTS = {"f32": "fp32", "f16": "fp16", "bf16": "bf16"}


def variants() -> Iterator[Variant]:
    for number, (operation, result) in enumerate(OPERATIONS.items()):
        for name, element in ELEMENTS.items():
            pointers = {"x": f"*{element}", "y": f"*{result or element}", "weight": f"*{element}"}
            arguments = pointers | {"columns": "i32"}
            constants = {"OPERATION": number, "BLOCK": 4096}
            yield Variant(f"{operation}-{name}", rowwise, arguments, constants, waves=4, stages=1)


if __name__ == "__main__":
    main(variants)
