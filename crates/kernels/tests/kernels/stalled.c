// The simulator, with a device that can stall: every wait then fails, and a copy is left pending.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

#define SIMULATOR(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static const int timed_out = 702;

static _Thread_local int stalled, unloads;
static _Thread_local struct Copy {
    void* to;
    const void* from;
    size_t size;
    int kind;
    void* stream;
} pending;

int hipMemcpyAsync(void* to, const void* from, size_t size, int kind, void* stream) {
    pending = (struct Copy){to, from, size, kind, stream};
    return stalled ? 0 : SIMULATOR(hipMemcpyAsync)(to, from, size, kind, stream);
}

int hipStreamSynchronize(void* stream) {
    return stalled ? timed_out : SIMULATOR(hipStreamSynchronize)(stream);
}

int hipDeviceSynchronize(void) { return stalled ? timed_out : SIMULATOR(hipDeviceSynchronize)(); }

int hipModuleUnload(void* module) {
    ++unloads;
    return SIMULATOR(hipModuleUnload)(module);
}

int stall(void) { return stalled = 1; }

int finish_copy(void) {
    stalled = 0;
    return hipMemcpyAsync(pending.to, pending.from, pending.size, pending.kind, pending.stream);
}

int count_unloads(void) { return unloads; }
