/* Seeded random filters keep what a plain evaluation of each object keeps. */
#include "query/matcher.h"
#include "query/filter.h"
#include "support/objects.h"
#include "support/random_trace.h"

#include <math.h>
#include <regex.h>

static const char *const numbers[] = {"time",
                                      "bytes",
                                      "tag",
                                      "process",
                                      "pos",
                                      "region.line",
                                      "visit.duration",
                                      "callpath.depth",
                                      "peer_rank",
                                      "attribute[ThreadId]",
                                      "location.thread"};
static const char *const flags[] = {"send",          "region.is_mpi",       "callpath.is_parallel",
                                    "caller.region", "participant.is_root", "message.overtaken"};
static const char *const timestamps[] = {"ticks", "send.enter.ticks", "recv.enter.ticks",
                                         "next.ticks"};

/* A field, the text for the filter, the plain field, and the same as a POSIX expression. */
static const char *const texts[][4] = {
    {"region", "^MPI_", "region.name", "^MPI_"},
    {"caller.region.name", "a.*i", "caller.region.name", "a.*i"},
    {"callpath", "main/.*omp", "callpath.path", "main/.*omp"},
    {"location", "Master", "location.name", "Master"},
    {"program", "sten", "program", "sten"},
    {"kind", "send", "kind", "^mpi_i?send$"},
    {"next.kind", "leave", "next.kind", "^leave$"},
    {"operation", "reduce", "operation", "^reduce$"},
    {"collective.operation", "init", "collective.operation", "^init$"},
    {"region.paradigm", "openmp", "region.paradigm", "^openmp$"}};

typedef struct {
  earl_scope scope;
  cell_list events;
  uint64_t random;
} trial;

typedef EARL_VEC(bool) verdicts;

#define PICK(t, array) (array)[random_below(&(t)->random, EARL_COUNT(array))]

static cell_list read_all(const trial *t, const char *path, earl_cell_type *type) {
  EARL_CLEANUP(earl_field_destroyp) earl_field *field = NULL;
  cell_list cells = {0};
  assert_ok(earl_field_create(&earl_type_event, path, &field));
  assert_ok(earl_field_prepare(field, t->scope));
  assert_ok(earl_vec_resize(&cells, t->events.count));
  earl_field_read(field, t->scope, t->events.at, cells.count, cells.at);
  *type = earl_field_cell_type(field);
  return cells;
}

static bool compare(earl_comparison how, double a, double b) {
  const bool outcomes[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  return !isnan(a) && !isnan(b) && outcomes[how];
}

/* Each of these adds a random condition to the filter, and says which events meet it. */

static void add_number(trial *t, earl_filter *filter, bool *met) {
  const char *path = PICK(t, numbers);
  earl_cell_type type;
  EARL_CLEANUP(earl_vec_free) cell_list cells = read_all(t, path, &type);
  double bound =
      earl_cell_number(t->scope.trace, type, cells.at[random_below(&t->random, cells.count)]);
  const double others[] = {0, 1, 1.5, 8192, -INFINITY, INFINITY};
  if (isnan(bound)) bound = PICK(t, others);
  earl_comparison how = random_below(&t->random, EARL_GE + 1);
  if (isfinite(bound) && bound == floor(bound) && random_below(&t->random, 2))
    assert_ok(earl_filter_add_integer(filter, path, how, (int64_t)bound));
  else assert_ok(earl_filter_add_number(filter, path, how, bound));
  EARL_EACH (cell, cells)
    *met++ = compare(how, earl_cell_number(t->scope.trace, type, *cell), bound);
}

static void add_flag(trial *t, earl_filter *filter, bool *met) {
  const char *path = PICK(t, flags);
  bool wanted = random_below(&t->random, 2);
  earl_cell_type type;
  EARL_CLEANUP(earl_vec_free) cell_list cells = read_all(t, path, &type);
  assert_ok(earl_filter_add_flag(filter, path, wanted));
  EARL_EACH (cell, cells)
    *met++ = (*cell != EARL_NIL && (type != EARL_CELL_BOOLEAN || *cell)) == wanted;
}

static void add_fields(trial *t, earl_filter *filter, bool *met) {
  const char *left = PICK(t, timestamps), *right = PICK(t, timestamps);
  earl_comparison how = random_below(&t->random, EARL_GE + 1);
  earl_cell_type type;
  EARL_CLEANUP(earl_vec_free) cell_list a = read_all(t, left, &type);
  EARL_CLEANUP(earl_vec_free) cell_list b = read_all(t, right, &type);
  assert_ok(earl_filter_add_fields(filter, left, how, right));
  for (size_t i = 0; i < a.count; i++)
    met[i] =
        compare(how, earl_cell_number(NULL, type, a.at[i]), earl_cell_number(NULL, type, b.at[i]));
}

static void add_text(trial *t, earl_filter *filter, bool *met) {
  const char *const *text = PICK(t, texts);
  earl_cell_type type;
  EARL_CLEANUP(earl_vec_free) cell_list cells = read_all(t, text[2], &type);
  assert_ok(earl_filter_add_text(filter, text[0], text[1]));
  regex_t regex;
  assert_int_equal(regcomp(&regex, text[3], REG_EXTENDED | REG_NOSUB), 0);
  EARL_EACH (cell, cells)
    *met++ = *cell != EARL_NIL && !regexec(&regex, earl_cell_string(*cell), 0, NULL, 0);
  regfree(&regex);
}

static void add_group(trial *t, earl_filter *filter, unsigned depth, bool *met) {
  static void (*const adders[])(trial *, earl_filter *, bool *) = {add_number, add_number, add_flag,
                                                                   add_fields, add_text};
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *group = NULL;
  EARL_CLEANUP(earl_vec_free) verdicts one = {0};
  assert_ok(earl_filter_create(&group));
  assert_ok(earl_vec_fill(&one, t->events.count, 0));
  earl_junction how = random_below(&t->random, EARL_NOT_ALL_OF + 1);
  memset(met, how != EARL_ANY_OF, one.count);
  for (uint64_t left = (random_below(&t->random, 8) + 2) / 3; left; left--) {
    if (depth && !random_below(&t->random, 3)) add_group(t, group, depth - 1, one.at);
    else PICK(t, adders)(t, group, one.at);
    for (size_t i = 0; i < one.count; i++)
      met[i] = how == EARL_ANY_OF ? met[i] || one.at[i] : met[i] && one.at[i];
  }
  for (size_t i = 0; how == EARL_NOT_ALL_OF && i < one.count; i++) met[i] = !met[i];
  assert_ok(earl_filter_add_group(filter, how, group));
}

/* Returns the number of events that a random filter keeps. */
static size_t check_filter(trial *t) {
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *filter = NULL;
  EARL_CLEANUP(earl_vec_free) verdicts met = {0};
  assert_ok(earl_filter_create(&filter));
  assert_ok(earl_vec_fill(&met, t->events.count, 0));
  add_group(t, filter, 2, met.at);
  earl_matcher *matcher = NULL;
  assert_ok(earl_matcher_create(filter, &earl_type_event, t->scope, &matcher));
  earl_stream stream;
  assert_ok(earl_stream_find("event", &stream));
  earl_matcher_narrow(matcher, &stream);
  size_t total = 0;
  for (size_t first = 0; first < met.count; first += EARL_BATCH) {
    earl_id ids[EARL_BATCH];
    size_t given = earl_min(EARL_BATCH, (int64_t)(met.count - first)), count = given, kept = 0;
    memcpy(ids, t->events.at + first, given * sizeof *ids);
    assert_ok(earl_matcher_apply(matcher, ids, &count));
    for (size_t i = first; i < first + given; i++) {
      earl_id event = t->events.at[i];
      if (!met.at[i]) continue;
      assert_int_equal(ids[kept++], event);
      assert_true(
          stream.kinds[earl_location_of(t->scope.trace, event)->kind.at[earl_id_index(event)]]);
    }
    assert_int_equal(count, kept);
    total += kept;
  }
  assert_true(!total || earl_matcher_may_pass(matcher));
  earl_matcher_destroy(matcher);
  return total;
}

static void random_filters_agree_with_a_plain_evaluation(void **state) {
  trial t = {{*state, NULL}, stream_objects((earl_scope){*state, NULL}, "event"), 7};
  unsigned telling = 0;
  for (unsigned round = 0; round < 250; round++) {
    size_t kept = check_filter(&t);
    telling += kept && kept < t.events.count;
  }
  assert_true(telling > 100);
  earl_vec_free(&t.events);
}

/* Compiles a filter of one text condition for visits, and says whether anything may pass it. */
static earl_error *try_text(const earl_trace *trace, const char *field, const char *text,
                            bool *ret) {
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *filter = NULL;
  earl_matcher *matcher = NULL;
  EARL_TRY(earl_filter_create(&filter));
  EARL_TRY(earl_filter_add_text(filter, field, text));
  EARL_TRY(earl_matcher_create(filter, &earl_type_visit, (earl_scope){trace, NULL}, &matcher));
  *ret = earl_matcher_may_pass(matcher);
  earl_matcher_destroy(matcher);
  return NULL;
}

static void bad_conditions_are_explained(void **state) {
  static const char *const cases[][3] = {
      {"region", "MPI_(Send", "'MPI_(Send' at offset 9"},
      {"region.role", "barier", "'barier' is no value of 'role'; did you mean 'barrier'?"},
      {"enter.kind", "snd", "did you mean 'send'?"},
      {"regoin", "x", "did you mean 'region'?"},
      {"duration", "x", "'duration' is no text"},
      {"caller", "x", "'caller' is no text"},
      {"callpath.children", "x", "cannot test the list"}};
  for (size_t i = 0; i < EARL_COUNT(cases); i++)
    assert_refused(try_text(*state, cases[i][0], cases[i][1], &(bool){0}), cases[i][2]);

  EARL_CLEANUP(earl_filter_destroyp) earl_filter *filter = NULL;
  assert_ok(earl_filter_create(&filter));
  assert_refused(earl_filter_add_number(filter, "time", EARL_LT, NAN), "NaN");
  assert_ok(earl_filter_add_fields(filter, "time", EARL_LT, "depth"));
  assert_refused(earl_matcher_create(filter, &earl_type_visit, (earl_scope){*state, NULL},
                                     &(earl_matcher *){0}),
                 "'time' and 'depth' hold different types");
}

static void a_filter_on_what_never_occurs_knows_it(void **state) {
  static const char *const cases[][3] = {{"region", "^MPI_Allreduce$", "occurs"},
                                         {"region", "^MPI_Win_fence$", NULL}, /* It is defined. */
                                         {"region", "undefined anywhere", NULL},
                                         {"enter.next.kind", "rma", NULL}};
  for (size_t i = 0; i < EARL_COUNT(cases); i++) {
    bool may_pass = false;
    assert_ok(try_text(*state, cases[i][0], cases[i][1], &may_pass));
    assert_int_equal(may_pass, cases[i][2] != NULL);
  }
}

static int open_stencil(void **state) {
  assert_ok(earl_trace_open("examples/stencil", NULL, (earl_trace **)state));
  return 0;
}

static int close_stencil(void **state) { return earl_trace_close(*state), 0; }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_filters_agree_with_a_plain_evaluation),
                                     cmocka_unit_test(bad_conditions_are_explained),
                                     cmocka_unit_test(a_filter_on_what_never_occurs_knows_it)};
  return cmocka_run_group_tests(tests, open_stencil, close_stencil);
}
