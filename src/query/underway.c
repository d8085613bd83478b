/* The messages and collective operations that are under way at an event. Each location has a binary
 * tree over its rows, whose nodes bound the times of the rows below them. Rows are nearly in time
 * order, so a search visits little more than what it finds. */
#include "link/relations.h"
#include "query/collective.h"
#include "query/lazy.h"
#include "query/message.h"

#include <earl/event.h>

enum { LEAF_ROWS = 16 };

typedef enum { SENDS, COLLECTIVES, SUBJECTS } subject;

typedef struct {
  int64_t from, to;
} bounds;

/* Node 1 is the root, node n has the children 2n and 2n + 1, and the second half are the leaves. */
typedef EARL_VEC(bounds) tree;

/* Something that is under way from `start` on, and no longer at `stop`. */
typedef struct {
  earl_moment start, stop;
  earl_id object;
} span;

static const earl_moment never = {INT64_MAX, 0}, ever = {INT64_MIN, 0};

static span span_of_send(const earl_trace *trace, earl_id row) {
  const earl_location *l = earl_location_of(trace, row);
  earl_id send = earl_send_event(trace, row);
  earl_id stop = earl_receive_event(trace, l->send_peers.at[earl_id_index(row)]);
  if (stop == EARL_NIL) stop = earl_send_cancellation(trace, row);
  return (span){earl_moment_of(trace, send), stop == EARL_NIL ? never : earl_moment_of(trace, stop),
                send};
}

/* Only the leader's row stands for the instance. */
static span span_of_collective(const earl_trace *trace, earl_id row) {
  if (earl_meeting_leader(trace, row) != row) return (span){never, ever, row};
  earl_survey whole = earl_survey_of(trace, row);
  return (span){whole.from, whole.to, row};
}

static span span_of(const earl_trace *trace, subject what, earl_id row) {
  return what == SENDS ? span_of_send(trace, row) : span_of_collective(trace, row);
}

static size_t row_count(const earl_location *l, subject what) {
  return what == SENDS ? l->sends.count : l->meetings.count;
}

static void widen(bounds *b, int64_t from, int64_t to) {
  *b = (bounds){earl_min(b->from, from), earl_max(b->to, to)};
}

/* Trees are numbered by location, then subject. */
static earl_error *grow_tree(const earl_trace *trace, size_t number, void *vec,
                             earl_worker *worker) {
  uint32_t location = (uint32_t)(number / SUBJECTS);
  size_t rows = row_count(&trace->locations.at[location], number % SUBJECTS), leaves = 1;
  while (leaves * LEAF_ROWS < rows) leaves *= 2;
  tree *t = vec;
  EARL_TRY(earl_vec_resize(t, rows ? 2 * leaves : 0));
  EARL_EACH (node, *t) *node = (bounds){INT64_MAX, INT64_MIN};
  for (uint32_t row = 0; row < rows; row++) {
    EARL_POLL_ROW(worker, row, rows);
    span s = span_of(trace, number % SUBJECTS, earl_id_make(location, row));
    widen(&t->at[leaves + row / LEAF_ROWS], s.start.ticks, s.stop.ticks);
  }
  for (size_t node = t->count; node-- > 2;)
    widen(&t->at[node / 2], t->at[node].from, t->at[node].to);
  return NULL;
}

static earl_error *build_forest(const earl_trace *trace, void **ret) {
  EARL_TRY(earl_surveys_prepare((earl_scope){.trace = trace}));
  return earl_lazy_arrays_create(trace, trace->locations.count * SUBJECTS, grow_tree, earl_vec_free,
                                 ret);
}

typedef struct {
  const earl_trace *trace;
  subject what;
  earl_moment now;
  uint32_t receiver;
  EARL_VEC(span) found;
} search;

static void release(search *s) { earl_vec_free(&s->found); }

static bool goes_to(const earl_trace *trace, earl_id send, uint32_t process) {
  uint32_t peer = earl_peer_of(trace, send);
  return peer != EARL_NONE && earl_process_of(trace, peer) == process;
}

static earl_error *search_below(search *s, uint32_t location, const tree *t, size_t node) {
  if (!t->count || s->now.ticks < t->at[node].from || s->now.ticks > t->at[node].to) return NULL;
  if (node < t->count / 2) {
    EARL_TRY(search_below(s, location, t, 2 * node));
    return search_below(s, location, t, 2 * node + 1);
  }
  size_t first = (node - t->count / 2) * LEAF_ROWS;
  size_t rows = row_count(&s->trace->locations.at[location], s->what);
  for (size_t row = first; row < rows && row < first + LEAF_ROWS; row++) {
    span one = span_of(s->trace, s->what, earl_id_make(location, (uint32_t)row));
    if (!earl_moment_before(s->now, one.start) && earl_moment_before(s->now, one.stop) &&
        (s->receiver == EARL_EVERY || goes_to(s->trace, one.object, s->receiver)))
      EARL_TRY(earl_vec_push(&s->found, one));
  }
  return NULL;
}

/* Searches the locations of a process, or of all. */
static earl_error *list_spans(search *s, uint32_t process, size_t capacity, earl_id *ids,
                              size_t *count) {
  const earl_trace *trace = s->trace;
  EARL_TRY(earl_trace_build(trace, EARL_LAZY_QUEUE, build_forest, earl_lazy_arrays_destroy));
  earl_process among = {.count = process == EARL_EVERY ? (uint32_t)trace->locations.count : 0};
  if (process < trace->defs.processes.count) among = trace->defs.processes.at[process];
  for (uint32_t location = among.first; location < among.first + among.count; location++) {
    const tree *t = earl_lazy_array(trace, EARL_LAZY_QUEUE, location * SUBJECTS + s->what);
    EARL_TRY(search_below(s, location, t, 1));
  }
  *count = s->found.count;
  if (*count > capacity) return NULL;
  earl_vec_sort(&s->found, earl_moment_compare);
  EARL_EACH (one, s->found) *ids++ = one->object;
  return NULL;
}

earl_error *earl_event_queue(const earl_trace *trace, earl_id event, uint32_t sender,
                             uint32_t receiver, size_t capacity, earl_id *sends, size_t *count) {
  EARL_CLEANUP(release)
  search s = {trace, SENDS, earl_moment_of(trace, event), .receiver = receiver};
  return list_spans(&s, sender, capacity, sends, count);
}

earl_error *earl_event_under_way(const earl_trace *trace, earl_id event, size_t capacity,
                                 earl_id *collectives, size_t *count) {
  EARL_CLEANUP(release)
  search s = {trace, COLLECTIVES, earl_moment_of(trace, event), .receiver = EARL_EVERY};
  return list_spans(&s, EARL_EVERY, capacity, collectives, count);
}
