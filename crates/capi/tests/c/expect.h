/* An assertion that goes on after a failure, and that NDEBUG does not remove. */
#ifndef EXPECT_H
#define EXPECT_H

#include <stdbool.h>
#include <stdio.h>

static int failures;

static inline void expect(bool holds, const char *what, const char *about, int line) {
  if (!holds && ++failures <= 20) {
    (void)fprintf(stderr, "line %d: %s %s\n", line, what, about);
  }
}

#define EXPECT(condition) expect((condition), #condition, "", __LINE__)
#define EXPECT_OF(about, condition) expect((condition), #condition, (about), __LINE__)

#endif
