/* The page's findings, each with its worst instance and the chain of causes behind that, and its
 * root causes. */
#include "report/losses.h"
#include "report/page.h"

enum { MOST_LOSSES = 10, MOST_ORIGINS = 5, MOST_HOPS = 8, CLOSE_UP_BUDGET = 12000 };

static int64_t length_of(const earl_result *result, earl_id wait) {
  return wait == EARL_NIL ? 0 : earl_wait_at(result, wait)->to - earl_wait_at(result, wait)->from;
}

typedef struct {
  const earl_result *result;
  earl_ids longest; /* By pattern: the longest wait of it and of its descendants, or EARL_NIL. */
} search;

static void search_free(search *s) { earl_vec_free(&s->longest); }

static earl_error *find_longest(void *context, size_t task, earl_worker *worker) {
  (void)task;
  search *s = context;
  const earl_result *result = s->result;
  for (size_t i = 0; i < result->patterns.count; i++)
    EARL_TRY(earl_vec_push(&s->longest, EARL_NIL));
  for (uint32_t location = 0; location < result->waits.count; location++) {
    const earl_waits *waits = &result->waits.at[location];
    for (uint32_t row = 0; row < waits->count; row++) {
      const earl_wait *wait = &waits->at[row];
      if (row % EARL_POLL_STRIDE == 0)
        EARL_TRY(earl_worker_poll(worker, location / (double)result->waits.count));
      if (earl_wait_metric(result, wait)->hidden || !earl_wait_is_within(result, location, wait))
        continue;
      for (const earl_metric *metric = earl_wait_metric(result, wait);
           metric && wait->to - wait->from > length_of(result, s->longest.at[metric->pattern]);
           metric = metric->parent)
        s->longest.at[metric->pattern] = earl_id_make(location, row);
    }
  }
  return NULL;
}

/* What a close-up must show. */
typedef struct {
  int64_t from, to;
  EARL_VEC(uint32_t) locations; /* Ascending. */
} stage;

static void stage_free(stage *s) { earl_vec_free(&s->locations); }

static earl_error *put_on_stage(stage *s, uint32_t location) {
  size_t place = earl_rows_before(&s->locations, location);
  if (place < s->locations.count && s->locations.at[place] == location) return NULL;
  EARL_TRY(earl_vec_push(&s->locations, location));
  uint32_t *at = s->locations.at + place;
  memmove(at + 1, at, (s->locations.count - 1 - place) * sizeof *at);
  *at = location;
  return NULL;
}

static uint32_t node_at(const earl_page *page, earl_id event) {
  return earl_page_node(
      page, earl_callpath_of(earl_location_of(page->trace, event), earl_id_index(event)));
}

static void write_cause(earl_page *page, earl_id cause, const earl_hop *hop) {
  const earl_trace *trace = page->trace;
  earl_json *json = &page->json;
  earl_json_record(json, "cause");
  earl_json_number(json, "location", earl_id_location(cause));
  earl_json_text(json, "label", earl_location_label(trace, earl_id_location(cause)).text);
  earl_json_index(json, "node", node_at(page, cause));
  earl_id delayed = hop ? earl_hop_id(hop, EARL_HOP_DELAYED_CALLPATH) : EARL_NIL;
  earl_json_index(json, "delayed",
                  delayed == EARL_NIL ? EARL_NONE : earl_page_node(page, (uint32_t)delayed));
  earl_json_number(json, "work", hop ? earl_hop_seconds(hop, EARL_HOP_CAUSE_WORK) : 0);
  earl_json_number(json, "waiter_work", hop ? earl_hop_seconds(hop, EARL_HOP_WAITER_WORK) : 0);
  earl_json_number(json, "waited", hop ? earl_hop_seconds(hop, EARL_HOP_CAUSE_WAITED) : 0);
  earl_json_end(json);
}

/* `hop` is NULL in a result without root causes. */
static earl_error *write_hop(earl_page *page, earl_id id, const earl_hop *hop, stage *s) {
  const earl_wait *wait = earl_wait_at(page->result, id);
  uint32_t location = earl_id_location(id);
  earl_json *json = &page->json;
  earl_json_record(json, NULL);
  earl_json_text(json, "title", earl_wait_metric(page->result, wait)->title);
  earl_json_number(json, "location", location);
  earl_json_text(json, "label", earl_location_label(page->trace, location).text);
  earl_json_index(json, "node", node_at(page, earl_id_make(location, wait->event)));
  earl_json_number(json, "from", earl_time_at(page->trace, wait->from));
  earl_json_number(json, "to", earl_time_at(page->trace, wait->to));
  if (wait->cause != EARL_NIL) write_cause(page, wait->cause, hop);
  earl_json_end(json);
  s->from = earl_min(s->from, wait->from);
  s->to = earl_max(s->to, wait->to);
  if (wait->cause != EARL_NIL) EARL_TRY(put_on_stage(s, earl_id_location(wait->cause)));
  return put_on_stage(s, location);
}

static void explanation_destroyp(earl_explanation **e) { earl_explanation_destroy(*e); }

/* A long chain keeps its first hops and its last, which is the origin. */
static earl_error *write_chain(earl_page *page, earl_id wait, stage *s) {
  EARL_CLEANUP(explanation_destroyp) earl_explanation *chain = NULL;
  if (earl_result_has_causes(page->result))
    EARL_TRY(earl_result_explain(page->result, wait, &chain));
  size_t count = 0;
  while (chain && earl_explanation_hop(chain, count)) count++;
  earl_json_number(&page->json, "skipped", count > MOST_HOPS ? (double)count - MOST_HOPS : 0);
  earl_json_list(&page->json, "hops");
  if (!chain) EARL_TRY(write_hop(page, wait, NULL, s));
  for (size_t i = 0; i < count; i++) {
    const earl_hop *hop = earl_explanation_hop(chain, i);
    if (i + 1 < MOST_HOPS || i + 1 == count)
      EARL_TRY(write_hop(page, earl_hop_id(hop, EARL_HOP_WAIT), hop, s));
  }
  earl_json_end(&page->json);
  return NULL;
}

static earl_error *write_instance(earl_page *page, earl_id wait) {
  enum { NEIGHBOURS = 3 };
  const earl_trace *trace = page->trace;
  EARL_CLEANUP(stage_free) stage s = {.from = INT64_MAX, .to = INT64_MIN};
  earl_json_record(&page->json, "instance");
  EARL_TRY(write_chain(page, wait, &s));
  if (!page->is_exact) {
    int64_t own = earl_id_location(wait), margin = s.to - s.from;
    for (int64_t i = earl_max(0, own - NEIGHBOURS);
         i <= own + NEIGHBOURS && (size_t)i < trace->locations.count; i++)
      EARL_TRY(put_on_stage(&s, (uint32_t)i));
    earl_scene scene = {s.from - earl_min(2 * margin, s.from - trace->facts.first_ticks),
                        s.to + earl_min(margin, trace->facts.last_ticks - s.to), s.locations.at,
                        s.locations.count, earl_page_budget(page, CLOSE_UP_BUDGET)};
    EARL_TRY(earl_page_scene(page, "scene", &scene, &(bool){false}));
  }
  earl_json_end(&page->json);
  return NULL;
}

static earl_error *write_loss(earl_page *page, const earl_loss *loss, earl_id wait) {
  const earl_metric *metric = loss->metric;
  earl_json *json = &page->json;
  earl_json_record(json, NULL);
  earl_json_text(json, "title", loss->title);
  earl_json_text(json, "text", loss->text);
  earl_json_text(json, "metric", metric ? metric->name : NULL);
  earl_json_index(json, "node", earl_page_node(page, loss->callpath));
  earl_json_number(json, "seconds", loss->seconds);
  earl_json_bool(json, "fringe", loss->is_fringe);
  earl_json_text(json, "who", loss->who.text);
  if (wait != EARL_NIL) EARL_TRY(write_instance(page, wait));
  earl_json_end(json);
  return NULL;
}

static void write_origins(earl_page *page) {
  earl_json *json = &page->json;
  earl_json_list(json, "origins");
  for (earl_phase phase = EARL_PHASE_MAIN; phase <= EARL_PHASE_SHUTDOWN; phase++) {
    const earl_origin *origin;
    size_t most = phase == EARL_PHASE_MAIN ? MOST_ORIGINS : 1;
    for (size_t i = 0; i < most && (origin = earl_result_origin(page->result, phase, i)); i++) {
      earl_json_record(json, NULL);
      earl_json_origin(json, phase, origin);
      earl_json_index(json, "node", earl_page_node(page, earl_origin_callpath(origin)));
      earl_json_text(json, "who", earl_culprits_label(page->trace, origin).text);
      earl_json_end(json);
    }
  }
  earl_json_end(json);
}

earl_error *earl_page_findings(earl_page *page) {
  EARL_CLEANUP(earl_vec_free) earl_losses losses = {0};
  EARL_CLEANUP(search_free) search s = {.result = page->result};
  EARL_TRY(earl_list_losses(page->result, &losses));
  EARL_TRY(earl_parallel_for(&page->trace->job, "writing", 1, find_longest, &s));
  size_t listed[2] = {0};
  earl_json_list(&page->json, "losses");
  EARL_EACH (loss, losses) {
    if (listed[loss->is_fringe]++ >= MOST_LOSSES) continue;
    EARL_TRY(write_loss(page, loss, loss->metric ? s.longest.at[loss->metric->pattern] : EARL_NIL));
  }
  earl_json_end(&page->json);
  write_origins(page);
  return NULL;
}
