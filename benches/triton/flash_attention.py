"""The flash attention baseline: the forward pass in fp16, with an online softmax.

Q and O are `[queries, heads, HEAD_SIZE]`, K and V `[keys, kv_heads, HEAD_SIZE]`. The grid is
`(queries / BLOCK_M, heads)`. Lengths must be multiples of the tile and the mask is not causal, so
the main loop is the one that a causal kernel runs below the diagonal, with no masks.
"""

from collections.abc import Iterator

import triton
import triton.language as tl
from aot import Variant, main


@triton.jit
def flash_attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    keys: tl.tensor,
    q_stride: tl.tensor,
    kv_stride: tl.tensor,
    scale_log2: tl.tensor,
    GROUP: tl.constexpr,
    HEAD_SIZE: tl.constexpr,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
) -> None:
    head = tl.program_id(1)
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = tl.arange(0, BLOCK_N)
    depth = tl.arange(0, HEAD_SIZE)
    q_offsets = head * HEAD_SIZE + rows[:, None] * q_stride + depth[None, :]
    # Scaling Q once, outside the loop, is the cheapest form.
    query = (tl.load(q + q_offsets) * scale_log2).to(tl.float16)
    kv_head = head // GROUP * HEAD_SIZE
    k_tile = k + kv_head + columns[None, :] * kv_stride + depth[:, None]
    v_tile = v + kv_head + columns[:, None] * kv_stride + depth[None, :]
    peak = tl.full((BLOCK_M,), float("-inf"), dtype=tl.float32)
    weight = tl.zeros((BLOCK_M,), dtype=tl.float32)
    total = tl.zeros((BLOCK_M, HEAD_SIZE), dtype=tl.float32)
    for _ in range(0, keys, BLOCK_N):
        scores = tl.dot(query, tl.load(k_tile))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        p = tl.math.exp2(scores - new_peak[:, None])
        shrink = tl.math.exp2(peak - new_peak)
        weight = weight * shrink + tl.sum(p, 1)
        total = tl.dot(p.to(tl.float16), tl.load(v_tile), total * shrink[:, None])
        peak = new_peak
        k_tile += BLOCK_N * kv_stride
        v_tile += BLOCK_N * kv_stride
    tl.store(out + q_offsets, (total / weight[:, None]).to(tl.float16))


ARGUMENTS = (
    dict.fromkeys(("q", "k", "v", "out"), "*fp16")
    | dict.fromkeys(("keys", "q_stride", "kv_stride"), "i32")
    | {"scale_log2": "fp32"}
)

#: BLOCK_M, BLOCK_N, waves and stages.
TILES = ((128, 64, 4, 1), (128, 64, 4, 2), (128, 32, 4, 1), (64, 32, 4, 1), (128, 64, 8, 1))


def variants() -> Iterator[Variant]:
    for head_size in (64, 128):
        for m, n, waves, stages in TILES:
            constants = {"GROUP": 2, "HEAD_SIZE": head_size, "BLOCK_M": m, "BLOCK_N": n}
            name = f"flash-d{head_size}-{m}x{n}-w{waves}-s{stages}"
            yield Variant(name, flash_attention, ARGUMENTS, constants, waves, stages)


if __name__ == "__main__":
    main(variants)
