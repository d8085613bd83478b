/* Fails each of earl's own allocations in turn. The linker sends them here, and each forks a child
 * in which it fails. That child must end in an error that says so, or succeed, and leak nothing.
 * To be quick it tries one in every EARL_STRIDE; `make test-allocations` tries them all. */
#include "support/check.h"

#include <earl/compare.h>
#include <earl/index.h>
#include <earl/lua.h>
#include <earl/replay.h>
#include <earl/report.h>
#include <errno.h>
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_BLOCKS = 1 << 16 };

static enum { IDLE, PARENT, CHILD } role;
static unsigned stride = 9, seen, tried, failures;
static void *blocks[MOST_BLOCKS];
static size_t block_count;

static bool should_fail(const void *caller) {
  if (role != PARENT || seen++ % stride) return false;
  tried++;
  pid_t child = fork();
  if (!child) { /* cmocka would catch a crash, and go on with the next test. */
    signal(SIGSEGV, SIG_DFL);
    role = CHILD;
    errno = ENOMEM;
    return true;
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status && failures++ < 10) {
    extern const char
        __executable_start; // NOLINT(bugprone-reserved-identifier): the linker's name.
    fprintf(stderr, "# allocation %u, at %#tx: status %#x\n", seen,
            (const char *)caller - &__executable_start - 1, (unsigned)status);
  }
  return false;
}

static void *remember(void *block) {
  if (block && role != IDLE) blocks[block_count++] = block;
  if (block_count == MOST_BLOCKS) abort();
  return block;
}

static void forget(const void *block) {
  for (size_t i = block ? block_count : 0; i--;) {
    if (blocks[i] != block) continue;
    blocks[i] = blocks[--block_count];
    return;
  }
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names.
#define FAILS should_fail(__builtin_return_address(0))
#define WRAP(type, name, parameters, ...)                                                          \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters { return FAILS ? NULL : remember(__real_##name(__VA_ARGS__)); }

WRAP(void *, malloc, (size_t size), size)
WRAP(void *, calloc, (size_t count, size_t size), count, size)
WRAP(char *, strdup, (const char *text), text)
WRAP(char *, strndup, (const char *text, size_t size), text, size)

void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size) {
  if (FAILS) return NULL;
  forget(block);
  return remember(__real_realloc(block, size));
}

void __real_free(void *block);
/* A child has another thread id, so it can never release a recursive lock that it was born with. */
int __real_pthread_mutex_lock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  if (role != CHILD) return __real_pthread_mutex_lock(mutex);
  (void)pthread_mutex_trylock(mutex);
  return 0;
}

void __wrap_free(void *block) {
  forget(block);
  __real_free(block);
}

int __wrap_asprintf(char **ret, const char *format, ...) {
  if (FAILS) return -1;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(ret, format, arguments);
  va_end(arguments);
  remember(*ret);
  return length;
}

FILE *__real_open_memstream(char **text, size_t *size);
FILE *__wrap_open_memstream(char **text, size_t *size) {
  return FAILS ? NULL : __real_open_memstream(text, size);
}

/* A child that gives up must not remove the file that its parent is still writing. */
int __real_unlink(const char *path);
int __wrap_unlink(const char *path) { return role == CHILD ? 0 : __real_unlink(path); }
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

static char *sound, *damaged, *pytorch, *saved_index;
static FILE *nowhere;

static void fail_each_allocation(earl_error *(*work)(void), unsigned at_least) {
  seen = tried = failures = 0;
  block_count = 0;
  role = PARENT;
  earl_error *error = work();
  if (role == CHILD) {
    bool is_honest = !error || strstr(earl_error_message(error), "memory");
    if (!is_honest) fprintf(stderr, "# %s\n", earl_error_message(error));
    earl_error_destroy(error);
    if (block_count) fprintf(stderr, "# %zu blocks leak\n", block_count);
    _exit(!is_honest || block_count);
  }
  role = IDLE;
  fprintf(stderr, "# %u allocations were failed\n", tried);
  assert_ok(error);
  assert_int_equal(block_count, 0);
  assert_int_equal(failures, 0);
  assert_true(tried >= at_least / stride);
}

static earl_error *open_trace(const char *path, earl_reader reader, bool salvage,
                              earl_trace **ret) {
  earl_options *options = NULL;
  EARL_TRY(earl_options_create(&options));
  earl_options_set_threads(options, 1); /* A child has only the thread that forked it. */
  earl_options_set_reader(options, reader);
  earl_options_set_salvage(options, salvage);
  earl_error *error = earl_trace_open(path, options, ret);
  earl_options_destroy(options);
  return error;
}

static earl_error *open_and_close(const char *path, earl_reader reader, bool salvage) {
  earl_trace *trace = NULL;
  EARL_TRY(open_trace(path, reader, salvage, &trace));
  earl_trace_close(trace);
  return NULL;
}

static earl_error *open_in_each_way(void) {
  EARL_TRY(open_and_close("tests/fixtures/pthreads", EARL_READER_EARL, false));
  EARL_TRY(open_and_close(damaged, EARL_READER_EARL, true));
  return open_and_close(sound, EARL_READER_LIBOTF2, false);
}

static earl_error *reopen_index(void) {
  return open_and_close(saved_index, EARL_READER_EARL, false);
}

static earl_error *compare(const earl_result *result) {
  earl_summary *summary = NULL;
  earl_scaling *scaling = NULL;
  EARL_TRY(earl_summary_create(result, &summary));
  earl_error *error =
      earl_scaling_create((const earl_summary *[]){summary, summary}, 2, false, &scaling);
  if (!error) error = earl_scaling_write(scaling, EARL_FORMAT_HTML, 0, nowhere);
  earl_scaling_destroy(scaling);
  earl_summary_destroy(summary);
  return error;
}

static earl_error *report(earl_analysis *analysis, const earl_result *result) {
  const earl_trace *trace = earl_result_trace(result);
  EARL_TRY(earl_trace_write_info(trace, analysis, EARL_FORMAT_TEXT, 0, nowhere));
  for (earl_format format = EARL_FORMAT_TEXT; format <= EARL_FORMAT_CUBEX; format++)
    EARL_TRY(earl_result_write(result, format, 0, nowhere));
  EARL_TRY(compare(result));
  return earl_trace_export(trace, result, EARL_FORMAT_CHROME, 0, 1, NULL, 0, nowhere);
}

static earl_error *analyze_and_report(void) {
  earl_trace *trace = NULL;
  earl_analysis *analysis = NULL;
  earl_result *result = NULL;
  earl_error *error = open_trace(sound, EARL_READER_EARL, false, &trace);
  if (!error) error = earl_analysis_create(&analysis);
  if (!error) error = earl_lua_add_patterns(analysis, NULL, NULL, NULL);
  if (!error) error = earl_analysis_run(analysis, trace, &result);
  if (!error) error = report(analysis, result);
  earl_result_destroy(result);
  earl_analysis_destroy(analysis);
  earl_trace_close(trace);
  return error;
}

static earl_error *run_script(const char *script) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "earl", luaopen_earl, false);
  luaL_loadstring(L, script);
  lua_pushstring(L, sound);
  earl_error *error = NULL;
  if (lua_pcall(L, 1, 0, 0)) error = earl_error_create(EARL_ERR_SCRIPT, "%s", lua_tostring(L, -1));
  lua_close(L);
  return error;
}

static earl_error *query(void) {
  return run_script(
      "local t <close> = require('earl').open(..., { threads = 1 })\n"
      "local visits = t:visits{ region = { 'a', 'e' }, from = 1, to = 500, within = '.' }\n"
      "local e, groups = t[#t // 2], visits:by('region', { 'time', bins = 3 })\n"
      "return e:inherited_stack(), t:queue(e), t:under_way(e), e['region.name'], visits[1],\n"
      "  groups:sum('exclusive'):csv(), groups:stats('duration'), visits:histogram('duration'),\n"
      "  visits:top(3):where{ process = 0 }:profile{ tree = true }, t:profile(),\n"
      "  t:events():profile(), t:messages():where(tostring):json{ 'send', 'send.callpath' }");
}

static earl_error *query_without_loops(void) {
  return run_script(
      "local earl = require 'earl' local t <close> = earl.open(..., { threads = 1 })\n"
      "local v = t:visits():neighbours():with{ gap = 'time - previous.time' }\n"
      "local g = v:with{ size = 'if(gap > 5, \"big\", \"small\")' }:by('size', 'process')\n"
      "local rows = g:agg{ q = 'quantile(gap, 0.9) / count()', n = 'distinct(region)' }\n"
      "local c = earl.compound { name = 'c', root = 'enter', parts = {\n"
      "  { name = 'a', link = 'root.visit', where = { region = 'e' } },\n"
      "  { name = 'b', after = 'a', same = 'kind', without_any = { kind = 'send' }, times = 2 } } "
      "}\n"
      "return g:top(2), rows:join(rows):pivot('size'), rows:by('size'):sum('n'), #t:compounds(c),\n"
      "  v:overlap(t:messages()), #t:events{ within = v:head(2) }, v:attach('x', "
      "tostring):table()");
}

static void queries_without_loops_survive(void **state) {
  (void)state;
  fail_each_allocation(query_without_loops, 500);
}

static void queries_survive(void **state) {
  (void)state;
  fail_each_allocation(query, 500);
}

static void opening_survives(void **state) {
  (void)state;
  fail_each_allocation(open_in_each_way, 500);
}

static earl_error *use_pytorch(void) {
  earl_trace *trace = NULL, *fixed = NULL;
  EARL_TRY(open_trace(pytorch, EARL_READER_EARL, true, &trace));
  earl_value kernels;
  earl_error *error = earl_get((earl_scope){.trace = trace}, earl_type_find("device"),
                               (earl_id)3 << 32, "kernels", &kernels);
  if (!error) error = earl_trace_fix_clocks(trace, &fixed);
  earl_trace_close(fixed);
  earl_trace_close(trace);
  return error;
}

static void reading_json_survives(void **state) {
  (void)state;
  fail_each_allocation(use_pytorch, 300);
}

static earl_error *save_index(void) {
  earl_trace *trace = NULL;
  EARL_TRY(open_trace(sound, EARL_READER_EARL, false, &trace));
  earl_error *error = earl_trace_save_index(trace, saved_index);
  earl_trace_close(trace);
  return error;
}

static void the_index_survives(void **state) {
  (void)state;
  saved_index = temporary_path();
  fail_each_allocation(save_index, 100);
  assert_ok(save_index()); /* The children have flushed their buffers into that one. */
  fail_each_allocation(reopen_index, 9);
}

static void analysis_and_reports_survive(void **state) {
  (void)state;
  fail_each_allocation(analyze_and_report, 1000);
}

/* The archives are those of the Lua tests. */
static bool write_archives(void) {
  static const char script[] = "package.loaded.harness = {}\n"
                               "local run = dofile('tests/support/archives.lua').every_paradigm()\n"
                               "local sound, damaged, pytorch = ...\n"
                               "dofile('tests/support/pytorch.lua').everything():write(pytorch)\n"
                               "io.open(pytorch .. '/cut.json', 'w'):write('[{'):close()\n"
                               "run:write(sound)\n"
                               "run:write(damaged)\n"
                               "assert(os.remove(damaged .. '/traces/1.evt'))";
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "earl", luaopen_earl, false);
  luaL_loadstring(L, script);
  lua_pushstring(L, sound = temporary_path());
  lua_pushstring(L, damaged = temporary_path());
  lua_pushstring(L, pytorch = temporary_path());
  bool failed = lua_pcall(L, 3, 0, 0);
  if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return !failed;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(queries_survive),    cmocka_unit_test(queries_without_loops_survive),
      cmocka_unit_test(opening_survives),   cmocka_unit_test(reading_json_survives),
      cmocka_unit_test(the_index_survives), cmocka_unit_test(analysis_and_reports_survive)};
  const char *wanted = getenv("EARL_STRIDE");
  if (wanted) stride = (unsigned)strtoul(wanted, NULL, 10);
  nowhere = fopen("/dev/null", "w");
  return !write_archives() || cmocka_run_group_tests(tests, NULL, NULL);
}
