/* Fuzzes the reader of results that were saved as JSON, and their comparison. */
#include "fuzz/fuzz.h"

#include <earl/compare.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static earl_summary *seed;
  if (!seed) fuzz_require(earl_summary_read("seeds/saved.json", &seed));
  earl_summary *summary = NULL;
  earl_diff *diff = NULL;
  earl_error *refusal = earl_summary_parse((const char *)data, size, &summary);
  if (!refusal) refusal = earl_diff_create(seed, summary, &diff);
  for (earl_format format = EARL_FORMAT_TEXT; diff && format <= EARL_FORMAT_JSON; format++)
    fuzz_require(earl_diff_write(diff, format, 0, fuzz_nowhere()));
  earl_error_destroy(refusal);
  earl_diff_destroy(diff);
  earl_summary_destroy(summary);
  return 0;
}
