#include "store/split.h"

#include "store/walk.h"

enum { SHARE_EVENTS = 1 << 17, PIECE_EVENTS = 1 << 13, LOCATION_COST = 16 };

/* The first cut at or after `event`. Between a fork and its region's Enter, and between the Leave
 * and the join, only a cut where a walk stops keeps the stretched times exact. */
static uint32_t cut_from(const earl_location *l, uint32_t event) {
  for (uint32_t i = event; i < earl_event_count(l); i++) {
    if (earl_walk_stops_at(l->kind.at[i])) return i;
    if (!l->stretches.count && i - event > 64) return event;
  }
  return earl_event_count(l);
}

earl_error *earl_trace_split(const earl_trace *trace, bool whole, earl_shares *ret) {
  earl_id start = 0;
  uint64_t gathered = 0;
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    const earl_location *l = &trace->locations.at[i];
    uint32_t done = 0;
    while (!whole && earl_event_count(l) - done > SHARE_EVENTS + SHARE_EVENTS / 2) {
      done = cut_from(l, done + SHARE_EVENTS);
      EARL_TRY(earl_vec_push(ret, ((earl_share){start, earl_id_make(i, done)})));
      start = earl_id_make(i, done);
      gathered = 0;
    }
    gathered += earl_event_count(l) - done + LOCATION_COST;
    if (gathered < SHARE_EVENTS / 2 && i + 1 < trace->locations.count) continue;
    EARL_TRY(earl_vec_push(ret, ((earl_share){start, earl_id_make(i + 1, 0)})));
    start = earl_id_make(i + 1, 0);
    gathered = 0;
  }
  return NULL;
}

earl_error *earl_split_collectives(const earl_trace *trace, earl_shares *ret) {
  const uint32_t share_members = 1 << 14;
  earl_id start = 0;
  uint64_t gathered = 0;
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    const earl_location *l = &trace->locations.at[i];
    uint32_t counted = 0;
    for (uint32_t row = 0; row < l->meeting_firsts.count; row++) {
      if (row % EARL_POLL_STRIDE == 0) earl_space_trim(trace->job.space);
      const uint32_t first = l->meeting_firsts.at[row];
      if (first == EARL_NONE || gathered + first - counted < share_members) continue;
      const earl_id cut = earl_id_make(i, l->meetings.at[row].begin);
      EARL_TRY(earl_vec_push(ret, ((earl_share){start, cut})));
      start = cut;
      counted = first;
      gathered = 0;
    }
    gathered += l->meeting_members.count - counted;
  }
  return earl_vec_push(ret,
                       ((earl_share){start, earl_id_make((uint32_t)trace->locations.count, 0)}));
}

earl_error *earl_shares_schedule(const earl_shares *shares, earl_keys *ret) {
  EARL_TRY(earl_vec_resize(ret, shares->count));
  for (size_t i = 0; i < shares->count; i++)
    ret->at[i] = (uint64_t)(earl_id_index(shares->at[i].first) / SHARE_EVENTS) << 32 | i;
  return earl_keys_sort(ret);
}

bool earl_share_next(const earl_trace *trace, earl_share *share, earl_range *ret) {
  while (share->first < share->end) {
    uint32_t location = earl_id_location(share->first);
    bool is_last = location == earl_id_location(share->end);
    *ret = (earl_range){location, earl_id_index(share->first),
                        is_last ? earl_id_index(share->end)
                                : earl_event_count(&trace->locations.at[location])};
    share->first = earl_id_make(location + 1, 0);
    if (ret->first < ret->end) return true;
  }
  return false;
}

bool earl_range_next(const earl_trace *trace, earl_range *range, earl_range *ret) {
  *ret = *range;
  const earl_location *l = &trace->locations.at[range->location];
  /* A pattern reads few of a location's many Metric records, so those hardly count. */
  const uint32_t all = earl_event_count(l), others = all - earl_kind_count(l, EARL_KIND_METRIC);
  const int64_t piece = (int64_t)PIECE_EVENTS * earl_min(64, all / earl_max(1, others));
  if (range->end - range->first > piece + piece / 2)
    ret->end = (uint32_t)earl_min(range->end, cut_from(l, range->first + (uint32_t)piece));
  range->first = ret->end;
  return ret->first < ret->end;
}
