/* Puts the search for root causes in order. */
#include "cause/blame.h"

static void destroy_blame(void *data) {
  earl_blame *blame = data;
  earl_sync_deinit(&blame->sync);
  earl_vec_free(&blame->legs.by_time);
  earl_vec_free(&blame->legs.by_location);
  earl_vec_free(&blame->kinds);
  for (size_t phase = 0; phase < EARL_PHASE_COUNT; phase++) earl_vec_free(&blame->origins[phase]);
  free(blame);
}

typedef struct {
  earl_result *result;
  earl_causes causes;
  earl_peers peers;
  earl_ids order;
} search;

static void search_deinit(search *s) {
  earl_peers_deinit(&s->peers);
  earl_vec_free(&s->order);
}

/* Two serial steps side by side. */
static earl_error *walk_backwards(void *context, size_t task, earl_worker *worker) {
  search *s = context;
  earl_blame *blame = earl_blame_of(s->result);
  earl_pace pace = {.worker = worker};
  if (task) return earl_sync_order(&blame->sync, &s->peers, &pace, &s->order);
  return earl_trace_critical_path(blame, &pace);
}

static earl_error *add_critical_metrics(void *context, earl_pace *pace) {
  const search *s = context;
  EARL_TRY(earl_measure_critical_path(earl_blame_of(s->result), s->result));
  return earl_find_critical_imbalance(earl_blame_of(s->result), s->result, s->causes, pace);
}

earl_error *earl_cause_run(earl_result *result, earl_causes causes) {
  if (causes == EARL_CAUSES_NONE) return NULL;
  earl_blame *blame = calloc(1, sizeof *blame);
  if (!blame) return &earl_error_nomem;
  result->causes = (earl_attachment){blame, destroy_blame};
  const earl_job *job = &result->trace->job;
  EARL_CLEANUP(search_deinit) search s = {result, causes, .order.space = job->space};
  EARL_TRY(earl_sync_init(&blame->sync, &s.peers, result, causes));
  EARL_TRY(earl_sync_find_intervals(&blame->sync, &s.peers));
  const bool is_first_rank = earl_cluster_rank(result->cluster) == 0;
  if (is_first_rank)
    EARL_TRY(earl_parallel_for(job, "tracing the critical path", 2, walk_backwards, &s));
  earl_peers_deinit(&s.peers);
  if (is_first_rank)
    EARL_TRY(earl_run_paced(job, "tracing the critical path", add_critical_metrics, &s));
  EARL_TRY(earl_find_delay_costs(blame, result, &s.order));
  return is_first_rank ? earl_find_origins(blame, result) : NULL;
}

bool earl_result_has_causes(const earl_result *result) { return earl_blame_of(result); }

earl_error *earl_blame_require(const earl_result *result) {
  if (earl_blame_of(result)) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "the result was analysed without root causes");
}
