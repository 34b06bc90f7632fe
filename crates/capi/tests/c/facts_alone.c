/* rocmkit_facts.h is C99, and needs no library. */
#include <rocmkit_facts.h>

#include "expect.h"

int main(void) {
  bool yes = false;
  EXPECT(rocmkit_facts_target_has("gfx942:xnack-", "mfma", &yes) == ROCMKIT_FACTS_OK && yes);
  EXPECT(rocmkit_facts_library_covers("hipblaslt", "gfx1030", 7, 2, &yes) == ROCMKIT_FACTS_OK && !yes);
  return failures != 0;
}
