// Chooses the GEMM for a device. A real program takes the name from hipDeviceProp_t.gcnArchName.
#include <cstdio>

#include "targets.h"
#ifdef HAVE_CK_GEMM
#include "ck_targets.h"
#else
static int ck_covers(const char *) { return 0; }
#endif

int main(int argc, char **argv) {
  const char *device = argc > 1 ? argv[1] : "";
  if (!rocmkit_covers(device)) {
    std::printf("built for %s, not for %s\n", ROCMKIT_TARGETS, device);
    return 1;
  }
  std::puts(ck_covers(device) ? "ck_gemm" : "gemm");
}
