#include "analysis/yield.h"

earl_error *earl_yields_add(earl_yields *yields, const earl_trace *trace, size_t count) {
  earl_space *space = trace->job.space;
  const earl_yield empty = {.entries.space = space, .instances.space = space, .runs.space = space};
  for (size_t i = 0; i < count; i++) EARL_TRY(earl_vec_push(yields, empty));
  return NULL;
}

void earl_yields_free(earl_yields *yields) {
  EARL_EACH (yield, *yields) {
    earl_vec_free(&yield->entries);
    earl_vec_free(&yield->instances);
    earl_vec_free(&yield->runs);
  }
  earl_vec_free(yields);
}

static earl_error *grow(earl_adder *adder) {
  EARL_CLEANUP(earl_adder_free) earl_adder old = *adder;
  adder->slots = (__typeof__(adder->slots)){.space = adder->yield->entries.space};
  EARL_TRY(earl_vec_fill(&adder->slots, earl_max(256, 4 * (int64_t)old.slots.count), 0xFF));
  EARL_EACH (slot, old.slots) {
    if (*slot == EARL_NONE) continue;
    const earl_yield_entry *entry = &adder->yield->entries.at[*slot];
    *earl_adder_probe(adder, entry->pattern, entry->charge) = *slot;
  }
  return NULL;
}

earl_error *earl_adder_insert(earl_adder *adder, uint32_t pattern, earl_charge charge) {
  if (adder->yield->entries.count >= INT32_MAX / 4)
    return earl_error_create(EARL_ERR_LIMIT, "a task charges more than 2^29 values");
  if (4 * adder->used >= adder->slots.count) EARL_TRY(grow(adder));
  EARL_TRY(earl_yield_charge(adder->yield, pattern, charge));
  *earl_adder_probe(adder, pattern, charge) = (uint32_t)adder->yield->entries.count - 1;
  adder->used++;
  return NULL;
}

earl_error *earl_adder_add_all(earl_adder *adder, uint32_t pattern, const earl_charge *charges,
                               size_t count) {
  const size_t cached_entries = 1024;
  for (size_t i = 0; adder->used > cached_entries && i < count; i++) {
    const uint32_t entry = adder->slots.at[earl_adder_home(adder, pattern, charges[i])];
    __builtin_prefetch(&adder->yield->entries.at[entry == EARL_NONE ? 0 : entry], 1);
  }
  for (size_t i = 0; i < count; i++) {
    if (charges[i].callpath != EARL_NONE) EARL_TRY(earl_adder_add(adder, pattern, charges[i]));
  }
  return NULL;
}

typedef struct {
  earl_result *result;
  EARL_VEC(size_t) ends; /* By pattern, in `charges`. */
  EARL_VEC(earl_charge) charges;
} reduction;

static void reduction_deinit(reduction *r) {
  earl_vec_free(&r->ends);
  earl_vec_free(&r->charges);
}

static uint64_t count_charges(void *context, size_t pattern) {
  const reduction *r = context;
  return r->ends.at[pattern] - (pattern ? r->ends.at[pattern - 1] : 0);
}

static earl_error *reduce_metric(void *context, size_t pattern, earl_worker *worker) {
  (void)worker;
  const reduction *r = context;
  const size_t count = count_charges(context, pattern);
  return earl_metric_charge(r->result, r->result->patterns.at[pattern],
                            r->charges.at + r->ends.at[pattern] - count, count);
}

earl_error *earl_yields_reduce(earl_yields *yields, earl_result *result) {
  earl_space *space = result->trace->job.space;
  EARL_CLEANUP(reduction_deinit) reduction r = {result, .charges.space = space};
  const size_t patterns = result->patterns.count;
  EARL_TRY(earl_vec_fill(&r.ends, patterns + 1, 0));
  EARL_EACH (yield, *yields) {
    if (yield->entries.count) earl_space_trim(space);
    EARL_EACH (entry, yield->entries) r.ends.at[entry->pattern + 1]++;
  }
  for (size_t i = 1; i <= patterns; i++) r.ends.at[i] += r.ends.at[i - 1];
  EARL_TRY(earl_vec_reserve(&r.charges, r.ends.at[patterns]));
  EARL_EACH (yield, *yields) {
    if (yield->entries.count) earl_space_trim(space);
    EARL_EACH (entry, yield->entries) r.charges.at[r.ends.at[entry->pattern]++] = entry->charge;
    earl_vec_free(&yield->entries);
  }
  return earl_parallel_each(&result->trace->job, "analysing", patterns, count_charges,
                            reduce_metric, &r);
}
