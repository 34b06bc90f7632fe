// A stand-in for libamd_smi, which no registry has. It is compiled with AMD's real header, and has
// the habits of the real builds: their units, sentinels, chatter and uncounted shutdown.
//
// VERSION is the SONAME's number. GPU 0 answers with sentinels, and GPU 1 with readings.

#ifdef AS_ROCM_SMI
int rsmi_init(void) { return 0; }
#else

#include <amdsmi.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <threads.h>

#ifndef INIT_STATUS
#define INIT_STATUS 0
#endif

typedef amdsmi_processor_handle handle;
typedef amdsmi_status_t status;

static bool started;
static int gpu_count;
// Handles are addresses in here, and each start moves them on.
static char slots[64];
static int first_slot;

static ptrdiff_t index_of(handle gpu) { return (char *)gpu - &slots[first_slot]; }

#define ENTER(gpu)                                                                                 \
  if (!started)                                                                                    \
    return AMDSMI_STATUS_NOT_INIT;                                                                 \
  if (index_of(gpu) != 0 && index_of(gpu) != 1)                                                    \
    return AMDSMI_STATUS_NOT_FOUND;                                                                \
  puts("chatter on standard output");                                                              \
  fputs("chatter on standard error\n", stderr)

// For the calls whose struct has changed between versions.
#define ENTER_VERSIONED(gpu)                                                                       \
  if (VERSION >= 28)                                                                               \
    abort();                                                                                       \
  ENTER(gpu)

// The copy of rocm_smi inside the library, which here returns the number of GPUs.
int rsmi_init(void) {
#ifdef NO_GPUS
  return 0;
#else
  return 2;
#endif
}

status amdsmi_init(uint64_t flags) {
  puts("chatter at the start");
  if (!started && flags == AMDSMI_INIT_AMD_GPUS) {
    started = true;
    gpu_count = rsmi_init();
    first_slot = (first_slot + 2) % 62;
  }
  return INIT_STATUS;
}

status amdsmi_shut_down(void) {
  started = false;
  return 0;
}

status amdsmi_get_lib_version(amdsmi_version_t *version) {
  if (!started)
    return AMDSMI_STATUS_NOT_INIT;
  *version = (amdsmi_version_t){VERSION, AMDSMI_LIB_VERSION_MAJOR, AMDSMI_LIB_VERSION_MINOR, 0, ""};
  if (VERSION >= 26)
    memcpy(version, (uint32_t[]){VERSION, 4, 0}, 3 * sizeof(uint32_t));
  return 0;
}

status amdsmi_get_socket_handles(uint32_t *count, amdsmi_socket_handle *sockets) {
  for (uint32_t i = 0; sockets && i < *count; i++)
    sockets[i] = &slots[first_slot + i];
  *count = gpu_count;
  return 0;
}

status amdsmi_get_processor_handles(amdsmi_socket_handle socket, uint32_t *count, handle *gpus) {
  if (gpus)
    gpus[0] = socket;
  *count = 1;
  return 0;
}

status amdsmi_get_processor_type(handle gpu, processor_type_t *type) {
  ENTER(gpu);
  *type = AMDSMI_PROCESSOR_TYPE_AMD_GPU;
  return 0;
}

status amdsmi_get_gpu_device_bdf(handle gpu, amdsmi_bdf_t *bdf) {
  ENTER(gpu);
  *bdf = (amdsmi_bdf_t){.domain_number = index_of(gpu), .bus_number = index_of(gpu) ? 0x0b : 3};
#ifdef WRONG_ADDRESSES
  bdf->as_uint += 0x7ffd0000;
#endif
  return 0;
}

status amdsmi_get_gpu_asic_info(handle gpu, amdsmi_asic_info_t *info) {
  ENTER_VERSIONED(gpu);
  *info = (amdsmi_asic_info_t){.market_name = "Stand-in",
                               .num_of_compute_units = 104,
                               .target_graphics_version = VERSION == 24 ? 9010 : 0x90a};
  return VERSION >= 26 ? AMDSMI_STATUS_FILE_ERROR : 0;
}

status amdsmi_get_gpu_memory_total(handle gpu, amdsmi_memory_type_t type, uint64_t *bytes) {
  ENTER(gpu);
  *bytes = index_of(gpu) ? (type == AMDSMI_MEM_TYPE_VRAM ? 48ULL : 8ULL) << 30 : UINT64_MAX;
  return 0;
}

status amdsmi_get_gpu_memory_usage(handle gpu, amdsmi_memory_type_t type, uint64_t *bytes) {
  ENTER(gpu);
  *bytes = type == AMDSMI_MEM_TYPE_VRAM ? 3ULL << 30 : 5ULL << 20;
  return 0;
}

status amdsmi_get_gpu_activity(handle gpu, amdsmi_engine_usage_t *usage) {
  static atomic_flag inside = ATOMIC_FLAG_INIT;
  ENTER(gpu);
#ifdef ABORTS
  abort();
#endif
  if (atomic_flag_test_and_set(&inside))
    abort();
  thrd_sleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  // Structs grow within one SONAME.
  memset(usage, 0xff, sizeof *usage + 4096);
  usage->gfx_activity = index_of(gpu) ? 77 : UINT16_MAX;
  atomic_flag_clear(&inside);
  return 0;
}

#ifndef NO_TEMPERATURE
status amdsmi_get_temp_metric(handle gpu, amdsmi_temperature_type_t sensor,
                              amdsmi_temperature_metric_t metric, int64_t *celsius) {
  ENTER(gpu);
  *celsius = 60 + sensor;
  return metric == AMDSMI_TEMP_CURRENT ? 0 : AMDSMI_STATUS_INVAL;
}
#endif

status amdsmi_get_power_info(handle gpu, amdsmi_power_info_t *info) {
  ENTER_VERSIONED(gpu);
  // 26's struct is longer, and starts as 25's does.
  memset(info, 0xff, VERSION >= 26 ? 192 : sizeof *info);
  info->average_socket_power = UINT16_MAX;
  if (index_of(gpu))
    info->current_socket_power = 310;
  return 0;
}

status amdsmi_get_power_cap_info(handle gpu, uint32_t sensor, amdsmi_power_cap_info_t *info) {
  ENTER(gpu);
  info->power_cap = 500000000;
  return sensor == 0 ? 0 : AMDSMI_STATUS_INVAL;
}

status amdsmi_get_clock_info(handle gpu, amdsmi_clk_type_t type, amdsmi_clk_info_t *info) {
  ENTER(gpu);
  info->clk = index_of(gpu) ? (type == AMDSMI_CLK_TYPE_GFX ? 1700 : 1600) : UINT16_MAX;
  return 0;
}

status amdsmi_get_pcie_info(handle gpu, amdsmi_pcie_info_t *info) {
  ENTER_VERSIONED(gpu);
  info->pcie_metric.pcie_speed = index_of(gpu) ? 32000 : UINT32_MAX;
  info->pcie_metric.pcie_width = index_of(gpu) ? 16 : UINT16_MAX;
  return 0;
}

status amdsmi_get_xgmi_info(handle gpu, amdsmi_xgmi_info_t *info) {
  ENTER(gpu);
  info->xgmi_hive_id = index_of(gpu) ? 7 : 0;
  return 0;
}

status amdsmi_topo_get_link_type(handle from, handle to, uint64_t *hops,
                                 amdsmi_io_link_type_t *type) {
  ENTER(from);
  ENTER(to);
  *hops = 1;
  *type = AMDSMI_IOLINK_TYPE_XGMI;
  return 0;
}

status amdsmi_topo_get_link_weight(handle from, handle to, uint64_t *weight) {
  ENTER(from);
  ENTER(to);
  *weight = index_of(from) ? 30 : 0;
  return 0;
}

status amdsmi_get_gpu_compute_partition(handle gpu, char *mode, uint32_t length) {
  ENTER(gpu);
  snprintf(mode, length, "SPX");
  return 0;
}

status amdsmi_get_gpu_memory_partition(handle gpu, char *mode, uint32_t length) {
  ENTER(gpu);
  memset(mode, 0, length);
  return AMDSMI_STATUS_NOT_SUPPORTED;
}

#endif
