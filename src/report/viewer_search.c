/* Steps through the visits of a region, in the order of time or from the longest down. */
#include "query/type.h"
#include "report/viewer.h"

/* A visit's place in the order of the search. Its id settles ties. */
typedef struct {
  int64_t key;
  earl_id visit;
} position;

typedef struct {
  char apart[64]; /* Keeps other workers' writes out of its cache line. */
  position best;  /* Its visit is EARL_NIL until there is one. */
} finding;

typedef struct {
  const earl_trace *trace;
  bool by_length;
  int direction; /* 1 for the next visit after `start`, and -1 for the last before it. */
  position start;
  EARL_VEC(bool) wanted;     /* By call path. */
  EARL_VEC(finding) workers; /* By worker. */
} search;

static void search_free(search *s) {
  earl_vec_free(&s->wanted);
  earl_vec_free(&s->workers);
}

static position position_of(const search *s, earl_id visit) {
  const earl_location *l = earl_location_of(s->trace, visit);
  int64_t start = earl_ticks(l, earl_id_index(visit));
  if (!s->by_length) return (position){start, visit};
  return (position){start - earl_ticks(l, earl_end_of(l, earl_id_index(visit))), visit};
}

/* Whether the search meets `a` before `b`. */
static bool precedes(const search *s, position a, position b) {
  int order = a.key != b.key ? EARL_ORDER(b.key, a.key) : EARL_ORDER(b.visit, a.visit);
  return order == s->direction;
}

static void offer(const search *s, position found, position *best) {
  if (found.visit != EARL_NIL && (best->visit == EARL_NIL || precedes(s, found, *best)))
    *best = found;
}

/* A search in time stops at the first visit, or where it passes the best of another location. */
static earl_error *search_location(void *context, size_t location, earl_worker *worker) {
  const search *s = context;
  const earl_location *l = &s->trace->locations.at[location];
  position *best = &s->workers.at[worker->index].best;
  bool has_any = false;
  EARL_EACH (callpath, l->callpaths) has_any |= *callpath != EARL_NONE && s->wanted.at[*callpath];
  if (!has_any) return NULL;
  uint32_t count = earl_event_count(l), step = s->by_length ? 1 : (uint32_t)s->direction;
  uint32_t event = s->by_length       ? 0
                   : s->direction > 0 ? earl_clock_search(&l->clock, s->start.key)
                                      : earl_clock_search(&l->clock, s->start.key + 1) - 1;
  for (uint32_t done = 0; event < count; event += step, done++) {
    EARL_POLL_AT(worker, done, count);
    if (!earl_kind_is_enter(l->kind.at[event])) continue;
    bool is_wanted = s->wanted.at[earl_callpath_of(l, event)];
    if (s->by_length && !is_wanted) continue;
    position found = position_of(s, earl_id_make((uint32_t)location, event));
    if (is_wanted && precedes(s, s->start, found)) offer(s, found, best);
    if (!s->by_length && best->visit != EARL_NIL && !precedes(s, found, *best)) break;
  }
  return NULL;
}

static uint64_t weigh(void *context, size_t location) {
  return ((const search *)context)->trace->locations.at[location].kind.count;
}

/* Takes the regions of exactly this name; or, if there are none, those whose name holds it. */
static earl_error *choose_callpaths(search *s, const char *text, bool *has_any) {
  EARL_TRY(earl_vec_fill(&s->wanted, s->trace->callpaths.count, 0));
  for (int is_whole = true; is_whole >= 0 && !*has_any; is_whole--) {
    for (uint32_t i = 0; i < s->wanted.count; i++) {
      const char *name = earl_callpath_name(s->trace, i);
      *has_any |= s->wanted.at[i] = is_whole ? !strcmp(name, text) : !!strcasestr(name, text);
    }
  }
  return NULL;
}

/* It starts at the visit "beyond". Without one, it starts at the longest, or at the time "from". */
static earl_error *find_start(search *s, const earl_lane_index *lanes,
                              const earl_question *question) {
  if (question->argument(question->data, "beyond")) {
    const earl_type *type;
    earl_id visit;
    EARL_TRY(earl_question_object(question, "beyond", lanes->result, &type, &visit));
    if (type != &earl_type_visit)
      return earl_error_create(EARL_ERR_ARGUMENT, "'beyond' takes a visit");
    s->start = position_of(s, visit);
    return NULL;
  }
  int64_t from, to;
  EARL_TRY(earl_question_window(question, s->trace, &from, &to));
  if (s->by_length) s->direction = 1;
  s->start = s->direction > 0 ? (position){s->by_length ? INT64_MIN : from, -1}
                              : (position){to, INT64_MAX};
  return NULL;
}

/* The text "region", or the name of the call path "like": not every name survives an address. */
static earl_error *read_name(const earl_trace *trace, const earl_question *question,
                             const char **ret) {
  *ret = question->argument(question->data, "region");
  if (*ret && **ret) return NULL;
  if (!question->argument(question->data, "like"))
    return earl_error_create(EARL_ERR_ARGUMENT, "'region' takes a name");
  int64_t callpath;
  EARL_TRY(
      earl_question_integer(question, "like", 0, (int64_t)trace->callpaths.count - 1, &callpath));
  *ret = earl_callpath_name(trace, (uint32_t)callpath);
  return NULL;
}

earl_error *earl_answer_search(const earl_lane_index *lanes, const earl_question *question,
                               earl_json *json) {
  const earl_trace *trace = lanes->trace;
  const char *text;
  EARL_TRY(read_name(trace, question, &text));
  int64_t by_length, is_backward;
  EARL_TRY(earl_question_integer(question, "longest", 0, 1, &by_length));
  EARL_TRY(earl_question_integer(question, "backward", 0, 1, &is_backward));
  EARL_CLEANUP(search_free) search s = {trace, by_length, .direction = is_backward ? -1 : 1};
  bool has_any = false;
  EARL_TRY(find_start(&s, lanes, question));
  EARL_TRY(choose_callpaths(&s, text, &has_any));
  for (unsigned i = 0; i < trace->job.threads; i++)
    EARL_TRY(earl_vec_push(&s.workers, ((finding){.best.visit = EARL_NIL})));
  EARL_TRY(earl_parallel_each(&trace->job, "searching", trace->locations.count, weigh,
                              search_location, &s));
  position best = {.visit = EARL_NIL};
  EARL_EACH (worker, s.workers) offer(&s, worker->best, &best);
  earl_json_bool(json, "known", has_any);
  if (best.visit != EARL_NIL) earl_json_object_name(json, "visit", &earl_type_visit, best.visit);
  return NULL;
}
