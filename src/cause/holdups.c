#include "cause/holdups.h"

#include "link/relations.h"

/* When the work that ends at `leave` stops waiting itself. */
static int64_t working_since(const earl_sync *sync, earl_id leave) {
  const earl_location *l = earl_location_of(sync->trace, leave);
  const earl_waits *waits = &sync->result->waits.at[earl_id_location(leave)];
  const uint32_t enter = earl_enter_of(l, earl_id_index(leave));
  int64_t since = earl_ticks(l, enter == EARL_NONE ? earl_id_index(leave) : enter);
  for (uint32_t row = earl_rows_before(waits, enter);
       row < waits->count && waits->at[row].event <= earl_id_index(leave); row++)
    since = earl_max(since, waits->at[row].to);
  return since;
}

/* The other work's own waiting has its costs already, so that share goes to no call path. */
earl_error *earl_list_holdups(const earl_sync *sync, const earl_contrast_side *cause,
                              earl_bytes *list, earl_delay_summary *summary) {
  const earl_trace *trace = sync->trace;
  const earl_location *l = &trace->locations.at[cause->location];
  for (uint32_t row = earl_rows_before(&l->links, cause->interval.since + 1);
       row < l->links.count && l->links.at[row].event <= cause->interval.until; row++) {
    const earl_link *link = &l->links.at[row];
    if (link->relation != EARL_LINK_AWAITED ||
        !earl_is_stream(trace, earl_id_location(link->target)))
      continue;
    const earl_id launch =
        earl_related(trace, earl_id_make(cause->location, link->event), EARL_LINK_LAUNCH);
    const int64_t ready = earl_max(earl_ticks(l, link->event - 1),
                                   launch == EARL_NIL ? INT64_MIN : earl_ticks_of(trace, launch)),
                  freed = earl_ticks_of(trace, link->target);
    const earl_delay delay = {
        earl_callpath_of(earl_location_of(trace, link->target), earl_id_index(link->target)),
        earl_id_location(link->target),
        earl_windowed(sync->result, earl_max(ready, working_since(sync, link->target)), freed)};
    summary->ticks += earl_windowed(sync->result, ready, freed);
    if (!delay.ticks || delay.callpath == EARL_NONE) continue;
    EARL_TRY(earl_vec_append(list, (const char *)&delay, sizeof delay));
    summary->count++;
  }
  return NULL;
}
