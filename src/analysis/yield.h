/* What a task finds. It writes only its own output, whichever location it charges; later phases
 * group the outputs by location and by metric, in task order. */
#pragma once

#include "analysis/plan.h"
#include "base/keys.h"
#include "base/map.h"
#include "store/times.h"

typedef struct {
  earl_charge charge;
  uint64_t pattern;
} earl_yield_entry;

/** A report, with what is quick to look up while its event is in the cache. */
typedef struct {
  earl_wait wait;
  uint32_t call, callpath;
} earl_instance;

/** Neighbouring instances of one pattern on one location. */
typedef struct {
  uint32_t location, pattern;
  uint32_t first, count;
} earl_instance_run;

typedef struct {
  EARL_VEC(earl_yield_entry) entries;
  EARL_VEC(earl_instance) instances;
  EARL_VEC(earl_instance_run) runs;
} earl_yield;

typedef EARL_VEC(earl_yield) earl_yields;

/** Appends `count` empty outputs. */
EARL_NODISCARD earl_error *earl_yields_add(earl_yields *yields, const earl_trace *trace,
                                           size_t count);

void earl_yields_free(earl_yields *yields);

/** Gives each metric the sum of its entries, and frees those. */
EARL_NODISCARD earl_error *earl_yields_reduce(earl_yields *yields, earl_result *result);

/** Appends an entry that the caller has added up itself. */
EARL_NODISCARD static inline earl_error *earl_yield_charge(earl_yield *yield, uint32_t pattern,
                                                           earl_charge charge) {
  return earl_vec_push(&yield->entries, ((earl_yield_entry){charge, pattern}));
}

/** Adds up a task's charges, so that it yields one entry per metric, location and call path. */
typedef struct {
  earl_yield *yield;
  /* A hash table of indices in the yield's entries, at most a quarter full. */
  EARL_VEC(uint32_t) slots;
  size_t used;
} earl_adder;

static inline void earl_adder_free(earl_adder *adder) {
  earl_vec_free(&adder->slots);
  adder->used = 0;
}

static inline size_t earl_adder_home(const earl_adder *adder, uint64_t pattern, earl_charge at) {
  const uint64_t place = (uint64_t)at.location << 32 | at.callpath;
  const uint64_t mixed = place * 0x9E3779B97F4A7C15U + pattern * 0xBF58476D1CE4E5B9U;
  return ((mixed ^ mixed >> 32) * 0x94D049BB133111EBU >> 32) * adder->slots.count >> 32;
}

/** The slot of an entry, or the free one where it would go. There must be slots. */
static inline uint32_t *earl_adder_probe(const earl_adder *adder, uint64_t pattern,
                                         earl_charge at) {
  for (size_t i = earl_adder_home(adder, pattern, at);; i = (i + 1) & (adder->slots.count - 1)) {
    uint32_t *slot = &adder->slots.at[i];
    if (*slot == EARL_NONE) return slot;
    const earl_yield_entry *entry = &adder->yield->entries.at[*slot];
    if (entry->charge.callpath == at.callpath && entry->charge.location == at.location &&
        entry->pattern == pattern)
      return slot;
  }
}

EARL_NODISCARD earl_error *earl_adder_insert(earl_adder *adder, uint32_t pattern,
                                             earl_charge charge);

EARL_NODISCARD static inline earl_error *earl_adder_add(earl_adder *adder, uint32_t pattern,
                                                        earl_charge charge) {
  const uint32_t entry = adder->used ? *earl_adder_probe(adder, pattern, charge) : EARL_NONE;
  if (EARL_UNLIKELY(entry == EARL_NONE)) return earl_adder_insert(adder, pattern, charge);
  adder->yield->entries.at[entry].charge.value += charge.value;
  return NULL;
}

/** Adds several, and skips those at EARL_NONE. */
EARL_NODISCARD earl_error *earl_adder_add_all(earl_adder *adder, uint32_t pattern,
                                              const earl_charge *charges, size_t count);

/** The call that holds an event. One outside every region is a call of its own. */
static inline uint32_t earl_call_of(const earl_location *l, uint32_t event) {
  uint32_t enter = earl_enter_of(l, event);
  return enter == EARL_NONE ? event : enter;
}

/** Moves the instances of the yields from `first` on into the result's waits, applying `keep` and
 *  `unless`, and appends the yields that charge them. */
EARL_NODISCARD earl_error *earl_settle_instances(const earl_plan *plan, earl_yields *yields,
                                                 size_t first);

/** Marks those of a location's waits that repeat others, and adds their remainders. */
EARL_NODISCARD earl_error *earl_settle_overlaps(const earl_result *result, earl_waits *waits);

/** Cuts the waits to the window, and drops the instances that were kept only for other patterns. */
EARL_NODISCARD earl_error *earl_settle_finally(const earl_plan *plan);

/** The `execution` and the `visits` of one location. */
typedef struct {
  earl_times execution, visits;
} earl_basics;

void earl_basics_free(earl_basics *basics);

/** Adds those of some events. `*basics` starts as all zeros, and needs freeing even on failure. */
EARL_NODISCARD earl_error *earl_basics_add(earl_basics *basics, const earl_result *result,
                                           earl_range range);

/** Charges them, and empties them for the next location. */
EARL_NODISCARD earl_error *earl_basics_charge(earl_basics *basics, const earl_plan *plan,
                                              uint32_t location, earl_yield *yield);
