/* Fuzzes the decoder of local definitions, and their effect on a location's events. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_spread("archive/traces/*.def", data, size);
  fuzz_read_archive();
  return 0;
}
