/* Which kinds of record an analysis looks at. */
#include "analysis/declaration.h"
#include "query/stream.h"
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

static void mark_pattern(const earl_pattern *pattern, bool used[EARL_KIND_COUNT]) {
  const char *on = pattern->texts[EARL_PATTERN_ON];
  earl_stream stream;
  if (!on) return;
  earl_error *error = earl_stream_find(on, &stream); // It fails for the name of another pattern.
  for (size_t kind = 0; !error && kind < EARL_KIND_COUNT; kind++) used[kind] |= stream.kinds[kind];
  earl_error_destroy(error);
  EARL_EACH (field, pattern->fields)
    used[EARL_KIND_METRIC] |= strchr(*field, '[') && !strstr(*field, "attribute[");
}

void earl_kinds_used(const earl_analysis *analysis, bool used[EARL_KIND_COUNT]) {
  for (size_t i = 0; i < EARL_COUNT(structural); i++) used[structural[i]] = true;
  EARL_EACH (pattern, analysis->patterns) mark_pattern(*pattern, used);
  for (size_t i = 0; i < EARL_COUNT(linked); i++) {
    size_t count = linked[i].last - linked[i].first + 1;
    if (memchr(used + linked[i].first, true, count)) memset(used + linked[i].first, true, count);
  }
}
