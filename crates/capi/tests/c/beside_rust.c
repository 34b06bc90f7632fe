/* The static library links and works beside another one that is written in Rust. */
#include <rocmkit.h>

#include "expect.h"

bool other_catches_its_panic(void);

int main(void) {
  uint32_t lanes = 0;
  EXPECT(rocmkit_target_wave_size("gfx942", &lanes) == ROCMKIT_OK && lanes == 64);
  EXPECT(other_catches_its_panic());
  return failures != 0;
}
