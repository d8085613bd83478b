/* Makes each second of waiting count once, however many patterns report it. The waits that Scalasca
 * follows come first, and among the others the one that starts first. A wait that loses time in
 * this way stays as reported, but is marked as repeated; what is left of it is added as remainders.
 */
#include "analysis/yield.h"

typedef struct {
  int64_t from, to;
  uint32_t row;
} period;

typedef EARL_VEC(period) periods;

static int by_start(const void *left, const void *right) {
  const period *a = left, *b = right;
  if (a->from != b->from) return EARL_ORDER(a->from, b->from);
  return EARL_ORDER(a->row, b->row);
}

static int by_event(const void *left, const void *right) {
  const earl_wait *a = left, *b = right;
  if (a->event != b->event) return EARL_ORDER(a->event, b->event);
  if (a->pattern != b->pattern) return EARL_ORDER(a->pattern, b->pattern);
  if (a->from != b->from) return EARL_ORDER(a->from, b->from);
  if (a->to != b->to) return EARL_ORDER(a->to, b->to);
  return a->cause != b->cause ? EARL_ORDER(a->cause, b->cause) : EARL_ORDER(a->flags, b->flags);
}

static bool is_first_class(const earl_result *result, const earl_wait *wait) {
  return result->patterns.at[wait->pattern]->cause.scalasca && !(wait->flags & EARL_WAIT_INFERRED);
}

static bool may_overlap(const earl_waits *waits) {
  int64_t latest = INT64_MIN;
  EARL_EACH (wait, *waits) {
    if (!earl_wait_counts(wait) || wait->from >= wait->to) continue;
    if (wait->from < latest) return true;
    latest = wait->to;
  }
  return false;
}

static earl_error *keep_part(earl_waits *waits, period whole, int64_t from, int64_t to) {
  if (from >= to) return NULL;
  if (from == whole.from && to == whole.to) {
    waits->at[whole.row].flags &= (uint16_t)~EARL_WAIT_REPEATED;
    return NULL;
  }
  earl_wait part = waits->at[whole.row];
  part.flags = (uint16_t)((part.flags & ~(EARL_WAIT_REPEATED | EARL_WAIT_GROUP | EARL_WAIT_FORK)) |
                          EARL_WAIT_REMAINDER);
  part.from = from;
  part.to = to;
  return earl_vec_push(waits, part);
}

earl_error *earl_settle_overlaps(const earl_result *result, earl_waits *waits) {
  if (!may_overlap(waits)) return NULL;
  EARL_CLEANUP(earl_vec_free) periods first = {.space = waits->space};
  EARL_CLEANUP(earl_vec_free) periods others = {.space = waits->space};
  const size_t reported = waits->count;
  for (uint32_t row = 0; row < reported; row++) {
    const earl_wait *wait = &waits->at[row];
    if (!earl_wait_counts(wait) || wait->from >= wait->to) continue;
    EARL_TRY(earl_vec_push(is_first_class(result, wait) ? &first : &others,
                           ((period){wait->from, wait->to, row})));
  }
  earl_vec_sort(&first, by_start);
  earl_vec_sort(&others, by_start);
  int64_t covered = INT64_MIN;
  size_t next = 0;
  EARL_EACH (own, others) {
    waits->at[own->row].flags |= EARL_WAIT_REPEATED;
    covered = earl_max(covered, own->from);
    for (; next < first.count && first.at[next].from < own->to; next++) {
      EARL_TRY(keep_part(waits, *own, covered, first.at[next].from));
      covered = earl_max(covered, first.at[next].to);
    }
    EARL_TRY(keep_part(waits, *own, covered, own->to));
    covered = earl_max(covered, own->to);
  }
  if (waits->count > reported) earl_vec_sort(waits, by_event);
  return NULL;
}
