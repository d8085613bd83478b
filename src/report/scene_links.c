/* What runs across a scene's lanes: messages, and the critical path. Either is null where there is
 * more of it than the scene may hold. */
#include "base/map.h"
#include "query/message.h"
#include "report/scene.h"

#include <earl/cause.h>

typedef struct {
  uint32_t first, end;
} rows;

static rows rows_in(const earl_scene *s, const earl_location *l, const earl_ends *ends) {
  return (rows){earl_rows_before(ends, earl_clock_search(&l->clock, s->from)),
                earl_rows_before(ends, earl_clock_search(&l->clock, s->to + 1))};
}

static bool is_crowded(const earl_trace *trace, const earl_scene *s) {
  size_t ends = 0;
  for (size_t i = 0; i < s->count; i++) {
    const earl_location *l = &trace->locations.at[s->locations[i]];
    rows sends = rows_in(s, l, &l->sends), receives = rows_in(s, l, &l->receives);
    ends += sends.end - sends.first + receives.end - receives.first;
  }
  return ends > 2 * s->most_links;
}

/* `message` is the row of a receive. */
static void write_message(earl_json *json, const earl_trace *trace, earl_id message) {
  earl_id send = earl_send_event(
      trace, earl_location_of(trace, message)->receive_peers.at[earl_id_index(message)]);
  if (send == EARL_NIL) return;
  earl_json_numbers(
      json, earl_id_location(send), earl_since_first(trace, earl_ticks_of(trace, send)),
      earl_id_location(message),
      earl_since_first(trace, earl_ticks_of(trace, earl_receive_event(trace, message))),
      earl_id_index(message),
      (int64_t)earl_plain_field(earl_location_of(trace, send), earl_id_index(send),
                                EARL_AT(MpiSend, bytes)));
}

/* Those that one of the lanes sends or receives in the window. */
static void write_messages(earl_json *json, const earl_trace *trace, const earl_scene *s,
                           const earl_map *shown) {
  if (is_crowded(trace, s)) return earl_json_text(json, "messages", NULL);
  earl_json_list(json, "messages");
  for (size_t i = 0; i < s->count; i++) {
    const earl_location *l = &trace->locations.at[s->locations[i]];
    rows sends = rows_in(s, l, &l->sends), receives = rows_in(s, l, &l->receives);
    for (uint32_t row = receives.first; row < receives.end; row++)
      write_message(json, trace, earl_id_make(s->locations[i], row));
    for (uint32_t row = sends.first; row < sends.end; row++) {
      earl_id message = l->send_peers.at[row];
      if (message == EARL_NIL) continue;
      int64_t received = earl_ticks_of(trace, earl_receive_event(trace, message));
      if (received < s->from || received > s->to ||
          earl_map_get(shown, earl_id_location(message), 0) == EARL_NONE)
        write_message(json, trace, message);
    }
  }
  earl_json_end(json);
}

/* The number of legs that end at or before `ticks`. */
static size_t legs_before(const earl_result *result, int64_t ticks) {
  size_t count = 0;
  uint32_t location;
  int64_t from, to;
  for (size_t step = (size_t)1 << 40; step; step /= 2)
    if (earl_result_critical_leg(result, count + step - 1, &location, &from, &to) && to <= ticks)
      count += step;
  return count;
}

static void write_legs(earl_json *json, const earl_result *result, const earl_scene *s,
                       const earl_map *shown) {
  size_t first = legs_before(result, s->from), last = legs_before(result, s->to);
  if (last > first + s->most_links) return earl_json_text(json, "legs", NULL);
  uint32_t location;
  int64_t from, to;
  earl_json_list(json, "legs");
  for (size_t i = first; i <= last && earl_result_critical_leg(result, i, &location, &from, &to);
       i++) {
    if (from < to && earl_map_get(shown, location, 0) != EARL_NONE)
      earl_json_numbers(json, location, earl_since_first(result->trace, from), to - from);
  }
  earl_json_end(json);
}

earl_error *earl_json_scene_links(earl_json *json, const earl_lane_index *lanes,
                                  const earl_scene *scene) {
  EARL_AUTOMAP shown = {0};
  for (size_t i = 0; i < scene->count; i++)
    EARL_TRY(earl_map_put(&shown, scene->locations[i], 0, 0));
  write_messages(json, lanes->trace, scene, &shown);
  write_legs(json, lanes->result, scene, &shown);
  return NULL;
}
