// Preloaded, it adds SHIFT_BY to the constant of V8's that SHIFT_CONSTANT names. V8 itself never reads those, so the
// engine then has a wrong layout, as it would after a release of V8 that moved a field.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

__attribute__((constructor)) static void shift(void) {
  int* constant = dlsym(RTLD_DEFAULT, getenv("SHIFT_CONSTANT"));
  if (constant == NULL) abort();
  *constant += atoi(getenv("SHIFT_BY"));
}
