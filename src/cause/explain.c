/* Follows one wait back to its origin, with the figures that its delay costs come from. */
#include "base/map.h"
#include "cause/blame.h"
#include "cause/contrast.h"
#include "link/relations.h"

#include <math.h>

enum { OBJECTS = EARL_HOP_DELAYED_CALLPATH + 1, FIGURES = EARL_HOP_CHARGED + 1 };

/* A chain ends where it carries less than this share of the first wait, and a call path is named
 * only if it accounts for that share of its hop. */
static const double NEGLIGIBLE = 0.01;

/* A chain that comes back to one location's waits of one kind so often is a convoy, as at a
 * contended lock: it would go on to the start of the run without losing its share. */
enum { MOST_RETURNS = 3 };

struct earl_hop {
  earl_id ids[OBJECTS];
  double seconds[FIGURES];
};

struct earl_explanation {
  EARL_VEC(earl_hop) hops;
};

typedef struct {
  const earl_sync *sync;
  earl_id next;    /* The wait to explain next, or EARL_NIL. */
  double carried;  /* Its part of the first wait, in seconds. */
  earl_map passed; /* The waits of the chain, which bad clocks could lead back to. */
  earl_contrast contrast;
  earl_explanation *made;
} explainer;

static void explainer_deinit(explainer *e) {
  earl_map_free(&e->passed);
  earl_contrast_deinit(&e->contrast);
  earl_explanation_destroy(e->made);
}

static double seconds(const explainer *e, int64_t ticks) {
  return earl_seconds(e->sync->trace, (double)ticks);
}

static void describe_delay(const explainer *e, earl_hop *hop) {
  const earl_contrast *contrast = &e->contrast;
  int64_t sum = 0, most = 0;
  for (uint32_t i = 0; i < contrast->cause.work.count; i++) {
    uint32_t callpath = contrast->cause.work.callpaths[i];
    int64_t ticks = earl_contrast_delay(contrast, callpath);
    sum += ticks;
    if (ticks <= most) continue;
    most = ticks;
    hop->ids[EARL_HOP_DELAYED_CALLPATH] = callpath;
    hop->seconds[EARL_HOP_CAUSE_WORK] = seconds(e, contrast->cause.work.ticks[callpath]);
    hop->seconds[EARL_HOP_WAITER_WORK] = seconds(e, contrast->cause.work.ticks[callpath] - ticks);
  }
  hop->seconds[EARL_HOP_DELAY] = seconds(e, sum);
  if (!contrast->is_of_processes || !most) return;
  const uint32_t location = contrast->locations.at[hop->ids[EARL_HOP_DELAYED_CALLPATH]];
  const earl_location *l = &e->sync->trace->locations.at[location];
  hop->ids[EARL_HOP_CAUSE_SINCE] =
      earl_id_make(location, (uint32_t)earl_min(earl_clock_search(&l->clock, contrast->since),
                                                earl_event_count(l) - 1));
}

static earl_id longest_wait(const explainer *e, uint32_t location, const earl_interval *interval) {
  earl_id longest = EARL_NIL;
  int64_t most = 0;
  for (uint32_t row = interval->first_row; row < interval->end_row; row++) {
    earl_id wait = earl_id_make(location, row);
    int64_t length = earl_sync_length(e->sync, earl_wait_at(e->sync->result, wait));
    if (length <= most || earl_map_get(&e->passed, (uint64_t)wait, 0) != EARL_NONE) continue;
    most = length;
    longest = wait;
  }
  return longest;
}

/* Completes the hop of a wait that is followed, and finds the next. */
static earl_error *follow(explainer *e, earl_hop *hop, earl_pace *pace) {
  const earl_sync *sync = e->sync;
  earl_id id = hop->ids[EARL_HOP_WAIT];
  const earl_wait *wait = earl_wait_at(sync->result, id);
  const earl_sides *sides = earl_sync_sides(sync, id);
  uint32_t cause = earl_id_location(wait->cause);
  double *figures = hop->seconds;
  hop->ids[EARL_HOP_SINCE] = earl_id_make(earl_id_location(id), sides->waiter.since);
  hop->ids[EARL_HOP_CAUSE_SINCE] = earl_id_make(cause, sides->cause.since);
  figures[EARL_HOP_CAUSE_WAITED] = seconds(e, earl_sync_waited(sync, cause, &sides->cause));
  EARL_TRY(earl_contrast_set(&e->contrast, sync, id, pace));
  describe_delay(e, hop);

  double total = figures[EARL_HOP_DELAY] + figures[EARL_HOP_CAUSE_WAITED];
  if (total <= 0) return NULL;
  bool is_capped = !e->made->hops.count && sync->result->patterns.at[wait->pattern]->cause.capped;
  double rate = is_capped ? fmin(1, e->carried / total) : e->carried / total;
  figures[EARL_HOP_CHARGED] = rate * (figures[EARL_HOP_CAUSE_WORK] - figures[EARL_HOP_WAITER_WORK]);
  if (figures[EARL_HOP_CAUSE_WORK] - figures[EARL_HOP_WAITER_WORK] <
      NEGLIGIBLE * figures[EARL_HOP_WAITED]) {
    hop->ids[EARL_HOP_DELAYED_CALLPATH] = EARL_NIL;
    figures[EARL_HOP_CAUSE_WORK] = figures[EARL_HOP_WAITER_WORK] = figures[EARL_HOP_CHARGED] = 0;
  }
  if (figures[EARL_HOP_CAUSE_WAITED] <= figures[EARL_HOP_DELAY]) return NULL;
  e->next = longest_wait(e, cause, &sides->cause);
  if (e->next != EARL_NIL)
    e->carried = rate * seconds(e, earl_sync_length(sync, earl_wait_at(sync->result, e->next)));
  const double whole = (e->made->hops.count ? e->made->hops.at : hop)->seconds[EARL_HOP_WAITED];
  if (e->carried < NEGLIGIBLE * whole) e->next = EARL_NIL;
  return earl_pace_spend(pace, EARL_PACE_JUMP + sides->cause.end_row - sides->cause.first_row);
}

static earl_error *add_hops(void *context, earl_pace *pace) {
  explainer *e = context;
  while (e->next != EARL_NIL) {
    earl_id id = e->next;
    const earl_wait *wait = earl_wait_at(e->sync->result, id);
    earl_hop hop = {
        {id, earl_id_make(earl_id_location(id), wait->event), wait->cause, EARL_NIL, EARL_NIL,
         EARL_NIL},
        {[EARL_HOP_WAITED] = seconds(e, wait->to - wait->from), [EARL_HOP_CARRIED] = e->carried}};
    e->next = EARL_NIL;
    EARL_TRY(earl_map_put(&e->passed, (uint64_t)id, 0, 0));
    if (earl_sync_length(e->sync, wait)) EARL_TRY(follow(e, &hop, pace));
    const uint64_t kind = 1 + (uint64_t)wait->pattern;
    const uint32_t returns =
        earl_map_get(&e->passed, earl_id_location(id), kind) + 1; /* EARL_NONE wraps. */
    EARL_TRY(earl_map_put(&e->passed, earl_id_location(id), kind, returns));
    if (returns == MOST_RETURNS) e->next = EARL_NIL;
    EARL_TRY(earl_vec_push(&e->made->hops, hop));
  }
  return NULL;
}

/* The wait of the thread that has launched the call in which `id` waits, for that call; or `id`. */
static earl_id issuers_wait(const earl_sync *sync, earl_id id) {
  const earl_trace *trace = sync->trace;
  const earl_location *l = earl_location_of(trace, id);
  const uint32_t enter = earl_enter_of(l, earl_wait_at(sync->result, id)->event);
  const earl_id launch =
      earl_related(trace, earl_id_or_nil(earl_id_location(id), enter), EARL_LINK_LAUNCH);
  if (launch == EARL_NIL) return id;
  const uint32_t issuer = earl_id_location(launch);
  const earl_waits *waits = &sync->result->waits.at[issuer];
  for (uint32_t row = earl_rows_before(waits, earl_id_index(launch)); row < waits->count; row++) {
    const earl_id awaited =
        earl_related(trace, earl_id_make(issuer, waits->at[row].event), EARL_LINK_AWAITED);
    if (awaited == earl_id_make(earl_id_location(id), earl_end_of(l, enter)) &&
        earl_sync_length(sync, &waits->at[row]))
      return earl_id_make(issuer, row);
  }
  return id;
}

/* A refinement is explained by the wait that it repeats. */
static earl_id original_of(const earl_sync *sync, earl_id id) {
  const earl_waits *waits = &sync->result->waits.at[earl_id_location(id)];
  const earl_wait *refined = &waits->at[earl_id_index(id)];
  if (!(refined->flags & EARL_WAIT_REFINED))
    return earl_sync_follows(sync, refined) ? id : issuers_wait(sync, id);
  for (uint32_t row = earl_rows_before(waits, refined->event);
       row < waits->count && waits->at[row].event == refined->event; row++) {
    if (waits->at[row].cause == refined->cause && earl_sync_length(sync, &waits->at[row]))
      return earl_id_make(earl_id_location(id), row);
  }
  return id;
}

earl_error *earl_result_explain(const earl_result *result, earl_id wait, earl_explanation **ret) {
  EARL_TRY(earl_blame_require(result));
  if (earl_id_location(wait) >= result->waits.count ||
      earl_id_index(wait) >= result->waits.at[earl_id_location(wait)].count)
    return earl_error_create(EARL_ERR_ARGUMENT, "the result has no such wait");
  EARL_CLEANUP(explainer_deinit) explainer e = {.sync = &earl_blame_of(result)->sync};
  e.next = original_of(e.sync, wait);
  e.carried = seconds(&e, earl_wait_at(result, wait)->to - earl_wait_at(result, wait)->from);
  if (!(e.made = calloc(1, sizeof *e.made))) return &earl_error_nomem;
  EARL_TRY(earl_contrast_init(&e.contrast, result->trace));
  EARL_TRY(earl_run_paced(&result->trace->job, "explaining", add_hops, &e));
  e.made->hops.at[0].ids[EARL_HOP_WAIT] = wait;
  *ret = EARL_TAKE(e.made);
  return NULL;
}

void earl_explanation_destroy(earl_explanation *explanation) {
  if (explanation) earl_vec_free(&explanation->hops);
  free(explanation);
}

const earl_hop *earl_explanation_hop(const earl_explanation *explanation, size_t index) {
  return index < explanation->hops.count ? &explanation->hops.at[index] : NULL;
}

earl_id earl_hop_id(const earl_hop *hop, earl_hop_object object) {
  return (unsigned)object < OBJECTS ? hop->ids[object] : EARL_NIL;
}

double earl_hop_seconds(const earl_hop *hop, earl_hop_figure figure) {
  return (unsigned)figure < FIGURES ? hop->seconds[figure] : NAN;
}
