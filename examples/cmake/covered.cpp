// The run-time side. A real program takes the name from hipDeviceProp_t.gcnArchName.
#include <cstdio>

#include "targets.h"
#ifdef HAVE_TILE
#include "mfma_targets.h"
#endif

int main(int argc, char **argv) {
  const char *device = argc > 1 ? argv[1] : "";
  if (!rocmkit_covers(device)) {
    std::printf("built for %s, not for %s\n", ROCMKIT_TARGETS, device);
    return 1;
  }
  std::printf("reduce: launch %d threads\n", rocmkit_wave_size(device));
#ifdef HAVE_TILE
  std::printf("tile: %s\n", mfma_covers(device) ? "yes" : "no");
#endif
}
