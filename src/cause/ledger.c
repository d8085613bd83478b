#include "cause/ledger.h"

void earl_ledger_deinit(earl_ledger *ledger) {
  earl_vec_free(&ledger->slots);
  earl_vec_free(&ledger->keys);
  earl_vec_free(&ledger->sums);
}

static earl_error *grow(earl_ledger *ledger) {
  const size_t slots = earl_max(256, 4 * (int64_t)ledger->slots.count);
  if (slots > UINT32_MAX)
    return earl_error_create(EARL_ERR_LIMIT, "delay costs have more than 2^29 values");
  earl_vec_free(&ledger->slots);
  EARL_TRY(earl_vec_fill(&ledger->slots, slots, 0xFF));
  for (uint32_t row = 0; row < ledger->keys.count; row++)
    *earl_ledger_probe(ledger, ledger->keys.at[row]) = row;
  return NULL;
}

earl_error *earl_ledger_add_row(earl_ledger *ledger, earl_id key, double **ret) {
  if (2 * ledger->keys.count >= ledger->slots.count) EARL_TRY(grow(ledger));
  EARL_TRY(earl_vec_reserve(&ledger->sums, ledger->width));
  EARL_TRY(earl_vec_push(&ledger->keys, key));
  *earl_ledger_probe(ledger, key) = (uint32_t)ledger->keys.count - 1;
  *ret = ledger->sums.at + ledger->sums.count;
  for (size_t i = 0; i < ledger->width; i++) ledger->sums.at[ledger->sums.count++] = 0;
  return NULL;
}

earl_error *earl_ledger_post(const earl_ledger *ledger, size_t column, earl_result *result,
                             earl_metric *metric) {
  EARL_AUTOVEC(earl_charge) charges = {.space = ledger->sums.space};
  for (size_t row = 0; row < ledger->keys.count; row++) {
    earl_id key = ledger->keys.at[row];
    earl_charge charge = {ledger->sums.at[row * ledger->width + column], earl_id_location(key),
                          earl_id_index(key)};
    if (charge.value > 0) EARL_TRY(earl_vec_push(&charges, charge));
    if (row % EARL_POLL_STRIDE == 0) earl_space_trim(charges.space);
  }
  return earl_metric_charge(result, metric, charges.at, charges.count);
}

earl_error *earl_cause_add_metric(earl_result *result, earl_metric model, earl_metric **ret) {
  const earl_metric *taken = earl_result_find_pattern(result, model.name);
  if (!taken) return earl_result_add_metric(result, &model, ret);
  return earl_error_create(EARL_ERR_PATTERN, "%s%sroot causes need the name '%s', which is taken",
                           taken->source ? taken->source : "", taken->source ? ": " : "",
                           model.name);
}
