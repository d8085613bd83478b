/* Turns the instances that tasks reported into each location's waits. */
#include "analysis/yield.h"
#include "store/cluster.h"

typedef struct {
  const earl_instance *instances;
  uint32_t count, pattern;
} parcel;

typedef struct {
  const earl_plan *plan;
  EARL_VEC(parcel) parcels; /* By location, then in the plan's order, then in task order. */
  EARL_VEC(size_t) ends;    /* By location, in `parcels`. */
  earl_shares shares;
  earl_yield *yields; /* By share. */
} settler;

static void release(settler *s) {
  earl_vec_free(&s->parcels);
  earl_vec_free(&s->ends);
  earl_vec_free(&s->shares);
}

/* One task's buffers, for the instances of one pattern on one location. */
typedef struct {
  earl_adder adder;
  EARL_VEC(const earl_instance *) found; /* In the order of reporting. */
  earl_keys order;                       /* Indices in `found`, below a key to sort by. */
  earl_keys barred;                      /* Calls. */
} bench;

static void clear_bench(bench *b) {
  earl_adder_free(&b->adder);
  earl_vec_free(&b->found);
  earl_vec_free(&b->order);
  earl_vec_free(&b->barred);
}

static const earl_wait *found_at(const bench *b, uint64_t key) {
  return &b->found.at[(uint32_t)key]->wait;
}

static earl_error *bar_calls(bench *b, const earl_plan_step *unless, const earl_location *l,
                             const earl_waits *settled) {
  b->barred.count = 0;
  if (!unless) return NULL;
  EARL_EACH (wait, *settled) {
    if (wait->pattern == unless->metric->pattern && earl_wait_is_instance(wait))
      EARL_TRY(earl_vec_push(&b->barred, earl_call_of(l, wait->event)));
  }
  return earl_keys_sort(&b->barred);
}

/* Applies `unless` and `keep`, and leaves the instances that remain in `order`, by event. */
static earl_error *choose(bench *b, unsigned flags) {
  earl_keys *order = &b->order;
  bool keeps_one = flags & (EARL_PATTERN_KEEP_FIRST | EARL_PATTERN_KEEP_LAST);
  EARL_TRY(earl_vec_resize(order, b->found.count));
  for (size_t i = 0; i < order->count; i++) order->at[i] = (uint64_t)b->found.at[i]->call << 32 | i;
  EARL_TRY(earl_keys_sort(order));

  size_t kept = 0, next_barred = 0;
  uint64_t kept_call = UINT64_MAX;
  for (size_t i = 0; i < order->count; i++) {
    uint64_t key = order->at[i], call = key >> 32;
    while (next_barred < b->barred.count && b->barred.at[next_barred] < call) next_barred++;
    if (next_barred < b->barred.count && b->barred.at[next_barred] == call) continue;
    if (keeps_one && call == kept_call) {
      double value = earl_wait_value(found_at(b, key));
      double best = earl_wait_value(found_at(b, order->at[kept - 1]));
      if (value < best || (value == best && flags & EARL_PATTERN_KEEP_FIRST)) continue;
      kept--;
    }
    order->at[kept++] = (uint64_t)found_at(b, key)->event << 32 | (uint32_t)key;
    kept_call = call;
  }
  order->count = kept;
  return earl_keys_sort(order);
}

/* Merges the chosen instances into `settled`, from the back. */
static earl_error *merge(const bench *b, earl_waits *settled) {
  size_t old = settled->count, left = b->order.count;
  if (old + left >= EARL_NONE)
    return earl_error_create(EARL_ERR_LIMIT, "a location has more than 2^32 instances");
  EARL_TRY(earl_vec_resize(settled, old + left));
  while (left && settled->at) {
    const earl_wait *added = found_at(b, b->order.at[left - 1]);
    const earl_wait *last = old ? &settled->at[old - 1] : NULL;
    bool is_later = last && (last->event != added->event ? last->event > added->event
                                                         : last->pattern > added->pattern);
    settled->at[old + left - 1] = is_later ? *last : *added;
    if (is_later) old--;
    else left--;
  }
  return NULL;
}

static earl_wait cut_to_window(const earl_result *result, earl_wait wait) {
  wait.from = earl_min(result->to, earl_max(wait.from, result->from));
  wait.to = earl_max(wait.from, earl_min(wait.to, result->to));
  return wait;
}

static earl_error *settle_location(const settler *s, bench *b, uint32_t location) {
  earl_result *result = s->plan->result;
  const earl_location *l = &result->trace->locations.at[location];
  earl_waits *settled = &result->waits.at[location];
  const parcel *next = s->parcels.at + (location ? s->ends.at[location - 1] : 0);
  for (const parcel *end = s->parcels.at + s->ends.at[location]; next < end;) {
    uint32_t pattern = next->pattern;
    const earl_plan_step *step = &s->plan->steps.at[pattern];
    for (b->found.count = 0; next < end && next->pattern == pattern; next++) {
      EARL_TRY(earl_vec_reserve(&b->found, next->count));
      for (uint32_t i = 0; i < next->count; i++)
        b->found.at[b->found.count++] = next->instances + i;
    }
    EARL_TRY(bar_calls(b, step->unless, l, settled));
    EARL_TRY(choose(b, step->pattern->flags));
    EARL_EACH (key, b->order) {
      earl_wait cut = cut_to_window(result, *found_at(b, *key));
      earl_charge charge = {earl_wait_value(&cut), location, b->found.at[(uint32_t)*key]->callpath};
      EARL_TRY(earl_adder_add(&b->adder, pattern, charge));
    }
    EARL_TRY(merge(b, settled));
    if (b->found.count > EARL_BATCH) earl_space_trim(settled->space);
  }
  return NULL;
}

static earl_error *settle_share(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  const settler *s = context;
  const earl_trace *trace = s->plan->result->trace;
  earl_space *space = trace->job.space;
  EARL_CLEANUP(clear_bench)
  bench b = {.adder.yield = &s->yields[task],
             .found.space = space,
             .order.space = space,
             .barred.space = space};
  earl_share share = s->shares.at[task];
  for (earl_range range; earl_share_next(trace, &share, &range);)
    EARL_TRY(settle_location(s, &b, range.location));
  return NULL;
}

static earl_error *sort_parcels(settler *s, const earl_yield *found, const earl_yield *end) {
  size_t locations = s->plan->result->trace->locations.count;
  EARL_AUTOVEC(bool) reported = {0}; /* By pattern. */
  EARL_TRY(earl_vec_fill(&reported, s->plan->steps.count, 0));
  EARL_TRY(earl_vec_fill(&s->ends, locations + 1, 0));
  for (const earl_yield *yield = found; yield < end; yield++) {
    EARL_EACH (run, yield->runs) {
      s->ends.at[run->location + 1]++;
      reported.at[run->pattern] = true;
    }
  }
  for (size_t i = 1; i <= locations; i++) s->ends.at[i] += s->ends.at[i - 1];
  EARL_TRY(earl_vec_resize(&s->parcels, s->ends.at[locations]));
  EARL_EACH (step, s->plan->order) {
    uint32_t pattern = (*step)->metric->pattern;
    for (const earl_yield *yield = found; reported.at[pattern] && yield < end; yield++) {
      EARL_EACH (run, yield->runs) {
        if (run->pattern == pattern)
          s->parcels.at[s->ends.at[run->location]++] =
              (parcel){yield->instances.at + run->first, run->count, pattern};
      }
    }
  }
  return NULL;
}

earl_error *earl_settle_instances(const earl_plan *plan, earl_yields *yields, size_t first) {
  const earl_trace *trace = plan->result->trace;
  size_t end = yields->count;
  if (first == end) return NULL;
  EARL_CLEANUP(release) settler s = {.plan = plan, .parcels.space = trace->job.space};
  EARL_TRY(sort_parcels(&s, yields->at + first, yields->at + end));
  EARL_TRY(earl_trace_split(trace, true, &s.shares));
  EARL_TRY(earl_yields_add(yields, trace, s.shares.count));
  if (!s.parcels.count) return NULL;
  s.yields = yields->at + end;
  EARL_TRY(earl_parallel_for(&trace->job, "analysing", s.shares.count, settle_share, &s));
  for (size_t i = first; i < end; i++) {
    earl_vec_free(&yields->at[i].instances);
    earl_vec_free(&yields->at[i].runs);
  }
  return NULL;
}

static earl_error *keep_waits(void *context, size_t location, earl_worker *worker) {
  const earl_result *result = context;
  earl_waits *waits = &result->waits.at[location];
  size_t kept = 0;
  for (size_t row = 0; row < waits->count; row++) {
    EARL_POLL_AT(worker, row, waits->count);
    const earl_wait *wait = &waits->at[row], cut = cut_to_window(result, *wait);
    const bool waited = cut.from < cut.to;
    if (cut.flags & EARL_WAIT_AMOUNT ||
        !(waited || cut.flags & (EARL_WAIT_GROUP | EARL_WAIT_DEPENDS)))
      continue;
    earl_metric *metric = result->patterns.at[cut.pattern];
    if (waited && !metric->has_waits) metric->has_waits = true;
    if (cut.cause != EARL_NIL && !metric->has_edges) metric->has_edges = true;
    if (waited && cut.flags & EARL_WAIT_INFERRED && !metric->has_inferred)
      metric->has_inferred = true;
    if (row != kept || cut.from != wait->from || cut.to != wait->to)
      waits->at[kept] = cut; /* Otherwise its page stays clean. */
    kept++;
  }
  waits->count = kept;
  return earl_settle_overlaps(result, waits);
}

earl_error *earl_settle_finally(const earl_plan *plan) {
  earl_result *result = plan->result;
  return earl_cluster_each(result->cluster, result->trace, "analysing", keep_waits, result);
}
