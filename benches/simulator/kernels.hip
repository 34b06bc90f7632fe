// The kernels of `cargo xtask bench simulator`. Each is launched in workgroups of 256, and writes
// one word for each work-item. `in` holds 2^20 floats that are small whole numbers.
#define KERNEL                                                                                     \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void
#define SHARED __attribute__((shared))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define INDEX (GROUP * 256 + ITEM)

__attribute__((device)) inline void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL elementwise(const float* in, float* out) { out[INDEX] = 2 * in[INDEX] + in[INDEX ^ 256]; }

KERNEL reduction(const float* in, float* out) {
    SHARED float sums[256];
    sums[ITEM] = in[INDEX];
    for (unsigned half = 128; half > 0; half /= 2) {
        barrier();
        if (ITEM < half)
            sums[ITEM] += sums[ITEM + half];
    }
    barrier();
    out[INDEX] = sums[0];
}

// A square of 256 by 256 times itself, in tiles of 16 by 16.
KERNEL matmul(const float* in, float* out) {
    SHARED float a[16][16], b[16][16];
    const unsigned x = ITEM % 16, y = ITEM / 16, row = GROUP / 16 * 16 + y;
    const unsigned column = GROUP % 16 * 16 + x;
    float sum = 0;
    for (unsigned tile = 0; tile < 256; tile += 16) {
        a[y][x] = in[row * 256 + tile + x];
        b[y][x] = in[(tile + y) * 256 + column];
        barrier();
        for (unsigned k = 0; k < 16; ++k)
            sum += a[y][k] * b[k][x];
        barrier();
    }
    out[row * 256 + column] = sum;
}

// Rounds in the manner of the Philox generator.
KERNEL hash(const float*, unsigned* out) {
    unsigned a = INDEX, b = 1;
    for (unsigned round = 0; round < 200; ++round) {
        const unsigned long long product = 0xd256d193ull * a;
        a = unsigned(product >> 32) ^ b ^ round * 0x9e3779b9;
        b = unsigned(product);
    }
    out[INDEX] = a;
}

// Lanes leave the loop at different times.
KERNEL collatz(const float*, unsigned* out) {
    unsigned steps = 0;
    for (unsigned n = INDEX + 1; n != 1; ++steps)
        n = n % 2 ? 3 * n + 1 : n / 2;
    out[INDEX] = steps;
}
