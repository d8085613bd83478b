/* The type "segment": a stretch of the critical path in which one call path is innermost. Its id is
 * that of the event which ends it. */
#include "query/segment.h"

#include "query/type.h"
#include "result/legs.h"
#include "store/walk.h"

typedef struct {
  uint32_t first, node;
  int64_t from, to;
  const earl_leg *leg;
} segment;

/* The location's first leg that ends at or after `event`, or NULL. */
static const earl_leg *leg_from(const earl_legs *path, uint32_t location, uint32_t event) {
  const earl_leg *legs = path->by_location.at;
  size_t low = 0, high = path->by_location.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (earl_id_make(legs[middle].location, legs[middle].last) < earl_id_make(location, event))
      low = middle + 1;
    else high = middle;
  }
  return low < path->by_location.count && legs[low].location == location ? &legs[low] : NULL;
}

static segment segment_in(const earl_result *result, const earl_leg *leg, uint32_t last) {
  const earl_location *l = &result->trace->locations.at[leg->location];
  uint32_t first = last - 1;
  while (first > leg->first && !earl_walk_stops_at(l->kind.at[first])) first--;
  segment found = {first, earl_walk_node_after(l, first),
                   earl_max(result->from, earl_stretched_ticks(result->trace, l, first)),
                   earl_min(result->to, earl_stretched_ticks(result->trace, l, last)), leg};
  if (leg->row == EARL_NONE) return found;
  const earl_wait *wait = earl_wait_at(result, earl_id_make(leg->location, leg->row));
  if (found.node == earl_wait_node(l, wait)) found.from = earl_max(found.from, leg->resumed);
  return found;
}

static bool ends_segment(const earl_result *result, const earl_leg *leg, uint32_t event) {
  const earl_location *l = &result->trace->locations.at[leg->location];
  if (event <= leg->first || (event < leg->last && !earl_walk_stops_at(l->kind.at[event])))
    return false;
  segment found = segment_in(result, leg, event);
  return found.node != EARL_NONE && found.from < found.to;
}

static segment segment_of(const earl_reading *at) {
  return segment_in(at->result, leg_from(earl_legs_of(at->result), at->location, at->index),
                    at->index);
}

EARL_GETTER(start) { return earl_here(at, segment_of(at).first); }
EARL_GETTER(stop) { return at->id; }
EARL_GETTER(from_ticks) { return segment_of(at).from; }
EARL_GETTER(to_ticks) { return segment_of(at).to; }
EARL_GETTER(start_time) { return earl_time_cell(at->trace, from_ticks(at)); }
EARL_GETTER(callpath) { return earl_index_cell(at->l->callpaths.at[segment_of(at).node]); }
EARL_GETTER(region) { return earl_index_cell(at->l->nodes.at[segment_of(at).node].region); }

EARL_GETTER(duration) {
  segment found = segment_of(at);
  return found.to - found.from;
}

EARL_GETTER(after_wait) {
  segment found = segment_of(at);
  if (found.leg->row == EARL_NONE || found.first != found.leg->first) return EARL_NIL;
  const earl_wait *wait = earl_wait_at(at->result, earl_here(at, found.leg->row));
  return wait->from < wait->to ? earl_here(at, found.leg->row) : EARL_NIL;
}

static earl_error *need_causes(earl_scope scope) {
  if (scope.result && earl_legs_of(scope.result)) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "segments need an analysis with root causes");
}

#define MEMBER(...)                                                                                \
  { __VA_ARGS__, .prepare = need_causes }

static const earl_field members[] = {
    MEMBER("callpath", "The call path that is innermost.", EARL_LINK(callpath, callpath)),
    MEMBER("region", "Its region.", EARL_LINK(region, region)),
    MEMBER("time", "The time at which it begins.", EARL_SECONDS(start_time)),
    MEMBER("duration", "Its length, without any waiting.", EARL_SECONDS(duration)),
    MEMBER("from_ticks", "The timestamp at which it begins.", EARL_INTEGER(from_ticks)),
    MEMBER("to_ticks", "The timestamp at which it ends.", EARL_INTEGER(to_ticks)),
    MEMBER("start", "The event after which it begins.", EARL_LINK(event, start)),
    MEMBER("stop", "The event that ends it.", EARL_LINK(event, stop)),
    MEMBER("wait", "The wait through which the path comes here from another location.",
           EARL_LINK(wait, after_wait)),
    {0},
};

static bool has_segment(earl_scope scope, earl_id id) {
  const earl_legs *path = scope.result ? earl_legs_of(scope.result) : NULL;
  const earl_leg *leg = path ? leg_from(path, earl_id_location(id), earl_id_index(id)) : NULL;
  return leg && ends_segment(scope.result, leg, earl_id_index(id));
}

const earl_type earl_type_segment = {
    "segment",
    "A stretch of the critical path in which one call path is innermost.",
    {members, earl_place_members},
    .has = has_segment,
    .summary = "{duration} of the critical path at {time} on {location}{ in |region}"};

static size_t next_segments(const earl_stream *stream, earl_scope scope, earl_cursor *cursor,
                            earl_id *ids) {
  (void)stream;
  if (!cursor->started) cursor->next = cursor->range.first;
  cursor->started = true;
  const uint32_t location = cursor->range.location, end = cursor->range.end;
  size_t count = 0;
  for (const earl_leg *leg; count < EARL_BATCH && cursor->next < end &&
                            (leg = leg_from(earl_legs_of(scope.result), location, cursor->next));) {
    uint32_t event = (uint32_t)earl_max(cursor->next, leg->first + 1);
    for (; count < EARL_BATCH && event <= leg->last && event < end; event++) {
      if (ends_segment(scope.result, leg, event)) ids[count++] = earl_id_make(location, event);
    }
    cursor->next = event;
  }
  return count;
}

static bool may_occur(const earl_stream *stream, const earl_trace *trace) {
  return (void)stream, trace->facts.event_count;
}

const earl_stream earl_segment_stream = {"segment", &earl_type_segment, "stop", next_segments,
                                         .may_occur = may_occur};
