"""The GEMM baseline: `C[m, n] = A[m, k] · B` in fp16, accumulated in fp32.

A and C are row-major. B is `[n, k]` in the `nt` variants and `[k, n]` in the `nn` ones. The grid is
`(ceil(m / BLOCK_M), ceil(n / BLOCK_N))`. `k` must be a multiple of `BLOCK_K`, which spares the main
loop any masks.
"""

from collections.abc import Iterator

import triton
import triton.language as tl
from aot import Variant, main


@triton.jit
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    lda: tl.tensor,
    ldb: tl.tensor,
    ldc: tl.tensor,
    B_TRANSPOSED: tl.constexpr,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    depth = tl.arange(0, BLOCK_K)
    a_tile = a + (rows % m)[:, None] * lda + depth[None, :]
    if B_TRANSPOSED:
        b_tile = b + (columns % n)[None, :] * ldb + depth[:, None]
        b_step = BLOCK_K
    else:
        b_tile = b + (columns % n)[None, :] + depth[:, None] * ldb
        b_step = BLOCK_K * ldb
    total = tl.zeros((BLOCK_M, BLOCK_N), dtype=tl.float32)
    for _ in range(tl.cdiv(k, BLOCK_K)):
        total = tl.dot(tl.load(a_tile), tl.load(b_tile), total)
        a_tile += BLOCK_K
        b_tile += b_step
    inside = (rows[:, None] < m) & (columns[None, :] < n)
    tl.store(c + rows[:, None] * ldc + columns[None, :], total.to(tl.float16), mask=inside)


ARGUMENTS = dict.fromkeys(("a", "b", "c"), "*fp16") | dict.fromkeys(
    ("m", "n", "k", "lda", "ldb", "ldc"), "i32"
)

#: BLOCK_M, BLOCK_N, BLOCK_K and waves.
TILES = ((128, 128, 32, 4), (128, 128, 64, 4), (256, 128, 32, 8), (128, 64, 32, 4))


def variants() -> Iterator[Variant]:
    for layout in ("nt", "nn"):
        for m, n, k, waves in TILES:
            constants = {"B_TRANSPOSED": layout == "nt", "BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": k}
            name = f"matmul-{layout}-{m}x{n}x{k}"
            yield Variant(name, matmul, ARGUMENTS, constants, waves, stages=2)


if __name__ == "__main__":
    main(variants)
