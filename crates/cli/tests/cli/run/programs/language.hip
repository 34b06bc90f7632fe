// A kernel for each of the less common parts of HIP's language. Each thread says whether it got
// what the language defines, and the host prints the kernels in which all did.
#include <hip/hip_runtime.h>
// The other headers need that one first.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cstdio>

namespace cg = cooperative_groups;

constexpr int THREADS = 128;
#define ME int(threadIdx.x)

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    __device__ int area() const override { return ME * ME; }
};
struct Strip : Shape {
    __device__ int area() const override { return ME; }
};

__global__ void virtuals(int* right) {
    Shape* volatile shape = ME % 3 ? static_cast<Shape*>(new Square) : new Strip;
    right[ME] = shape->area() == (ME % 3 ? ME * ME : ME);
    delete shape;
}

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recursion(int* right) {
    const int expected[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55};
    right[ME] = fibonacci(ME % 11) == expected[ME % 11];
}

__global__ void arrays(int* right) {
    short values[101];
    for (int i = 0; i < 101; i++)
        values[i] = (i * 37 + ME) % 101;
    for (int i = 1; i < 101; i++)
        for (int j = i; j > 0 && values[j - 1] > values[j]; j--) {
            const short larger = values[j - 1];
            values[j - 1] = values[j], values[j] = larger;
        }
    right[ME] = values[ME % 101] == ME % 101;
}

__global__ void pointers(int* right) {
    __shared__ int shared[THREADS];
    int own;
    int* volatile place = ME % 3 == 0 ? &shared[ME] : ME % 3 == 1 ? &own : &right[ME];
    *place = ME;
    right[ME] = *place == ME;
}

__global__ void votes(int* right) {
    const int lane = ME % warpSize;
    right[ME] = (__shfl_up(lane, 1) == std::max(lane - 1, 0)) &
                (__shfl_xor(double(lane), 5) == (lane ^ 5)) &
                (__popcll(__ballot(lane % 2)) == warpSize / 2) &
                (__syncthreads_count(ME < 10) == 10) &
                (__reduce_add_sync(__activemask(), lane) == warpSize * (warpSize - 1) / 2);
}

struct Totals {
    float sum, most;
    double least;
    unsigned up, down;
    __half2 pair;
};

__device__ bool tally(Totals* totals) {
    if (ME == 0)
        memset(totals, 0, sizeof *totals);
    __syncthreads();
    unsafeAtomicAdd(&totals->sum, 1.0f);
    atomicMax(&totals->most, float(ME));
    atomicMin(&totals->least, -double(ME));
    atomicInc(&totals->up, 99);
    atomicDec(&totals->down, 99);
    unsafeAtomicAdd(&totals->pair, __floats2half2_rn(1, 2));
    __threadfence();
    __syncthreads();
    return totals->sum == 128 && totals->most == 127 && totals->least == -127 && totals->up == 28 &&
           totals->down == 72 && __high2float(totals->pair) == 256;
}

__global__ void atomics(int* right) {
    __shared__ double room[sizeof(Totals)];
    right[ME] = tally(reinterpret_cast<Totals*>(right + THREADS));
    right[ME] &= tally(reinterpret_cast<Totals*>(room));
}

__global__ void clocks(int* right) {
    const long long start = wall_clock64();
    while (wall_clock64() < start + 1000) {
    }
    right[ME] = __smid() < 1024;
}

__global__ void grid(int* right) {
    const auto all = cg::this_grid();
    int* arrived = right + THREADS;
    atomicAdd(arrived, 1);
    all.sync();
    if (blockIdx.x == 0)
        right[ME] = *arrived == int(all.size());
}

int main() {
#define NAMED(kernel) std::make_pair(+#kernel, &kernel)
    int *right, found[THREADS];
    if (hipMalloc(&right, 1024) != hipSuccess)
        return 7;
    for (auto [name, kernel] : {NAMED(virtuals), NAMED(recursion), NAMED(arrays), NAMED(pointers),
                                NAMED(votes), NAMED(atomics), NAMED(clocks), NAMED(grid)}) {
        void *args[] = {&right}, *entry = reinterpret_cast<void*>(kernel);
        if (hipMemset(right, 0, 1024) ||
            (kernel == grid ? hipLaunchCooperativeKernel(entry, 20, THREADS, args, 0, 0)
                            : hipLaunchKernel(entry, 1, THREADS, args, 0, 0)) ||
            hipMemcpy(found, right, sizeof found, hipMemcpyDeviceToHost))
            return 7;
        if (std::count(found, found + THREADS, 1) == THREADS)
            printf("%s ", name);
    }
}
