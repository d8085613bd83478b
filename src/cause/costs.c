/* The kinds of delay cost, and their tree of metrics. */
#include "cause/costs.h"

#include <stdio.h>

static const earl_wait_kind idle_kind = {
    {.kind = "ompidle", .family = "omp", .group = "delay_omp"}, "Idle Threads", EARL_NONE};

static earl_error *add_kind(earl_costs *costs, earl_wait_kind kind, bool occurs, uint32_t *slot) {
  size_t i = 0;
  while (i < costs->kinds.count && strcmp(costs->kinds.at[i].rule.kind, kind.rule.kind) != 0) i++;
  if (i == costs->kinds.count) EARL_TRY(earl_vec_push(&costs->kinds, kind));
  earl_wait_kind *known = &costs->kinds.at[i];
  if (occurs && known->slot == EARL_NONE) known->slot = costs->slot_count++;
  *slot = known->slot;
  return NULL;
}

earl_error *earl_costs_init(earl_costs *costs, const earl_sync *sync) {
  EARL_TRY(earl_vec_fill(&costs->slots, sync->rules.count, 0xFF));
  for (size_t i = 0; i < sync->rules.count; i++) {
    const earl_metric *pattern = sync->result->patterns.at[i];
    if (!sync->rules.at[i].followed || !pattern->cause.kind) continue;
    earl_wait_kind kind = {pattern->cause, pattern->title, EARL_NONE};
    if (pattern->has_waits || pattern->cause.scalasca)
      EARL_TRY(add_kind(costs, kind, pattern->has_waits, &costs->slots.at[i]));
  }
  const uint64_t *counts = sync->trace->facts.kind_counts;
  EARL_TRY(add_kind(costs, idle_kind, counts[EARL_KIND_THREAD_FORK], &costs->idle_slot));
  costs->delays = earl_ledger_empty(sync->trace, costs->slot_count * EARL_TERMS);
  costs->classes = earl_ledger_empty(sync->trace, costs->slot_count * EARL_CLASSES);
  costs->idle = earl_ledger_empty(sync->trace, EARL_IDLE_COLUMNS);
  return NULL;
}

void earl_costs_deinit(earl_costs *costs) {
  earl_vec_free(&costs->kinds);
  earl_vec_free(&costs->slots);
  earl_ledger_deinit(&costs->delays);
  earl_ledger_deinit(&costs->classes);
  earl_ledger_deinit(&costs->idle);
}

typedef struct {
  const earl_costs *costs;
  earl_result *result;
  size_t first; /* The first of the result's patterns that is made here. */
} poster;

/* A metric's texts. Its name and title are each the pieces put together. */
typedef struct {
  const char *name[4], *title[2], *description, *advice;
} wording;

static const char *or_empty(const char *text) { return text ? text : ""; }

/* Finds the metric that was made under this name, or else makes it. */
static earl_error *provide(poster *p, wording words, earl_metric *parent, earl_metric **ret) {
  EARL_AUTOFREE char *name = NULL;
  EARL_AUTOFREE char *title = NULL;
  if (asprintf(&name, "%s%s%s%s", words.name[0], or_empty(words.name[1]), or_empty(words.name[2]),
               or_empty(words.name[3])) < 0)
    return name = NULL, &earl_error_nomem;
  if (asprintf(&title, "%s%s", words.title[0], or_empty(words.title[1])) < 0)
    return title = NULL, &earl_error_nomem;
  *ret = earl_result_find_pattern(p->result, name);
  if (*ret && (*ret)->pattern >= p->first && strcmp((*ret)->description, words.description) == 0)
    return NULL;
  earl_metric model = {.name = name,
                       .title = title,
                       .description = words.description,
                       .advice = words.advice,
                       .parent = parent};
  return earl_cause_add_metric(p->result, model, ret);
}

static const char *familiar_title(const char *name) {
  static const char *const titles[][2] = {{"mpi", "MPI"},
                                          {"omp", "OpenMP"},
                                          {"delay_omp", "OpenMP"},
                                          {"delay_p2p", "Point-to-point"},
                                          {"delay_collective", "Collectives"}};
  for (size_t i = 0; i < EARL_COUNT(titles); i++) {
    if (strcmp(name, titles[i][0]) == 0) return titles[i][1];
  }
  return strncmp(name, "delay_", 6) == 0 ? name + 6 : name;
}

static earl_error *provide_group(poster *p, const earl_cause_rule *rule, earl_metric **ret) {
  const char *const sum = "The delay costs of several kinds of waiting together.";
  const wording all = {{"delay"},
                       {"Delay Costs"},
                       "All waiting, charged to the work that made it happen.",
                       "Shorten or even out this work: others wait for it."};
  EARL_TRY(provide(p, all, NULL, ret));
  if (rule->family) {
    wording family = {{"delay_", rule->family}, {"Delay: ", familiar_title(rule->family)}, sum, 0};
    EARL_TRY(provide(p, family, *ret, ret));
  }
  if (!rule->group) return NULL;
  return provide(p, (wording){{rule->group}, {"Delay: ", familiar_title(rule->group)}, sum, NULL},
                 *ret, ret);
}

static earl_error *post_column(poster *p, const earl_ledger *ledger, const earl_wait_kind *kind,
                               size_t column, earl_metric *metric) {
  if (kind->slot == EARL_NONE) return NULL;
  size_t columns = ledger->width / p->costs->slot_count;
  return earl_ledger_post(ledger, kind->slot * columns + column, p->result, metric);
}

static earl_error *post_delays(poster *p, const earl_wait_kind *kind, earl_kind_metrics *ret) {
  const char *name = kind->rule.kind;
  const wording both = {{"delay_", name, "_aggregate"},
                        {"Delay: ", kind->title},
                        "Waiting of one kind, charged to the work that made it happen.",
                        NULL};
  const wording terms[EARL_TERMS] = {
      {{"delay_", name}, {"Short-term: ", kind->title}, "The waiting for this very work.", NULL},
      {{"delay_", name, "_longterm"},
       {"Long-term: ", kind->title},
       "The waiting for those whom this work had made wait.",
       NULL}};
  earl_metric *group, *aggregate, *term[EARL_TERMS];
  EARL_TRY(provide_group(p, &kind->rule, &group));
  EARL_TRY(provide(p, both, group, &aggregate));
  for (size_t i = 0; i < EARL_TERMS; i++) {
    EARL_TRY(provide(p, terms[i], aggregate, &term[i]));
    EARL_TRY(post_column(p, &p->costs->delays, kind, i, term[i]));
  }
  *ret = (earl_kind_metrics){aggregate, term[EARL_SHORT_TERM]};
  return NULL;
}

static earl_error *post_class(poster *p, const earl_wait_kind *kind, size_t column) {
  static const wording pairs[] = {{{"waitstates_direct_vs_indirect"},
                                   {"Direct and Indirect Waits"},
                                   "Waits, split by what held their cause up.",
                                   NULL},
                                  {{"waitstates_propagating_vs_terminal"},
                                   {"Propagating and Terminal Waits"},
                                   "Waits, split by whether they held others up.",
                                   NULL}};
  static const char *const classes[EARL_CLASSES][3] = {
      {"_wait_direct", "Direct", "Waiting for a partner that had more work."},
      {"_wait_indirect", "Indirect", "Waiting for a partner that had itself waited."},
      {"_wait_propagating", "Propagating", "Waiting that made others wait in turn."},
      {"_wait_terminal", "Terminal", "Waiting that made nobody else wait."}};
  const char *const *texts = classes[column];
  const char *family = kind->rule.family ? kind->rule.family : "other";
  bool is_by_cause = column < EARL_PROPAGATING;
  wording all = {{family, texts[0]}, {texts[1], " Waits"}, texts[2], NULL};
  wording own = {{family, texts[0], "_", is_by_cause ? kind->rule.kind : kind->rule.suffix},
                 {kind->title},
                 texts[2],
                 NULL};
  earl_metric *metric;
  EARL_TRY(provide(p, pairs[!is_by_cause], NULL, &metric));
  EARL_TRY(provide(p, all, metric, &metric));
  EARL_TRY(provide(p, own, metric, &metric));
  if (metric->rows.count)
    return earl_error_create(EARL_ERR_PATTERN, "two kinds of wait have the suffix '%s'",
                             kind->rule.suffix);
  return post_column(p, &p->costs->classes, kind, column, metric);
}

/* A metric is made after its parent, so going backwards finds every child complete. */
static earl_error *sum_children(poster *p) {
  EARL_AUTOVEC(earl_term) terms = {0};
  earl_metric **made = p->result->patterns.at;
  for (size_t i = p->result->patterns.count; i-- > p->first; terms.count = 0) {
    for (size_t child = i + 1; child < p->result->patterns.count; child++) {
      if (made[child]->parent == made[i])
        EARL_TRY(earl_vec_push(&terms, ((earl_term){made[child], 1})));
    }
    if (terms.count) EARL_TRY(earl_metric_combine(made[i], terms.at, terms.count, NULL));
  }
  return NULL;
}

earl_error *earl_costs_post(const earl_costs *costs, earl_blame *blame, earl_result *result) {
  poster p = {costs, result, result->patterns.count};
  EARL_TRY(earl_vec_resize(&blame->kinds, costs->kinds.count));
  for (size_t i = 0; i < costs->kinds.count; i++)
    EARL_TRY(post_delays(&p, &costs->kinds.at[i], &blame->kinds.at[i]));
  blame->delay = result->patterns.at[p.first];
  EARL_EACH (kind, costs->kinds) {
    for (size_t column = 0; kind->rule.suffix && column < EARL_CLASSES; column++)
      EARL_TRY(post_class(&p, kind, column));
  }
  return sum_children(&p);
}
