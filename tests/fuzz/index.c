/* Fuzzes the reader of a saved index. Its checksum stops nearly every input, so each is also read
 * without that, as a sealed one would be. Its columns must then lie inside the file. */
#include "fuzz/fuzz.h"

#include "store/segment.h"

#include <fcntl.h>
#include <unistd.h>

#define STORE "index/earl-index.store"

static earl_error *check_columns(earl_segment *segment, void *context) {
  enum { ARRAYS = 400 };
  const earl_mapping *file = ((const earl_trace *)context)->mappings.at;
  for (int i = 0; i < ARRAYS; i++) {
    earl_vec column = {0};
    EARL_TRY(earl_segment_pass_raw(segment, &column, 1));
    size_t offset = (uintptr_t)column.at - (uintptr_t)file->start;
    if (column.count && (offset > file->size || column.count > file->size - offset)) abort();
  }
  return NULL;
}

static void read_unchecked(void) {
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  fuzz_require(earl_trace_create(&(earl_job){.threads = 1}, &trace));
  int file = open(STORE, O_RDONLY);
  earl_error_destroy(earl_segment_read(file, false, trace, check_columns, trace));
  close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_spread(STORE, data, size);
  read_unchecked();
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  earl_error *refusal = earl_trace_open("index", NULL, &trace);
  if (!refusal) fuzz_use(trace);
  earl_error_destroy(refusal);
  return 0;
}
