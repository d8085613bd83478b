#include "query/kinds.h"

#include "store/trace.h"

#include <earl/event.h>

/* A family is a few runs of neighbouring kinds. */
typedef struct {
  const char *name;
  struct {
    uint8_t first, last;
  } runs[4];
} family;

// clang-format off
#define RUN(FIRST, LAST) {EARL_KIND_##FIRST, EARL_KIND_##LAST}
#define ONE(KIND) RUN(KIND, KIND)

static const family families[] = {
    {"flow", {RUN(ENTER, LEAVE), RUN(CALLING_CONTEXT_ENTER, CALLING_CONTEXT_LEAVE)}},
    {"send", {RUN(MPI_SEND, MPI_ISEND)}},
    {"recv", {RUN(MPI_RECV, MPI_IRECV)}},
    {"p2p", {RUN(MPI_SEND, MPI_ISEND), RUN(MPI_RECV, MPI_IRECV)}},
    {"request", {RUN(MPI_ISEND, MPI_IRECV_REQUEST), RUN(MPI_IRECV, MPI_REQUEST_CANCELLED),
                 RUN(NON_BLOCKING_COLLECTIVE_REQUEST, NON_BLOCKING_COLLECTIVE_COMPLETE)}},
    {"collective", {RUN(MPI_COLLECTIVE_BEGIN, MPI_COLLECTIVE_END),
                    RUN(RMA_COLLECTIVE_BEGIN, RMA_COLLECTIVE_END),
                    RUN(NON_BLOCKING_COLLECTIVE_REQUEST, NON_BLOCKING_COLLECTIVE_COMPLETE)}},
    {"mpi", {RUN(MPI_SEND, MPI_COLLECTIVE_END),
             RUN(NON_BLOCKING_COLLECTIVE_REQUEST, COMM_DESTROY)}},
    {"rma", {RUN(RMA_WIN_CREATE, RMA_OP_COMPLETE_REMOTE)}},
    {"transfer", {RUN(RMA_PUT, RMA_ATOMIC)}},
    {"io", {RUN(IO_CREATE_HANDLE, IO_TRY_LOCK)}},
    {"thread", {RUN(OMP_FORK, OMP_TASK_COMPLETE), RUN(THREAD_FORK, THREAD_END)}},
    {"fork", {ONE(OMP_FORK), ONE(THREAD_FORK)}},
    {"join", {ONE(OMP_JOIN), ONE(THREAD_JOIN)}},
    {"task", {RUN(OMP_TASK_CREATE, OMP_TASK_COMPLETE),
              RUN(THREAD_TASK_CREATE, THREAD_TASK_COMPLETE)}},
    {"lock", {RUN(OMP_ACQUIRE_LOCK, OMP_RELEASE_LOCK), RUN(RMA_REQUEST_LOCK, RMA_RELEASE_LOCK),
              RUN(THREAD_ACQUIRE_LOCK, THREAD_RELEASE_LOCK), RUN(IO_ACQUIRE_LOCK, IO_TRY_LOCK)}},
    {"acquire", {ONE(OMP_ACQUIRE_LOCK), ONE(RMA_ACQUIRE_LOCK), ONE(THREAD_ACQUIRE_LOCK),
                 ONE(IO_ACQUIRE_LOCK)}},
    {"release", {ONE(OMP_RELEASE_LOCK), ONE(RMA_RELEASE_LOCK), ONE(THREAD_RELEASE_LOCK),
                 ONE(IO_RELEASE_LOCK)}},
    {"parameter", {RUN(PARAMETER_STRING, PARAMETER_UNSIGNED_INT)}},
    {"sample", {ONE(CALLING_CONTEXT_SAMPLE)}},
    {"program", {RUN(PROGRAM_BEGIN, PROGRAM_END)}},
    {"measurement", {RUN(BUFFER_FLUSH, MEASUREMENT_ON_OFF)}},
};
// clang-format on

static void add_family(const family *f, bool kinds[EARL_KIND_COUNT]) {
  for (size_t i = 0; i < EARL_COUNT(f->runs) && f->runs[i].first; i++) {
    for (unsigned kind = f->runs[i].first; kind <= f->runs[i].last; kind++) kinds[kind] = true;
  }
}

bool earl_kinds_named(const char *name, bool kinds[EARL_KIND_COUNT]) {
  memset(kinds, 0, EARL_KIND_COUNT * sizeof *kinds);
  for (const family *f = families; f < families + EARL_COUNT(families); f++) {
    if (*f->name == *name && !strcmp(f->name, name)) return add_family(f, kinds), true;
  }
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++) {
    const char *own = earl_event_schemas[kind].name;
    if (*own == *name && !strcmp(own, name)) return kinds[kind] = true;
  }
  return false;
}

void earl_kinds_suggest(earl_suggestion *suggestion) {
  for (size_t i = 0; i < EARL_COUNT(families); i++)
    earl_suggestion_offer(suggestion, families[i].name);
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++)
    earl_suggestion_offer(suggestion, earl_event_schemas[kind].name);
}

earl_error *earl_kinds_find(const char *name, bool kinds[EARL_KIND_COUNT]) {
  if (earl_kinds_named(name, kinds)) return NULL;
  earl_suggestion suggestion = {.typed = name};
  earl_kinds_suggest(&suggestion);
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "'%s' is no kind or family of events" EARL_SUGGESTION_FORMAT, name,
                           EARL_SUGGESTION(suggestion));
}

bool earl_kinds_occur(const bool kinds[EARL_KIND_COUNT], const earl_trace *trace) {
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++) {
    if (kinds[kind] && trace->facts.kind_counts[kind]) return true;
  }
  return false;
}

earl_error *earl_event_is(const earl_trace *trace, earl_id event, const char *name, bool *ret) {
  bool kinds[EARL_KIND_COUNT];
  EARL_TRY(earl_kinds_find(name, kinds));
  *ret = kinds[earl_location_of(trace, event)->kind.at[earl_id_index(event)]];
  return NULL;
}

const char *earl_family_at(size_t index) {
  return index < EARL_COUNT(families) ? families[index].name : NULL;
}

const char *earl_kind_at(size_t index) {
  return index < EARL_KIND_COUNT ? earl_event_schemas[index].name : NULL;
}
