/* Fuzzes the decoder of events, and the links and analysis of whatever it lets through. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_spread("archive/traces/*.evt", data, size);
  fuzz_read_archive();
  return 0;
}
