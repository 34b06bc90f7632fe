"""The paged attention baseline: one decoding step in fp16, a query group to a workgroup.

Q and O are `[sequences, heads, HEAD_SIZE]`, the caches `[blocks, BLOCK_SIZE, kv_heads, HEAD_SIZE]`.
The grid is `(sequences, kv_heads)`. Contexts must not be empty.
"""

from collections.abc import Iterator

import triton
import triton.language as tl
from aot import Variant, main


@triton.jit
def paged_attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    tables: tl.tensor,
    lengths: tl.tensor,
    table_stride: tl.tensor,
    scale_log2: tl.tensor,
    KV_HEADS: tl.constexpr,
    GROUP: tl.constexpr,
    HEAD_SIZE: tl.constexpr,
    BLOCK_SIZE: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    sequence = tl.program_id(0)
    kv_head = tl.program_id(1)
    rows = tl.arange(0, 16)
    depth = tl.arange(0, HEAD_SIZE)
    heads = (sequence * KV_HEADS + kv_head) * GROUP + rows
    q_offsets = heads[:, None] * HEAD_SIZE + depth[None, :]
    query = tl.load(q + q_offsets, mask=rows[:, None] < GROUP, other=0.0)
    length = tl.load(lengths + sequence)
    peak = tl.full((16,), float("-inf"), dtype=tl.float32)
    weight = tl.zeros((16,), dtype=tl.float32)
    total = tl.zeros((16, HEAD_SIZE), dtype=tl.float32)
    for start in range(0, length, TILE):
        tokens = start + tl.arange(0, TILE)
        live = tokens < length
        blocks = tl.load(tables + sequence * table_stride + tokens // BLOCK_SIZE, mask=live)
        slots = ((blocks * BLOCK_SIZE + tokens % BLOCK_SIZE) * KV_HEADS + kv_head) * HEAD_SIZE
        keys = tl.load(k + slots[None, :] + depth[:, None], mask=live[None, :], other=0.0)
        values = tl.load(v + slots[:, None] + depth[None, :], mask=live[:, None], other=0.0)
        scores = tl.where(live[None, :], tl.dot(query, keys) * scale_log2, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        p = tl.math.exp2(scores - new_peak[:, None])
        shrink = tl.math.exp2(peak - new_peak)
        weight = weight * shrink + tl.sum(p, 1)
        total = tl.dot(p.to(tl.float16), values, total * shrink[:, None])
        peak = new_peak
    result = (total / weight[:, None]).to(tl.float16)
    tl.store(out + q_offsets, result, mask=rows[:, None] < GROUP)


ARGUMENTS = (
    dict.fromkeys(("q", "k", "v", "out"), "*fp16")
    | dict.fromkeys(("tables", "lengths"), "*i32")
    | {"table_stride": "i32", "scale_log2": "fp32"}
)

#: Tokens a step, and waves.
TILES = ((16, 2), (32, 4), (64, 4))


def variants() -> Iterator[Variant]:
    for tile, waves in TILES:
        constants = {"KV_HEADS": 2, "GROUP": 8, "HEAD_SIZE": 128, "BLOCK_SIZE": 16, "TILE": tile}
        name = f"paged-{tile}-w{waves}"
        yield Variant(name, paged_attention, ARGUMENTS, constants, waves, stages=1)


if __name__ == "__main__":
    main(variants)
