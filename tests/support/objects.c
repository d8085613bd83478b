#include "support/objects.h"

#include "query/stream.h"
#include "support/random_trace.h"

#include <glob.h>

static void check_and_close(earl_trace *trace, void (*check)(const earl_trace *trace)) {
  check(trace);
  earl_trace_close(trace);
}

static void check_path(const char *path, void (*check)(const earl_trace *trace)) {
  earl_trace *trace = NULL;
  assert_ok(earl_trace_open(path, NULL, &trace));
  check_and_close(trace, check);
}

earl_trace *open_random_trace(uint64_t seed, uint32_t locations, uint32_t events) {
  EARL_AUTOFREE char *folder = NULL;
  assert_true(asprintf(&folder, "%s/random-XXXXXX", getenv("TMPDIR")) > 0);
  assert_non_null(mkdtemp(folder));
  random_trace written = {.seed = seed, .locations = locations, .events = events};
  assert_ok(random_trace_write(&written, folder));
  random_trace_free(&written);
  earl_trace *trace = NULL;
  assert_ok(earl_trace_open(folder, NULL, &trace));
  return trace;
}

void for_each_trace(void (*check)(const earl_trace *trace)) {
  glob_t found;
  assert_int_equal(glob("tests/fixtures/*/", 0, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) check_path(found.gl_pathv[i], check);
  globfree(&found);
  check_path("examples/stencil", check);
  for (uint64_t seed = 1; seed <= 3; seed++)
    check_and_close(open_random_trace(seed, 4, 700), check);

  const char *named = getenv("EARL_MORE_TRACES");
  char *more = strdup(named ? named : "");
  for (char *rest = more, *path; (path = strsep(&rest, ":")) && *path;) check_path(path, check);
  free(more);
}

cell_list stream_objects(earl_scope scope, const char *name) {
  earl_stream stream;
  assert_ok(earl_stream_find(name, &stream));
  cell_list all = {0};
  for (uint32_t location = 0; location < scope.trace->locations.count; location++) {
    /* Two ranges, so that a stream has to start and stop in the middle of a location. */
    uint32_t count = earl_event_count(&scope.trace->locations.at[location]);
    for (uint32_t half = 0; half < 2; half++) {
      earl_cursor cursor = {.range = {location, count / 2 * half, half ? count : count / 2}};
      for (size_t more = 1; more; all.count += more) {
        assert_ok(earl_vec_reserve(&all, EARL_BATCH));
        more = stream.next(&stream, scope, &cursor, all.at + all.count);
      }
    }
  }
  assert_true(!all.count || stream.may_occur(&stream, scope.trace));
  return all;
}

int64_t cell_of(const earl_trace *trace, const earl_type *type, earl_id id, const char *path) {
  earl_value value = {0};
  assert_ok(earl_get((earl_scope){.trace = trace}, type, id, path, &value));
  return value.cell;
}

void assert_refused(earl_error *error, const char *part) {
  const char *message = error ? earl_error_message(error) : "no error";
  if (!strstr(message, part)) assert_string_equal(message, part);
  earl_error_destroy(error);
}
