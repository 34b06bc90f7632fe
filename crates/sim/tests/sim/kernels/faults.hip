// Kernels that are right until `planted` is set, and then make one mistake.
// Each has 128 work-items, and 128 words in each buffer.
#include "prelude.h"

#define FAULT(name)                                                                                \
    KERNEL name([[maybe_unused]] const u32* in, [[maybe_unused]] u32* out, u32 planted)

DEVICE inline void barrier_unless(u32 planted) { planted ? no_barrier() : barrier(); }

FAULT(read_past_the_end) { out[item()] = in[item() + planted]; }

FAULT(write_before_the_start) { out[i32(item() - planted)] = 1; }

FAULT(scalar_read_past_the_end) { out[item()] = in[127 + planted]; }

FAULT(lds_past_the_end) {
    SHARED u32 tile[128];
    tile[item() + planted] = in[item()];
    barrier();
    out[item()] = tile[127 - item()];
}

FAULT(scratch_past_the_end) {
    volatile u32 table[64];
    for (volatile u32& entry : table)
        entry = 1;
    out[item()] = table[item() % 64 + 64 * planted];
}

// The wave that reads runs before the one that writes.
FAULT(no_barrier_before_early_read) {
    SHARED u32 tile[128];
    tile[item()] = in[item()];
    barrier_unless(planted);
    out[item()] = tile[127 - item()];
}

// The wave that reads runs after the one that writes, so the values come out right.
FAULT(no_barrier_before_late_read) {
    SHARED u32 tile[128];
    tile[item()] = in[item()];
    barrier_unless(planted);
    out[item()] = tile[item() % 32];
}

// The next round overwrites what another wave may still be reading.
FAULT(no_barrier_before_reuse) {
    SHARED u32 tile[128];
    tile[item()] = in[item()];
    barrier();
    const u32 first = tile[96 + item() % 32];
    barrier_unless(planted);
    tile[item()] = first + 1;
    barrier();
    out[item()] = tile[127 - item()];
}

FAULT(no_barrier_in_global_memory) {
    out[item()] = in[item()];
    barrier_unless(planted);
    if (item() == 127)
        out[127] = out[0];
}

// Run as two workgroups. Both may store one value, but not two.
FAULT(two_groups_one_place) { out[item()] = group() * planted; }

// Run as two workgroups. What the first left in LDS is not there for the second.
FAULT(lds_of_another_group) {
    SHARED u32 tile[128];
    if (group() == 0 || !planted)
        tile[item()] = in[item()];
    barrier();
    out[item()] = tile[127 - item()];
}

// Run as two workgroups: the last to finish may read what the other wrote.
FAULT(no_ticket_between_groups) {
    if (item() != 0)
        return;
    out[1 + group()] = 5;
    const u32 ticket = planted ? group() : __atomic_fetch_add(out, 1, __ATOMIC_ACQ_REL);
    if (ticket == 1)
        out[3] = out[2 - group()];
}

#if defined(__GFX12__)
#define LOAD "global_load_b32"
#define READ "ds_load_b32"
#define SCALAR_LOAD "s_load_b32"
#define WAIT(modern, old, left) "s_wait_" modern " " #left
#else
#define LOAD "global_load_dword"
#define READ "ds_read_b32"
#define SCALAR_LOAD "s_load_dword"
#define WAIT(modern, old, left) "s_waitcnt " old "(" #left ")"
#endif

// Two loads, a wait that lets one stay outstanding, and a use of one of them.
#define TWO_LOADS(load, tail, wait, used, kind, address)                                           \
    u32 first, second, result;                                                                     \
    asm volatile(load " %0, %3" tail "\n" load " %1, %3" tail "\n" wait "\nv_mov_b32 %2, " used    \
                      "\n" WAIT("loadcnt", "vmcnt", 0) "\n" WAIT("dscnt", "lgkmcnt", 0)            \
                 : "=&" kind(first), "=&" kind(second), "=&v"(result)                              \
                 : kind(address)                                                                   \
                 : "memory");                                                                      \
    out[item()] = result

FAULT(vector_wait_too_short) {
    if (planted) {
        TWO_LOADS(LOAD, ", off", WAIT("loadcnt", "vmcnt", 1), "%1", "v", in);
    } else {
        TWO_LOADS(LOAD, ", off", WAIT("loadcnt", "vmcnt", 1), "%0", "v", in);
    }
}

FAULT(lds_wait_too_short) {
    SHARED u32 word;
    word = 1;
    barrier();
    const u32 address = u32(u64(&word));
    if (planted) {
        TWO_LOADS(READ, "", WAIT("dscnt", "lgkmcnt", 1), "%1", "v", address);
    } else {
        TWO_LOADS(READ, "", WAIT("dscnt", "lgkmcnt", 1), "%0", "v", address);
    }
}

// Scalar loads return in any order, so only a wait for all of them proves anything.
FAULT(scalar_wait_not_zero) {
    if (planted) {
        TWO_LOADS(SCALAR_LOAD, ", 0", WAIT("kmcnt", "lgkmcnt", 1), "%0", "s", in);
    } else {
        TWO_LOADS(SCALAR_LOAD, ", 0", WAIT("kmcnt", "lgkmcnt", 0), "%0", "s", in);
    }
}

#ifdef __gfx942__
// Run as one wave.
FAULT(direct_load_not_waited_for) {
    SHARED u32 tile[64];
    asm volatile("s_mov_b32 m0, %1\nglobal_load_lds_dword %0, off" ::"v"(in + item()),
                 "s"(u32(u64(tile)))
                 : "memory");
    if (!planted)
        asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
    out[item()] = tile[63 - item()];
}
#endif

FAULT(misaligned_atomic) {
    __atomic_fetch_add(reinterpret_cast<u32*>(reinterpret_cast<u8*>(out) + 2 * planted), 1,
                       __ATOMIC_RELAXED);
}

FAULT(unknown_instruction) {
    if (planted)
        asm volatile("v_cubeid_f32 v0, 0, 0, 0" ::: "v0");
}

FAULT(unknown_modifier) {
    u32 value = item();
    if (planted)
        asm volatile("v_sad_u32 %0, %0, %0, %0 clamp" : "+v"(value));
    out[item()] = value;
}

FAULT(trap) {
    if (planted)
        __builtin_trap();
}

FAULT(endless_loop) {
    while (*static_cast<const volatile u32*>(in) < planted) {
    }
}

// Sums 128 words, if `lanes` is the wave size.
KERNEL sum(const u32* in, u32* out, u32 lanes) {
    SHARED u32 partial[4];
    u32 total = in[item()];
    for (u32 step = 1; step < lanes; step *= 2)
        total += __builtin_amdgcn_ds_bpermute(4 * (item() ^ step), total);
    if (item() % lanes == 0)
        partial[item() / lanes] = total;
    barrier();
    if (item() != 0)
        return;
    for (u32 wave = 1; wave < 128 / lanes; ++wave)
        total += partial[wave];
    *out = total;
}
