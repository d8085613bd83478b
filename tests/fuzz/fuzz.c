#include "fuzz/fuzz.h"

#include "link/link.h"
#include "otf2/archive.h"

#include <earl/report.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

/* Far below OTF2's least, so that short inputs have several chunks. seeds.lua has it too. */
enum { CHUNK_SIZE = 512 };

void fuzz_require(earl_error *error) {
  if (!error) return;
  fprintf(stderr, "%s\n", earl_error_message(error));
  abort();
}

FILE *fuzz_nowhere(void) {
  static FILE *nowhere;
  if (!nowhere) nowhere = fopen("/dev/null", "w");
  return nowhere;
}

void fuzz_spread(const char *pattern, const uint8_t *data, size_t size) {
  static const char separator[] = "@@@@";
  static glob_t files;
  if (!files.gl_pathc && glob(pattern, 0, NULL, &files)) abort();
  for (size_t i = 0; i < files.gl_pathc; i++) {
    const uint8_t *end = memmem(data, size, separator, strlen(separator));
    size_t length = end ? (size_t)(end - data) : size;
    int file = open(files.gl_pathv[i], O_WRONLY);
    if (write(file, data, length) != (ssize_t)length || ftruncate(file, (off_t)length)) abort();
    close(file);
    length += end ? strlen(separator) : 0;
    data += length;
    size -= length;
  }
}

/* Reading the global definitions anew for each input would take most of the time. */
static earl_trace *copy_definitions(const char *anchor) {
  static earl_trace *original;
  const earl_job job = {.threads = 1};
  if (!original) {
    EARL_CLEANUP(earl_source_closep) earl_source *source = NULL;
    fuzz_require(earl_trace_create(&job, &original));
    fuzz_require(
        earl_otf2_reader.open(anchor, (earl_read_options){0}, original, &(uint64_t){0}, &source));
  }
  earl_trace *copy = NULL;
  const earl_definitions *defs = &original->defs;
  fuzz_require(earl_trace_create(&job, &copy));
  copy->facts = original->facts;
  fuzz_require(earl_vec_resize(&copy->defs.text, defs->text.count));
  memcpy(copy->defs.text.at, defs->text.at, defs->text.count);
  for (earl_def_kind kind = 0; kind < EARL_DEF_COUNT; kind++) {
    size_t fixed = earl_def_schemas[kind].field_count;
    EARL_EACH (def, defs->tables[kind]) {
      const uint64_t *values = defs->values.at + def->first;
      fuzz_require(
          earl_def_add(&copy->defs, kind, def->id, values, values + fixed, def->count - fixed));
    }
  }
  fuzz_require(earl_trace_add_locations(copy));
  return copy;
}

static earl_error *read_and_use(bool salvage) {
  char anchor[] = "archive/traces.otf2";
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = copy_definitions(anchor);
  earl_archive archive = {
      {&earl_otf2_reader, trace}, anchor, CHUNK_SIZE, CHUNK_SIZE, .is_plain = true,
      .salvage = salvage};
  EARL_TRY(earl_archive_read(&archive.source));
  fuzz_require(earl_link_within(trace));
  fuzz_require(earl_link_between(trace));
  fuzz_require(earl_trace_summarize(trace));
  /* Most inputs need salvage, and using them all would leave little time for the decoder. */
  if (!salvage || trace->facts.event_count % 8 == 0) fuzz_use(trace);
  return NULL;
}

void fuzz_read_archive(void) {
  earl_error *refusal = read_and_use(false);
  if (refusal) fuzz_require(read_and_use(true));
  earl_error_destroy(refusal);
}

static void read_members(const earl_trace *trace) {
  enum { BATCH = 256 };
  earl_id ids[BATCH];
  int64_t cells[BATCH];
  size_t count = 0;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    for (uint32_t i = 0; i < earl_event_count(&trace->locations.at[location]) && count < BATCH; i++)
      ids[count++] = earl_id_make(location, i);
  }
  const earl_scope scope = {trace, NULL};
  const earl_type *type = earl_type_find("event");
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++) {
    earl_error *needs_result = earl_field_prepare(member, scope);
    if (!needs_result && !earl_field_is_list(member))
      earl_field_read(member, scope, ids, count, cells);
    earl_error_destroy(needs_result);
  }
}

void fuzz_use(const earl_trace *trace) {
  earl_analysis *analysis = NULL;
  earl_result *result = NULL;
  fuzz_require(earl_trace_write_info(trace, NULL, EARL_FORMAT_TEXT, 0, fuzz_nowhere()));
  read_members(trace);
  fuzz_require(earl_analysis_create(&analysis));
  fuzz_require(earl_analysis_run(analysis, trace, &result));
  earl_result_destroy(result);
  earl_analysis_destroy(analysis);
}
