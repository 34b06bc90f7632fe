/* Every function of rocmkit.h, from C99. The argument is the folder of made-up machines. */
#include <rocmkit.h>
#include <string.h>

#include "expect.h"

#define OK(call) ((call) == ROCMKIT_OK)

static const char *machines;

static bool error_says(const char *words) {
  const char *message = NULL;
  return OK(rocmkit_last_error(&message)) && strstr(message, words) != NULL;
}

static rocmkit_status open_machine(const char *name, rocmkit_smi **smi) {
  char root[4096];
  (void)snprintf(root, sizeof root, "%s/%s", machines, name);
  return rocmkit_smi_open(root, smi);
}

/* The pairs of HIP and ROCm versions are those of AMD's packages. */
static void versions(void) {
  rocmkit_version it = {ROCMKIT_VERSION_ROCM, 0, 0, 0, 0, 0, false};
  EXPECT(OK(rocmkit_version_parse("7.2.4\r\n", &it)) && it.kind == ROCMKIT_VERSION_ROCM);
  EXPECT(it.major == 7 && it.minor == 2 && it.patch == 4 && !it.newer_than_known);
  EXPECT(OK(rocmkit_version_from_hip_int(60443484, &it)) && it.kind == ROCMKIT_VERSION_HIP);
  EXPECT(it.major == 6 && it.minor == 4 && it.patch == 43484);
  EXPECT(it.rocm_major == 6 && it.rocm_minor == 4);
  EXPECT(OK(rocmkit_version_parse("HIP version: 7.15.26333", &it)) && it.rocm_major == 10);
  EXPECT(OK(rocmkit_version_parse("14.1", &it)) && it.newer_than_known);
  EXPECT(OK(rocmkit_version_from_hip_int(140112345, &it)) && it.newer_than_known);
  EXPECT(it.rocm_major == 0);
  EXPECT(rocmkit_version_parse("\xff", &it) == ROCMKIT_INVALID_ARGUMENT && it.major == 14);
  EXPECT(rocmkit_version_from_hip_int(-60443484, &it) == ROCMKIT_INVALID_ARGUMENT);
  EXPECT(rocmkit_version_from_hip_int(0, &it) == ROCMKIT_INVALID_ARGUMENT);
}

/* The answers are those of XLA's RocmComputeCapability. */
static void capabilities(void) {
  static const char *const targets[] = {"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"};
  static const char *const rows[][2] = {
      {"wave64", "111000"},         {"mfma", "111000"},       {"bf16", "111111"},
      {"fp8-fnuz", "010000"},       {"fp8-ocp", "001011"},    {"fp4", "001001"},
      {"atomic-pk-f16", "111011"},  {"bf16-trans", "000001"}, {"tdm", "000001"},
      {"atomic-pk-bf16", "011011"},
  };
  for (size_t row = 0; row < sizeof rows / sizeof *rows; ++row) {
    for (size_t at = 0; at < sizeof targets / sizeof *targets; ++at) {
      bool has = false;
      EXPECT_OF(rows[row][0], OK(rocmkit_target_has(targets[at], rows[row][0], &has)) &&
                                  has == (rows[row][1][at] == '1'));
    }
  }
}

static void targets(void) {
  rocmkit_target it = {"", 0, 0, 0, ROCMKIT_SETTING_ANY, ROCMKIT_SETTING_ANY, false};
  uint32_t lanes = 0;
  bool yes = false;
  EXPECT(OK(rocmkit_target_parse("GFX90A:sramecc+:xnack-", &it)) && it.known);
  EXPECT(strcmp(it.processor, "gfx90a") == 0 && it.major == 9 && it.stepping == 10);
  EXPECT(it.sramecc == ROCMKIT_SETTING_ON && it.xnack == ROCMKIT_SETTING_OFF);
  EXPECT(OK(rocmkit_target_parse("gfx1400", &it)) && !it.known && it.major == 14);
  EXPECT(rocmkit_target_parse("sm_90", &it) == ROCMKIT_INVALID_ARGUMENT && error_says("sm_90"));
  EXPECT(OK(rocmkit_target_wave_size("gfx1100", &lanes)) && lanes == 32);
  EXPECT(rocmkit_target_wave_size("gfx1400", &lanes) == ROCMKIT_NOT_REPORTED && lanes == 32);
  EXPECT(rocmkit_target_has("gfx1400", "wmma", &yes) == ROCMKIT_NOT_REPORTED);
  EXPECT(rocmkit_target_has("gfx942", "mfmaa", &yes) == ROCMKIT_INVALID_ARGUMENT);

  EXPECT(OK(rocmkit_library_covers("hipBLASLt", "gfx942:xnack-", "6.2", &yes)) && yes);
  EXPECT(OK(rocmkit_library_covers("hipblaslt", "gfx1030", "6.4.43484", &yes)) && !yes);
  EXPECT(OK(rocmkit_library_covers("ck-gemm", "gfx1100", "7.2", &yes)) && !yes);
  EXPECT(rocmkit_library_covers("rocblas", "gfx942", "14.1", &yes) == ROCMKIT_NOT_REPORTED);
  EXPECT(rocmkit_library_covers("mfma", "gfx942", "7.2", &yes) == ROCMKIT_INVALID_ARGUMENT);

  EXPECT(OK(rocmkit_list_covers("gfx90a,gfx11-generic", "gfx1151", &yes)) && yes);
  EXPECT(OK(rocmkit_list_covers("gfx90a:xnack+", "gfx90a:sramecc+:xnack-", &yes)) && !yes);
  EXPECT(OK(rocmkit_list_covers("gfx1250", "gfx1250-strict", &yes)) && !yes);
  EXPECT(rocmkit_list_covers("gfx924", "gfx942", &yes) == ROCMKIT_INVALID_ARGUMENT);
}

static void links(void) {
  rocmkit_smi *smi = NULL;
  const rocmkit_device *first = NULL, *near = NULL, *far = NULL;
  rocmkit_identity identity = {"", "", "", 0};
  rocmkit_link link = {ROCMKIT_LINK_SAME_GPU, 0};
  rocmkit_pcie pcie = {0, 0, 0};
  uint64_t number = 0;
  size_t count = 0;
  EXPECT(OK(open_machine("hives", &smi)) && OK(rocmkit_smi_device_count(smi, &count)) && count == 8);
  EXPECT(OK(rocmkit_smi_device(smi, 0, &first)) && OK(rocmkit_smi_find(smi, "03:00.0", &near)));
  EXPECT(OK(rocmkit_smi_find(smi, "0000:E3:00.0", &far)));
  EXPECT(rocmkit_smi_device(smi, 8, &far) == ROCMKIT_NOT_FOUND);
  EXPECT(rocmkit_smi_find(smi, "0001:e3:00.0", &far) == ROCMKIT_NOT_FOUND);
  EXPECT(rocmkit_smi_find(smi, "e3", &far) == ROCMKIT_INVALID_ARGUMENT);
  EXPECT(OK(rocmkit_device_identity(near, &identity)) && identity.hip_index == 2);
  EXPECT(strcmp(identity.address, "0000:03:00.0") == 0);
  EXPECT(strcmp(identity.target_id, "gfx90a:sramecc+:xnack-") == 0);
  /* XLA's figure for 16 GT/s on 16 lanes. */
  EXPECT(OK(rocmkit_device_pcie(first, &pcie)) && pcie.bytes_per_second == 31507692307U);
  EXPECT(pcie.megatransfers_per_second == 16000 && pcie.lanes == 16);
  EXPECT(OK(rocmkit_device_hive(far, &number)) && number == 0xaefd000000000002U);
  EXPECT(OK(rocmkit_device_link(first, near, &link)) && link.kind == ROCMKIT_LINK_XGMI);
  EXPECT(OK(rocmkit_device_link(first, far, &link)) && link.kind == ROCMKIT_LINK_PCIE);
  EXPECT(link.hops == 3 && rocmkit_device_link(far, far, &link) == ROCMKIT_NOT_REPORTED);
  EXPECT(rocmkit_device_peak_memory_bandwidth(first, &number) == ROCMKIT_NOT_REPORTED);
  EXPECT(rocmkit_device_caches(first, NULL, 0, &count) == ROCMKIT_NOT_REPORTED);
  EXPECT(OK(rocmkit_smi_close(smi)));
}

static void peaks(void) {
  rocmkit_smi *smi = NULL;
  const rocmkit_device *first = NULL, *second = NULL;
  rocmkit_link link = {ROCMKIT_LINK_PCIE, 0};
  rocmkit_cache one[1], caches[2] = {{0, 0, 0, 0}, {0, 0, 0, 0}};
  uint64_t number = 0;
  size_t count = 0;
  EXPECT(OK(open_machine("partitions", &smi)) && OK(rocmkit_smi_device(smi, 0, &first)));
  EXPECT(OK(rocmkit_smi_find(smi, "0000:05:00.1", &second)));
  EXPECT(OK(rocmkit_device_link(first, second, &link)) && link.kind == ROCMKIT_LINK_SAME_GPU);
  EXPECT(OK(rocmkit_device_peak_memory_bandwidth(second, &number)) && number == 5325000000000U);
  EXPECT(OK(rocmkit_device_max_clock(first, ROCMKIT_CLOCK_ENGINE, &number)) && number == 2100);
  EXPECT(OK(rocmkit_device_max_clock(first, ROCMKIT_CLOCK_FABRIC, &number)) && number == 1800);
  EXPECT(OK(rocmkit_device_max_clock(first, ROCMKIT_CLOCK_MEMORY, &number)) && number == 1300);
  EXPECT(rocmkit_device_max_clock(first, 3, &number) == ROCMKIT_INVALID_ARGUMENT);
  EXPECT(rocmkit_device_caches(first, NULL, 0, &count) == ROCMKIT_TOO_SMALL && count == 2);
  EXPECT(rocmkit_device_caches(first, one, 1, &count) == ROCMKIT_TOO_SMALL);
  EXPECT(rocmkit_device_caches(first, NULL, 2, &count) == ROCMKIT_INVALID_ARGUMENT);
  EXPECT(OK(rocmkit_device_caches(first, caches, 2, &count)) && count == 2);
  EXPECT(caches[0].level == 1 && caches[0].bytes == 32768 && caches[0].instances == 2);
  EXPECT(caches[1].level == 2 && caches[1].bytes == 4194304 && caches[1].compute_units == 2);
  /* A garbled file is a failure, which differs from a value that is not reported. */
  EXPECT(rocmkit_device_caches(second, caches, 2, &count) == ROCMKIT_FAILED && error_says("garbled"));
  EXPECT(OK(rocmkit_smi_close(smi)));
}

static void other_machines(void) {
  rocmkit_smi *smi = NULL;
  const rocmkit_device *apu = NULL;
  rocmkit_pcie pcie;
  uint64_t hive;
  size_t count = 1;
  EXPECT(open_machine("nowhere", &smi) == ROCMKIT_FAILED && error_says("nowhere") && !smi);
  EXPECT(open_machine("garbled", &smi) == ROCMKIT_FAILED && error_says("properties") && !smi);
  EXPECT(OK(open_machine("empty", &smi)) && OK(rocmkit_smi_device_count(smi, &count)) && !count);
  EXPECT(OK(rocmkit_smi_close(smi)));
  EXPECT(OK(open_machine("desktop", &smi)) && OK(rocmkit_smi_device(smi, 0, &apu)));
  EXPECT(rocmkit_device_pcie(apu, &pcie) == ROCMKIT_NOT_REPORTED);
  EXPECT(rocmkit_device_hive(apu, &hive) == ROCMKIT_NOT_REPORTED);
  EXPECT(OK(rocmkit_smi_close(smi)));
  EXPECT(OK(rocmkit_smi_open(NULL, &smi)) && OK(rocmkit_smi_close(smi)));
}

static void null_pointers(void) {
  rocmkit_version version;
  rocmkit_link link;
  const rocmkit_device *device;
  uint64_t number;
  size_t count;
  bool yes;
  const rocmkit_status statuses[] = {
      rocmkit_last_error(NULL),
      rocmkit_version_parse(NULL, &version),
      rocmkit_version_parse("7.2", NULL),
      rocmkit_version_from_hip_int(60443484, NULL),
      rocmkit_target_parse("gfx942", NULL),
      rocmkit_target_wave_size(NULL, NULL),
      rocmkit_target_has("gfx942", NULL, &yes),
      rocmkit_library_covers("rocblas", "gfx942", NULL, &yes),
      rocmkit_list_covers(NULL, "gfx942", &yes),
      rocmkit_smi_open(NULL, NULL),
      rocmkit_smi_device_count(NULL, &count),
      rocmkit_smi_device(NULL, 0, &device),
      rocmkit_smi_find(NULL, "03:00.0", &device),
      rocmkit_device_identity(NULL, NULL),
      rocmkit_device_pcie(NULL, NULL),
      rocmkit_device_hive(NULL, &number),
      rocmkit_device_link(NULL, NULL, &link),
      rocmkit_device_peak_memory_bandwidth(NULL, &number),
      rocmkit_device_caches(NULL, NULL, 0, &count),
      rocmkit_device_max_clock(NULL, ROCMKIT_CLOCK_ENGINE, &number),
  };
  for (size_t at = 0; at < sizeof statuses / sizeof *statuses; ++at) {
    EXPECT(statuses[at] == ROCMKIT_INVALID_ARGUMENT);
  }
  EXPECT(OK(rocmkit_smi_close(NULL)));
}

int main(int argc, char **argv) {
  if (argc != 2) {
    return 2;
  }
  machines = argv[1];
  versions();
  capabilities();
  targets();
  links();
  peaks();
  other_machines();
  null_pointers();
  return failures != 0;
}
