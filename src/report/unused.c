/* Which kinds of record an analysis looks at. */
#include "analysis/declaration.h"
#include "query/matcher.h"
#include "report/formats.h"

/* Runs of kinds that are linked to each other: a pattern that is shown one can reach the rest. */
#define RUN(FIRST, LAST)                                                                           \
  { EARL_KIND_##FIRST, EARL_KIND_##LAST }
static const struct {
  earl_kind first, last;
} linked[] = {RUN(MPI_SEND, MPI_REQUEST_CANCELLED),
              RUN(MPI_COLLECTIVE_BEGIN, MPI_COLLECTIVE_END),
              RUN(OMP_FORK, OMP_JOIN),
              RUN(OMP_ACQUIRE_LOCK, OMP_RELEASE_LOCK),
              RUN(OMP_TASK_CREATE, OMP_TASK_COMPLETE),
              RUN(RMA_REQUEST_LOCK, RMA_RELEASE_LOCK),
              RUN(RMA_PUT, RMA_OP_COMPLETE_REMOTE),
              RUN(THREAD_FORK, THREAD_TEAM_END),
              RUN(THREAD_ACQUIRE_LOCK, THREAD_RELEASE_LOCK),
              RUN(THREAD_TASK_CREATE, THREAD_TASK_COMPLETE),
              RUN(THREAD_CREATE, THREAD_END),
              RUN(IO_OPERATION_BEGIN, IO_OPERATION_CANCELLED),
              RUN(IO_ACQUIRE_LOCK, IO_TRY_LOCK),
              RUN(NON_BLOCKING_COLLECTIVE_REQUEST, NON_BLOCKING_COLLECTIVE_COMPLETE)};

/* The profile, which every analysis has, rests on these. */
static const earl_kind structural[] = {EARL_KIND_ENTER,
                                       EARL_KIND_LEAVE,
                                       EARL_KIND_CALLING_CONTEXT_ENTER,
                                       EARL_KIND_CALLING_CONTEXT_LEAVE,
                                       EARL_KIND_PROGRAM_BEGIN,
                                       EARL_KIND_PROGRAM_END,
                                       EARL_KIND_THREAD_FORK,
                                       EARL_KIND_OMP_FORK,
                                       EARL_KIND_THREAD_CREATE};

static bool reads_counter(const char *field) {
  return field && strchr(field, '[') && !strstr(field, "attribute[");
}

static earl_error *mark_pattern(const earl_pattern *pattern, const earl_trace *trace,
                                bool used[EARL_KIND_COUNT]) {
  const char *on = pattern->texts[EARL_PATTERN_ON];
  earl_stream stream;
  if (!on) return NULL;
  earl_error *error = earl_stream_find(on, &stream);
  if (error && earl_error_get_code(error) != EARL_ERR_ARGUMENT) return error;
  if (error) return earl_error_destroy(error), NULL; // It refines another pattern.
  if (pattern->filter && !strcmp(on, "event")) {
    EARL_CLEANUP(earl_matcher_destroyp) earl_matcher *matcher = NULL;
    EARL_CLEANUP(earl_columns_releasep) earl_added_column *columns = NULL;
    EARL_TRY(earl_pattern_columns(pattern, trace, stream.type, &columns));
    EARL_TRY(earl_matcher_compile(pattern->filter, columns, stream.type, (earl_scope){trace, NULL},
                                  &matcher));
    if (!earl_matcher_may_pass(matcher)) return NULL;
    earl_matcher_narrow(matcher, &stream);
  }
  for (size_t kind = 0; kind < EARL_KIND_COUNT; kind++) used[kind] |= stream.kinds[kind];
  used[EARL_KIND_METRIC] |= reads_counter(pattern->texts[EARL_PATTERN_TALLY_VALUE]);
  EARL_EACH (text, pattern->computed) used[EARL_KIND_METRIC] |= reads_counter(*text);
  EARL_EACH (field, pattern->fields) used[EARL_KIND_METRIC] |= reads_counter(*field);
  return NULL;
}

/* Some patterns exist only for a run on a trace, so this starts such a run and gives it up. */
static earl_error *mark_patterns(earl_analysis *analysis, const earl_trace *trace,
                                 bool used[EARL_KIND_COUNT]) {
  size_t lasting = analysis->patterns.count;
  earl_error *error = NULL;
  EARL_EACH (hook, analysis->hooks) {
    if (hook->prepare && !error) error = hook->prepare(hook->data, analysis, trace);
  }
  EARL_EACH (pattern, analysis->patterns) {
    if (!error) error = earl_pattern_blame(*pattern, mark_pattern(*pattern, trace, used));
  }
  earl_analysis_truncate(analysis, lasting);
  EARL_EACH (hook, analysis->hooks) {
    if (hook->conclude) earl_error_destroy(hook->conclude(hook->data, NULL));
  }
  return error;
}

earl_error *earl_kinds_used(earl_analysis *analysis, const earl_trace *trace,
                            bool used[EARL_KIND_COUNT]) {
  for (size_t i = 0; i < EARL_COUNT(structural); i++) used[structural[i]] = true;
  EARL_TRY(mark_patterns(analysis, trace, used));
  for (size_t i = 0; i < EARL_COUNT(linked); i++) {
    size_t count = linked[i].last - linked[i].first + 1;
    if (memchr(used + linked[i].first, true, count)) memset(used + linked[i].first, true, count);
  }
  return NULL;
}
