/* The page's findings, each with its longest instance, and its root causes. */
#include "report/audit.h"
#include "report/page.h"

#include <math.h>

enum { MOST_LOSSES = 10, MOST_ORIGINS = 5, CLOSE_UP_EVENTS = 12000, CLOSE_UP_BINS = 5000 };

/* The longest of some waits. */
typedef struct {
  earl_id wait;
  int64_t ticks; /* 0 if there is none. */
} longest;

/* A loss that the page lists. */
typedef struct {
  const earl_loss *loss;
  longest here, anywhere; /* In its call path, and in any. */
} card;

typedef struct {
  const earl_result *result;
  card cards[MOST_LOSSES];
  size_t count;
} deck;

/* By pattern, a bit for each card whose metric includes it. */
static uint32_t cards_of(const deck *d, const earl_metric *pattern) {
  uint32_t cards = 0;
  for (const earl_metric *metric = pattern; metric && !pattern->hidden; metric = metric->parent)
    for (size_t i = 0; i < d->count; i++)
      cards |= (uint32_t)(d->cards[i].loss->metric == metric) << i;
  return cards;
}

static void consider(const earl_result *result, card *c, earl_id id) {
  const earl_wait *wait = earl_wait_at(result, id);
  longest found = {id, wait->to - wait->from};
  if (found.ticks <= c->here.ticks || !earl_wait_is_within(result, earl_id_location(id), wait))
    return;
  if (found.ticks > c->anywhere.ticks) c->anywhere = found;
  if (earl_callpath_of(earl_location_of(result->trace, id), wait->event) == c->loss->callpath)
    c->here = found;
}

static earl_error *find_longest(void *context, size_t task, earl_worker *worker) {
  (void)task;
  deck *d = context;
  const earl_result *result = d->result;
  EARL_AUTOVEC(uint32_t) cards = {0};
  EARL_EACH (pattern, result->patterns) EARL_TRY(earl_vec_push(&cards, cards_of(d, *pattern)));
  size_t seen = 0;
  for (uint32_t location = 0; cards.count && location < result->waits.count; location++) {
    const earl_waits *waits = &result->waits.at[location];
    for (uint32_t row = 0; row < waits->count; row++) {
      if (++seen % 1024 == 0)
        EARL_TRY(earl_worker_poll(worker, location / (double)result->waits.count));
      for (uint32_t bits = cards.at[waits->at[row].pattern]; bits; bits &= bits - 1)
        consider(result, &d->cards[__builtin_ctz(bits)], earl_id_make(location, row));
    }
  }
  return NULL;
}

/* The chain's locations and the waiter's neighbours, with some time before and after. */
static earl_error *write_close_up(earl_page *page, earl_id wait, earl_chain *chain) {
  enum { NEIGHBOURS = 3 };
  const earl_trace *trace = page->trace;
  int64_t own = earl_id_location(wait), margin = chain->to - chain->from;
  for (int64_t i = earl_max(0, own - NEIGHBOURS);
       i <= own + NEIGHBOURS && (size_t)i < trace->locations.count; i++)
    if (trace->locations.at[i].nodes.count) EARL_TRY(earl_chain_add_location(chain, (uint32_t)i));
  earl_scene scene = {chain->from - earl_min(2 * margin, chain->from - trace->facts.first_ticks),
                      chain->to + earl_min(margin, trace->facts.last_ticks - chain->to),
                      chain->locations.at, .count = chain->locations.count};
  return earl_page_scene(page, scene, CLOSE_UP_EVENTS, CLOSE_UP_BINS, &(bool){false});
}

static earl_error *write_instance(earl_page *page, earl_id wait, bool is_elsewhere) {
  EARL_CLEANUP(earl_chain_deinit) earl_chain chain = {0};
  earl_json_record(&page->json, "instance");
  earl_json_bool(&page->json, "elsewhere", is_elsewhere);
  EARL_TRY(earl_json_chain(&page->json, page->result, wait, &chain));
  if (!page->is_exact) EARL_TRY(write_close_up(page, wait, &chain));
  earl_json_end(&page->json);
  return NULL;
}

static earl_error *write_card(earl_page *page, const card *c) {
  const earl_loss *loss = c->loss;
  const earl_metric *metric = loss->metric;
  earl_json *json = &page->json;
  earl_json_record(json, NULL);
  earl_json_text(json, "title", loss->title);
  earl_json_text(json, "text", loss->text);
  earl_json_text(json, "metric", metric ? metric->name : NULL);
  earl_json_index(json, "node", earl_page_node(page, loss->callpath));
  earl_json_number(json, "seconds", loss->seconds);
  earl_json_number(json, "there",
                   metric && !strcmp(metric->unit, "seconds") ? loss->at_callpath : NAN);
  earl_json_text(json, "who", loss->who.text);
  if (c->here.ticks) EARL_TRY(write_instance(page, c->here.wait, false));
  else if (c->anywhere.ticks)
    EARL_TRY(write_instance(page, c->anywhere.wait, loss->callpath != EARL_EVERY));
  earl_json_end(json);
  return NULL;
}

static void write_origins(earl_page *page) {
  earl_json *json = &page->json;
  earl_json_list(json, "origins");
  const earl_origin *origin;
  for (size_t i = 0;
       i < MOST_ORIGINS && (origin = earl_result_origin(page->result, EARL_PHASE_MAIN, i)); i++) {
    earl_json_record(json, NULL);
    earl_json_origin(json, EARL_PHASE_MAIN, origin);
    earl_json_text(json, "who", earl_culprits_label(page->trace, origin).text);
    earl_json_text(json, "note",
                   earl_transfer_label(page->result, earl_origin_callpath(origin)).text);
    earl_json_end(json);
  }
  earl_json_end(json);
}

earl_error *earl_page_findings(earl_page *page) {
  EARL_CLEANUP(earl_vec_free) earl_losses losses = {0};
  EARL_TRY(earl_list_losses(page->result, &losses, NULL));
  deck d = {.result = page->result};
  EARL_EACH (loss, losses) {
    if (d.count < MOST_LOSSES) d.cards[d.count++].loss = loss;
  }
  EARL_TRY(earl_parallel_for(&page->trace->job, "writing", 1, find_longest, &d));
  earl_json_list(&page->json, "losses");
  for (size_t i = 0; i < d.count; i++) EARL_TRY(write_card(page, &d.cards[i]));
  earl_json_end(&page->json);
  write_origins(page);
  return NULL;
}
