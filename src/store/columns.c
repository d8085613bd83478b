#include "store/columns.h"

#define COLUMN(type, name, length, stages)                                                         \
  { offsetof(type, name), sizeof *((type *)0)->name.at, length, stages }
#define WITHIN(name) COLUMN(earl_location, name, 1, EARL_STAGE_WITHIN)
#define BETWEEN(name) COLUMN(earl_location, name, 1, EARL_STAGE_BETWEEN)
#define GLOBAL(name) COLUMN(earl_trace, name, 1, 0)

const earl_column earl_location_columns[] = {
    WITHIN(clock.low),
    WITHIN(clock.high),
    WITHIN(clock.spill),
    WITHIN(kind),
    WITHIN(data),
    WITHIN(words),
    WITHIN(attributes),
    WITHIN(census),
    WITHIN(link),
    WITHIN(displaced),
    WITHIN(open),
    WITHIN(nodes),
    WITHIN(bases),
    WITHIN(stretches),
    WITHIN(gaps),
    WITHIN(sends),
    WITHIN(receives),
    WITHIN(requests),
    WITHIN(teams),
    WITHIN(meetings),
    WITHIN(team_roster.series),
    WITHIN(team_roster.rows),
    WITHIN(meeting_roster.series),
    WITHIN(meeting_roster.rows),
    WITHIN(send_roster.series),
    WITHIN(send_roster.rows),
    WITHIN(receive_roster.series),
    WITHIN(receive_roster.rows),
    BETWEEN(defects),
    COLUMN(earl_location, callpaths, 1, EARL_STAGE_COMMON),
    BETWEEN(send_peers),
    BETWEEN(receive_peers),
    BETWEEN(overtaken),
    BETWEEN(meeting_leaders),
    BETWEEN(meeting_firsts),
    BETWEEN(meeting_members),
    BETWEEN(unseen),
    BETWEEN(links),
    BETWEEN(link_starts),
    {0},
};

const earl_column earl_trace_columns[] = {
    GLOBAL(defs.text),
    GLOBAL(defs.values),
    COLUMN(earl_trace, defs.tables[0], EARL_DEF_COUNT, 0),
    GLOBAL(defs.rules),
    GLOBAL(defs.regions),
    GLOBAL(defs.processes),
    GLOBAL(defs.places),
    GLOBAL(defs.location_numbers),
    GLOBAL(defs.parties),
    GLOBAL(defs.comm_groups),
    GLOBAL(defs.members),
    GLOBAL(defs.ranks_by_location),
    GLOBAL(definition_defects),
    GLOBAL(defects),
    GLOBAL(unseen),
    GLOBAL(losses),
    GLOBAL(callpaths),
    {0},
};

enum { LINE_BYTES = 64, FEW_EVENTS = 512, HEADERS_AHEAD = 2 };

EARL_INLINE void prefetch_bytes(const void *start, size_t bytes) {
  for (size_t done = 0; done < bytes; done += LINE_BYTES)
    __builtin_prefetch((const char *)start + done);
}

#define PREFETCH(vec) prefetch_bytes((vec).at, (vec).count * sizeof *(vec).at)

void earl_location_prefetch(const earl_trace *trace, uint32_t location) {
  if ((size_t)location + HEADERS_AHEAD >= trace->locations.count) return;
  const earl_location *l = &trace->locations.at[location];
  if (earl_event_count(l) > FEW_EVENTS) return;
  prefetch_bytes(l + HEADERS_AHEAD, sizeof *l);
  PREFETCH(l->kind);
  PREFETCH(l->data);
  PREFETCH(l->link);
  PREFETCH(l->words);
  PREFETCH(l->clock.low);
  PREFETCH(l->clock.high);
  PREFETCH(l->callpaths);
  PREFETCH(l->meetings);
  PREFETCH(l->sends);
  PREFETCH(l->receives);
  PREFETCH(l->requests);
  PREFETCH(l->send_peers);
  PREFETCH(l->receive_peers);
}
