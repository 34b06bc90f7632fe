// Kernels that need what only a real process has: other workgroups and host threads that run too.
#include "prelude.h"

template <typename T>
DEVICE T peek(T* place) {
    return __atomic_load_n(place, __ATOMIC_ACQUIRE);
}

// Each work-item counts itself at its place in a grid of 21 by 7 by 5.
KERNEL count_items(u32* out) {
    const u32 x = __builtin_amdgcn_workgroup_id_x() * 8 + __builtin_amdgcn_workitem_id_x();
    const u32 y = __builtin_amdgcn_workgroup_id_y() * 4 + __builtin_amdgcn_workitem_id_y();
    const u32 z = __builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workitem_id_z();
    __atomic_fetch_add(&out[(z * 7 + y) * 21 + x], 1, __ATOMIC_RELAXED);
}

// Each workgroup waits for the one before, and adds its id to that one's sum.
KERNEL look_back(u32* sums) {
    u32 before = 1;
    while (group() > 0 && (before = peek(&sums[group() - 1])) == 0) {
    }
    __atomic_store_n(&sums[group()], before + group(), __ATOMIC_RELEASE);
}

// No workgroup goes on until all have arrived.
KERNEL meet(u32* arrived, u32* seen, u32 groups) {
    if (item() == 0) {
        __atomic_fetch_add(arrived, 1, __ATOMIC_RELEASE);
        while (peek(arrived) < groups) {
        }
    }
    barrier();
    seen[group()] = peek(arrived);
}

// The first wave spins on LDS, which the last wave writes.
KERNEL wait_for_a_wave(u32* out) {
    SHARED u32 flag;
    flag = 0;
    barrier();
    if (item() == 255)
        __atomic_store_n(&flag, 42, __ATOMIC_RELEASE);
    if (item() == 0) {
        while (peek(&flag) == 0) {
        }
        *out = flag;
    }
}

KERNEL ask_the_host(u32* answer, u32* out) {
    __builtin_amdgcn_s_sendmsg(1, 77);
    while (peek(answer) == 0)
        __builtin_amdgcn_s_sleep(1);
    *out = peek(answer) + 1;
}

KERNEL add_up(u64* total, float* sum) {
    for (u32 round = 0; round < 20; ++round) {
        __atomic_fetch_add(total, u64(item()) << 20, __ATOMIC_RELAXED);
        if (item() == 0)
            __atomic_fetch_add(sum, 1.0f, __ATOMIC_RELAXED);
    }
}

KERNEL floats(const float* in, float* out) {
    out[0] = in[0] * in[1];
    out[1] = in[2] * in[3];
    out[2] = in[4] / in[5];
}

KERNEL poke(u32* out, u32 index) {
    if (index == 0)
        asm volatile("s_trap 2");
    out[index] = 1;
}
