/* Fuzzes the reader of Trace Event JSON, and the links and analysis of whatever it lets through. */
#include "fuzz/fuzz.h"

#include <earl/replay.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static earl_options *options;
  if (!options) {
    fuzz_require(earl_options_create(&options));
    earl_options_set_threads(options, 1);
    earl_options_set_salvage(options, true);
  }
  fuzz_spread("ranks/*.json", data, size);
  earl_trace *trace = NULL, *fixed = NULL;
  earl_error_destroy(earl_trace_open("ranks", options, &trace));
  if (!trace) return 0;
  fuzz_use(trace);
  earl_error_destroy(earl_trace_fix_clocks(trace, &fixed));
  earl_trace_close(fixed);
  earl_trace_close(trace);
  return 0;
}
