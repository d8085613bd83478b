/* The type "wait", whose objects live in a result. */
#include "query/type.h"
#include "result/result.h"

static inline const earl_wait *row_of(const earl_reading *at) {
  return earl_wait_at(at->result, at->id);
}

static inline const earl_metric *metric_of(const earl_reading *at) {
  return at->result->patterns.at[row_of(at)->pattern];
}

EARL_GETTER(pattern) { return earl_string_cell(metric_of(at)->name); }
EARL_GETTER(event) { return earl_here(at, row_of(at)->event); }
EARL_GETTER(cause) { return row_of(at)->cause; }
EARL_GETTER(callpath) { return earl_index_cell(earl_wait_callpath(at->l, row_of(at))); }
EARL_GETTER(from_ticks) { return row_of(at)->from; }
EARL_GETTER(to_ticks) { return row_of(at)->to; }
EARL_GETTER(start_time) { return earl_time_cell(at->trace, from_ticks(at)); }
EARL_GETTER(duration) { return to_ticks(at) - from_ticks(at); }
EARL_GETTER(is_refinement) { return (row_of(at)->flags & EARL_WAIT_REFINED) != 0; }
EARL_GETTER(is_inferred) { return (row_of(at)->flags & EARL_WAIT_INFERRED) != 0; }
EARL_GETTER(is_repeated) { return (row_of(at)->flags & EARL_WAIT_REPEATED) != 0; }

EARL_GETTER(region) {
  const uint32_t node = earl_wait_node(at->l, row_of(at));
  return node == EARL_NONE ? EARL_NIL : earl_index_cell(at->l->nodes.at[node].region);
}

EARL_GETTER(value) {
  return earl_number_cell(earl_metric_scale(metric_of(at), earl_wait_value(row_of(at))));
}

static const char *pattern_choice(const earl_field *member, earl_scope scope, size_t index) {
  (void)member;
  return index < scope.result->patterns.count ? scope.result->patterns.at[index]->name : NULL;
}

static earl_error *need_result(earl_scope scope) {
  if (scope.result) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "waits need the result of an analysis");
}

#define MEMBER(...)                                                                                \
  { __VA_ARGS__, .prepare = need_result }

static const earl_field members[] = {
    MEMBER("pattern", "The name of the pattern that found it.", EARL_STRING(pattern),
           .choice = pattern_choice),
    MEMBER("event", "The event at which the location waited.", EARL_LINK(event, event)),
    MEMBER("cause", "The event that it waited for.", EARL_LINK(event, cause)),
    MEMBER("callpath", "The call path that waited.", EARL_LINK(callpath, callpath)),
    MEMBER("region", "The region that waited.", EARL_LINK(region, region)),
    MEMBER("time", "The time at which the waiting began.", EARL_SECONDS(start_time)),
    MEMBER("duration", "The time spent waiting.", EARL_SECONDS(duration)),
    MEMBER("from_ticks", "The timestamp at which the waiting began.", EARL_INTEGER(from_ticks)),
    MEMBER("to_ticks", "The timestamp at which it ended.", EARL_INTEGER(to_ticks)),
    MEMBER("value", "What it adds to its metric, in that metric's unit.", EARL_NUMBER(value)),
    MEMBER("is_refinement", "Whether it repeats a wait of the pattern that its own refines.",
           EARL_BOOLEAN(is_refinement)),
    MEMBER("is_inferred", "Whether its cause follows from order and time, and from no record.",
           EARL_BOOLEAN(is_inferred)),
    MEMBER("is_repeated", "Whether another pattern's wait holds some of its time.",
           EARL_BOOLEAN(is_repeated)),
    {0},
};

static bool has_wait(earl_scope scope, earl_id id) {
  uint32_t location = earl_id_location(id);
  return scope.result && location < scope.result->waits.count &&
         earl_id_index(id) < scope.result->waits.at[location].count;
}

const earl_type earl_type_wait = {
    "wait",
    "One instance of a pattern: who waited, when, and for what.",
    {members, earl_place_members},
    .has = has_wait,
    .summary =
        "{pattern} of {duration} at {time} on {location}{ in |region}{, for |cause.location}"};
