// Small HIP programs, chosen by name. Each compares the GPU's results with the host's, and prints
// what it found.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call)                                                                                \
    if (hipError_t error = (call); error != hipSuccess) {                                          \
        printf("line %d: %s\n", __LINE__, hipGetErrorName(error));                                 \
        exit(7);                                                                                   \
    }

#if HIP_VERSION_MAJOR < 6
// The headers of HIP 5.2 call this function, which newer device libraries have dropped.
extern "C" __device__ void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order,
                                                    __memory_scope) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}
#endif

template <typename T>
T* zeros(size_t count) {
    T* buffer;
    CHECK(hipMalloc(&buffer, count * sizeof(T)));
    CHECK(hipMemset(buffer, 0, count * sizeof(T)));
    return buffer;
}

template <typename T>
T* download(const T* buffer, size_t count) {
    T* host = new T[count];
    CHECK(hipMemcpy(host, buffer, count * sizeof(T), hipMemcpyDeviceToHost));
    return host;
}

__global__ void scale_add(int* values, int count, int factor, int term) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        values[index] = values[index] * factor + term + index;
}

// Sizes on both sides of those at which HIP changes between a kernel, a staging buffer and pinning.
void copies() {
    int wrong = 0;
    for (size_t size : {1ul, 1001ul, 70001ul, 3ul << 20}) {
        auto host = new unsigned char[size];
        for (size_t i = 0; i < size; i++)
            host[i] = i * 7 + i / 251;
        auto first = zeros<unsigned char>(size), second = zeros<unsigned char>(size);
        CHECK(hipMemcpy(first, host, size, hipMemcpyHostToDevice));
        CHECK(hipMemcpy(second, first, size, hipMemcpyDeviceToDevice));
        CHECK(hipMemset(second + size / 2, 0xab, size / 3));
        memset(host + size / 2, 0xab, size / 3);
        wrong += memcmp(host, download(second, size), size) != 0;
        CHECK(hipFree(first));
        CHECK(hipFree(second));
    }
    int *rows, *pitched;
    size_t pitch;
    CHECK(hipHostMalloc(&rows, 40 * 30 * sizeof(int)));
    for (int i = 0; i < 40 * 30; i++)
        rows[i] = i;
    CHECK(hipMallocPitch((void**)&pitched, &pitch, 80, 30));
    CHECK(hipMemcpy2D(pitched, pitch, rows + 3, 160, 80, 30, hipMemcpyHostToDevice));
    int* back = download(pitched, pitch / 4 * 30);
    for (int i = 0; i < 20 * 30; i++)
        wrong += back[i / 20 * pitch / 4 + i % 20] != i / 20 * 40 + i % 20 + 3;
    printf("%d wrong\n", wrong);
}

__device__ int counter = 5;
__constant__ int table[4];

__global__ void follow(int** pointers) { *pointers[threadIdx.x] += table[threadIdx.x] * counter; }

// The kernel reaches each kind of memory through a pointer that is itself in memory.
void memories() {
    int *pointers[4], *own = new int[1024](), factors[4] = {1, 2, 3, 4};
    pointers[0] = zeros<int>(1);
    CHECK(hipHostMalloc(&pointers[1], 4));
    CHECK(hipMallocManaged(&pointers[2], 4));
    CHECK(hipHostRegister(own, 4096, hipHostRegisterMapped));
    CHECK(hipHostGetDevicePointer((void**)&pointers[3], own + 9, 0));
    *pointers[1] = *pointers[2] = 0;
    int** list = zeros<int*>(4);
    CHECK(hipMemcpy(list, pointers, sizeof pointers, hipMemcpyHostToDevice));
    CHECK(hipMemcpyToSymbol(table, factors, sizeof factors));
    follow<<<1, 4>>>(list);
    CHECK(hipDeviceSynchronize());
    printf("%d %d %d %d\n", *download(pointers[0], 1), *pointers[1], *pointers[2], own[9]);
}

// The second stream's kernel gives the right result only after the first one's.
void streams() {
    const int count = 20000;
    hipStream_t first, second;
    hipEvent_t start, middle, end;
    for (auto stream : {&first, &second})
        CHECK(hipStreamCreateWithFlags(stream, hipStreamNonBlocking));
    for (auto event : {&start, &middle, &end})
        CHECK(hipEventCreate(event));
    int *values = zeros<int>(count), *host, wrong = 0, called = 0;
    CHECK(hipHostMalloc(&host, count * sizeof(int)));
    CHECK(hipDeviceSynchronize());
    CHECK(hipEventRecord(start, first));
    for (int i = 0; i < 3; i++)
        scale_add<<<count / 256 + 1, 256, 0, first>>>(values, count, 1, 1);
    CHECK(hipEventRecord(middle, first));
    CHECK(hipStreamWaitEvent(second, middle, 0));
    scale_add<<<count / 256 + 1, 256, 0, second>>>(values, count, 10, 0);
    CHECK(hipMemcpyAsync(host, values, count * sizeof(int), hipMemcpyDeviceToHost, second));
    CHECK(hipStreamAddCallback(
        second, [](hipStream_t, hipError_t, void* flag) { ++*(int*)flag; }, &called, 0));
    CHECK(hipEventRecord(end, second));
    CHECK(hipEventSynchronize(end));
    float milliseconds;
    CHECK(hipEventElapsedTime(&milliseconds, start, end));
    for (int i = 0; i < count; i++)
        wrong += host[i] != 30 * (i + 1) + i;
    printf("%d wrong, %d callback, time %s\n", wrong, called,
           milliseconds > 0 ? "passed" : "stood");
}

// From HIP 7 a pool is built on the virtual memory API.
void pool_and_graph() {
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t launchable;
    int* value;
    CHECK(hipStreamCreate(&stream));
    CHECK(hipMallocAsync((void**)&value, sizeof(int), stream));
    CHECK(hipMemsetAsync(value, 0, sizeof(int), stream));
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    scale_add<<<1, 1, 0, stream>>>(value, 1, 10, 1);
    scale_add<<<1, 1, 0, stream>>>(value, 1, 10, 2);
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiate(&launchable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 2; i++)
        CHECK(hipGraphLaunch(launchable, stream));
    CHECK(hipStreamSynchronize(stream));
    printf("%d\n", *download(value, 1));
    CHECK(hipFreeAsync(value, stream));
}

// The reset frees a buffer whose fill may not have run yet.
void reset() {
    zeros<int>(1024);
    CHECK(hipDeviceReset());
    printf("%d\n", *download(zeros<int>(1), 1));
}

__global__ void reverse_and_sum(int* values, int* sums) {
    __shared__ int fixed[256];
    extern __shared__ int dynamic[];
    int *own = values + blockIdx.x * 256, at = threadIdx.x;
    fixed[at] = dynamic[at] = own[at];
    __syncthreads();
    own[at] = fixed[255 - at];
    for (int half = 128; half > 0; half /= 2) {
        if (at < half)
            dynamic[at] += dynamic[at + half];
        __syncthreads();
    }
    if (at == 0)
        sums[blockIdx.x] = dynamic[0];
}

void lds() {
    int *values = zeros<int>(512), *sums = zeros<int>(2);
    scale_add<<<2, 256>>>(values, 512, 0, 0);
    reverse_and_sum<<<2, 256, 1024>>>(values, sums);
    int *reversed = download(values, 512), *totals = download(sums, 2);
    printf("%d %d %d %d\n", reversed[0], reversed[511], totals[0], totals[1]);
}

struct Totals {
    int sum, highest, bins[4];
    unsigned long long wide;
    float single;
    double twice;
};

__global__ void tally(Totals* totals) {
    __shared__ int bins[4];
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x < 4)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[index % 5 % 4], 1);
    atomicAdd(&totals->sum, index);
    atomicMax(&totals->highest, index);
    atomicAdd(&totals->wide, 1ull << 33);
    atomicAdd(&totals->single, 0.5f);
    atomicAdd(&totals->twice, 0.25);
    __syncthreads();
    if (threadIdx.x < 4)
        atomicAdd(&totals->bins[threadIdx.x], bins[threadIdx.x]);
}

void atomics() {
    Totals* totals = zeros<Totals>(1);
    tally<<<10, 100>>>(totals);
    Totals t = *download(totals, 1);
    printf("%d %d %d %d %llu %g %g\n", t.sum, t.highest, t.bins[0], t.bins[3], t.wide >> 33,
           t.single, t.twice);
}

__global__ void greet(double value) {
    if (threadIdx.x == 3)
        printf("%s from thread %d: %.2f\n", "hello", (int)threadIdx.x, value);
}

void print() {
    greet<<<1, 8>>>(2.5);
    CHECK(hipDeviceSynchronize());
}

// It takes a wave to be 64 lanes.
__global__ void sum_of_64(int* sum) {
    int value = threadIdx.x + 1;
    for (int offset = 32; offset > 0; offset /= 2)
        value += __shfl_down(value, offset, 64);
    if (threadIdx.x == 0)
        *sum = value;
}

void wave() {
    int* sum = zeros<int>(1);
    sum_of_64<<<1, 64>>>(sum);
    CHECK(hipGetLastError());
    printf("%d\n", *download(sum, 1));
}

// It stays within the buffer's last page, where hardware would not notice.
void overrun() {
    printf("before\n");
    scale_add<<<4, 256>>>(zeros<int>(1000), 1001, 1, 1);
    CHECK(hipDeviceSynchronize());
}

void freed() {
    int* values = zeros<int>(1000);
    CHECK(hipFree(values));
    scale_add<<<1, 64>>>(values, 64, 1, 1);
    CHECK(hipDeviceSynchronize());
}

__global__ void no_instruction() { asm volatile(".long 0xffffffff"); }

void unknown() {
    no_instruction<<<1, 1>>>();
    CHECK(hipDeviceSynchronize());
}

// Each GPU works on a copy of what the one before it left.
void devices() {
    int count, *last = nullptr;
    CHECK(hipGetDeviceCount(&count));
    for (int device = 0; device < count; device++) {
        hipDeviceProp_t properties;
        CHECK(hipSetDevice(device));
        CHECK(hipGetDeviceProperties(&properties, device));
        int* value = zeros<int>(1);
        CHECK(hipDeviceSynchronize());
        if (last) {
            CHECK(hipDeviceEnablePeerAccess(device - 1, 0));
            CHECK(hipMemcpyPeer(value, device, last, device - 1, sizeof(int)));
        }
        scale_add<<<1, 1>>>(last = value, 1, 10, 1);
        void* huge;
        const char* refused = hipGetErrorName(hipMalloc(&huge, properties.totalGlobalMem + 4096));
        printf("%s wave %d, %zu GiB, %s, %d\n", properties.gcnArchName, properties.warpSize,
               properties.totalGlobalMem >> 30, refused, *download(value, 1));
    }
}

int main(int count, char** names) {
    const struct {
        const char* name;
        void (*run)();
    } programs[] = {{"copies", copies},   {"memories", memories}, {"streams", streams},
                    {"lds", lds},         {"atomics", atomics},   {"print", print},
                    {"wave", wave},       {"overrun", overrun},   {"freed", freed},
                    {"unknown", unknown}, {"devices", devices},   {"pool", pool_and_graph},
                    {"reset", reset}};
    for (int i = 1; i < count; i++)
        for (auto program : programs)
            if (!strcmp(program.name, names[i]))
                program.run();
}
