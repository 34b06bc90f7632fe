#include "prelude.h"

// Each work-item writes its place in the grid at its place in memory.
KERNEL coordinates(u32* out) {
#define AXIS(axis)                                                                                 \
    const u32 axis =                                                                               \
        __builtin_amdgcn_workgroup_id_##axis() * __builtin_amdgcn_workgroup_size_##axis() +        \
        __builtin_amdgcn_workitem_id_##axis()
    AXIS(x);
    AXIS(y);
    AXIS(z);
    out[(z * __builtin_amdgcn_grid_size_y() + y) * __builtin_amdgcn_grid_size_x() + x] =
        x | y << 8 | z << 16;
}

// The compiler makes one atomic a wave of this, and a scan across the active lanes.
KERNEL tickets(u32* total, u32* out) {
    if (item() % 7 != 3)
        out[item()] = __atomic_fetch_add(total, item(), __ATOMIC_RELAXED);
}

KERNEL atomics(u32* out) {
    SHARED u32 local[2];
    if (item() < 2)
        local[item()] = 0;
    barrier();
    __atomic_fetch_add(&local[0], item(), __ATOMIC_RELAXED);
    for (u32 old = 0; !__atomic_compare_exchange_n(&local[1], &old, old + 2, true, 0, 0);) {
    }
    __atomic_fetch_max(&out[2], item(), __ATOMIC_RELAXED);
    __atomic_fetch_min(reinterpret_cast<i32*>(&out[3]), -i32(item()), __ATOMIC_RELAXED);
    __atomic_fetch_add(reinterpret_cast<u64*>(&out[4]), u64(item()) << 28, __ATOMIC_RELAXED);
    for (u32 old = 0; !__atomic_compare_exchange_n(&out[6], &old, old + 3, true, 0, 0);) {
    }
    barrier();
    if (item() < 2)
        out[item()] = local[item()];
}

__attribute__((constant)) u32 primes[4] = {2, 3, 5, 7};
DEVICE u32 launches;

// Uses a constant, a variable that outlives the launch, dynamic LDS and narrow arguments.
KERNEL __attribute__((amdgpu_flat_work_group_size(1, 64))) state(u8 small, u32* out, u16 medium) {
    extern SHARED u32 dynamic[];
    dynamic[item()] = primes[item()];
    barrier();
    if (item() == 0)
        *out = dynamic[3] + small + medium + 1000 * ++launches;
}

// Reads through a buffer descriptor of `bytes` bytes.
KERNEL clipped(u32* in, Vector<u32, 4>* out, u32 bytes, u32 flags) {
    const auto buffer = __builtin_amdgcn_make_buffer_rsrc(in, 0, bytes, flags);
    out[item()] = __builtin_amdgcn_raw_buffer_load_b128(buffer, 16 * item(), 0, 0);
}
