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

static earl_error *find_sync_points(earl_sync *sync, const earl_result *result, earl_causes causes,
                                    earl_ids *order) {
  EARL_CLEANUP(earl_peers_deinit) earl_peers peers = {0};
  EARL_TRY(earl_sync_init(sync, &peers, result, causes));
  EARL_TRY(earl_sync_find_intervals(sync, &peers));
  return earl_sync_order(sync, &peers, order);
}

earl_error *earl_cause_run(earl_result *result, earl_causes causes) {
  if (causes == EARL_CAUSES_NONE) return NULL;
  earl_blame *blame = calloc(1, sizeof *blame);
  if (!blame) return &earl_error_nomem;
  result->causes = (earl_attachment){blame, destroy_blame};
  EARL_CLEANUP(earl_vec_free) earl_ids order = {.space = result->trace->job.space};
  EARL_TRY(find_sync_points(&blame->sync, result, causes, &order));
  EARL_TRY(earl_find_critical_path(blame, result));
  EARL_TRY(earl_find_critical_imbalance(blame, result, causes));
  EARL_TRY(earl_find_delay_costs(blame, result, &order));
  return earl_find_origins(blame, result);
}

bool earl_result_has_causes(const earl_result *result) { return earl_blame_of(result); }

earl_error *earl_blame_require(const earl_result *result) {
  if (earl_blame_of(result)) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "the result was analysed without root causes");
}
