/* The details of one visit, message, wait or event: its members in the event model, the records and
 * waits inside a visit, and the chain of causes behind a wait. */
#include "query/message.h"
#include "report/viewer.h"

#include <earl/event.h>

enum { MOST_RECORDS = 24, FURTHEST_RECORD = 4096 };

typedef struct {
  earl_scope scope;
  earl_json *json;
} sheet;

/* Describes an object, with its name if it has details of its own. */
static void write_link(const sheet *s, const earl_type *type, earl_id id) {
  char text[EARL_DESCRIPTION_SIZE];
  earl_describe(s->scope, type, id, text, sizeof text);
  earl_json_text(s->json, "text", text);
  if (type == &earl_type_visit || type == &earl_type_event || type == &earl_type_message ||
      type == &earl_type_wait)
    earl_json_object_name(s->json, "object", type, id);
}

static void write_value(const sheet *s, const char *name, earl_value value) {
  if (value.cell == EARL_NIL || (value.type == EARL_CELL_BOOLEAN && !value.cell)) return;
  earl_json *json = s->json;
  earl_json_record(json, NULL);
  earl_json_text(json, "name", name);
  if (value.type == EARL_CELL_OBJECT) write_link(s, value.target, value.cell);
  else if (value.type == EARL_CELL_STRING)
    earl_json_text(json, "text", earl_cell_string(value.cell));
  else if (value.type == EARL_CELL_BOOLEAN) earl_json_text(json, "text", "yes");
  else
    earl_json_number(json, value.type == EARL_CELL_SECONDS ? "seconds" : "number",
                     earl_cell_number(s->scope.trace, value.type, value.cell));
  earl_json_end(json);
}

/* The heading says these, or they repeat others. "pos" would build the global time order. */
static bool is_left_out(const char *member) {
  static const char *const members[] = {
      "pos",    "time",  "region", "callpath", "depth", "location",       "process",
      "thread", "value", "sender", "receiver", "kind",  "recorded_region"};
  for (size_t i = 0; i < EARL_COUNT(members); i++)
    if (!strcmp(member, members[i])) return true;
  return strstr(member, "ticks");
}

static earl_error *write_members(const sheet *s, const earl_type *type, earl_id id) {
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++) {
    if (earl_field_is_list(member) || is_left_out(earl_field_name(member))) continue;
    earl_value value;
    EARL_TRY(earl_get(s->scope, type, id, earl_field_name(member), &value));
    if (value.target != type || value.cell != id) write_value(s, earl_field_name(member), value);
  }
  return NULL;
}

/* The attributes and the counter readings that an event carries. */
static void write_payload(const sheet *s, earl_id event) {
  const earl_trace *trace = s->scope.trace;
  earl_id definition;
  earl_value value;
  for (size_t i = 0; earl_event_attribute(trace, event, i, &definition, &value); i++) {
    if (definition == EARL_NIL) continue;
    write_value(
        s, earl_def_name(trace, EARL_DEF_ATTRIBUTE, (uint32_t)definition, EARL_AT(ATTRIBUTE, name)),
        value);
  }
  for (size_t i = 0; earl_event_counter(trace, event, i, &definition, &value); i++) {
    if (definition == EARL_NIL) continue;
    write_value(
        s, earl_def_name(trace, EARL_DEF_COUNTER, (uint32_t)definition, EARL_AT(COUNTER, name)),
        value);
  }
}

/* Lists the first records directly inside a visit, each with the waits at it. */
static void write_records(const sheet *s, earl_id visit) {
  uint32_t location = earl_id_location(visit), enter = earl_id_index(visit);
  const earl_location *l = earl_location_of(s->scope.trace, visit);
  const earl_waits *waits = earl_waits_on(s->scope.result, location);
  uint32_t event = enter, end = earl_end_of(l, enter), listed = 0;
  earl_json_list(s->json, "records");
  for (size_t step = 0; event <= end && listed < MOST_RECORDS && step < FURTHEST_RECORD;
       event++, step++) {
    unsigned kind = l->kind.at[event];
    if (event > enter && earl_kind_is_enter(kind)) {
      event = earl_end_of(l, event);
      continue;
    }
    if (!earl_kind_is_enter(kind) && !earl_kind_is_leave(kind)) {
      write_value(s, "record",
                  (earl_value){EARL_CELL_OBJECT, &earl_type_event, earl_id_make(location, event)});
      listed++;
    }
    for (uint32_t row = earl_rows_before(waits, event);
         row < waits->count && waits->at[row].event == event; row++) {
      if (earl_wait_is_shown(s->scope.result, location, &waits->at[row]))
        write_value(s, "wait",
                    (earl_value){EARL_CELL_OBJECT, &earl_type_wait, earl_id_make(location, row)});
    }
  }
  earl_json_end(s->json);
  earl_json_bool(s->json, "has_more_records", event <= end);
}

/* What the object is called, and where the timeline has it. */
static void write_heading(const sheet *s, const earl_type *type, earl_id id) {
  const earl_trace *trace = s->scope.trace;
  const earl_location *l = earl_location_of(trace, id);
  uint32_t event = earl_id_index(id);
  int64_t from, to;
  const char *title;
  if (type == &earl_type_wait) {
    const earl_wait *wait = earl_wait_at(s->scope.result, id);
    title = earl_wait_metric(s->scope.result, wait)->title;
    event = wait->event, from = wait->from, to = wait->to;
  } else if (type == &earl_type_message) {
    int64_t sent = earl_ticks_of(trace, earl_send_event(trace, l->receive_peers.at[event]));
    title = "Message";
    event = l->receives.at[event].event;
    from = earl_min(sent, earl_ticks(l, event)), to = earl_max(sent, earl_ticks(l, event));
  } else if (type == &earl_type_visit) {
    title = earl_callpath_name(trace, earl_callpath_of(l, event));
    from = earl_ticks(l, event), to = earl_ticks(l, earl_end_of(l, event));
  } else {
    title = earl_kind_at(l->kind.at[event]);
    from = to = earl_ticks(l, event);
  }
  earl_json_text(s->json, "title", title);
  earl_json_number(s->json, "location", earl_id_location(id));
  earl_json_text(s->json, "label", earl_location_label(trace, earl_id_location(id)).text);
  earl_json_place(s->json, "place", trace, earl_callpath_of(l, event));
  earl_json_number(s->json, "from", earl_time_at(trace, from));
  earl_json_number(s->json, "to", earl_time_at(trace, to));
}

earl_error *earl_answer_details(const earl_lane_index *lanes, const earl_question *question,
                                earl_json *json) {
  const sheet s = {{lanes->trace, lanes->result}, json};
  const earl_type *type;
  earl_id id;
  EARL_TRY(earl_question_object(question, "object", lanes->result, &type, &id));
  write_heading(&s, type, id);
  earl_json_list(json, "members");
  EARL_TRY(write_members(&s, type, id));
  if (type == &earl_type_visit || type == &earl_type_event) write_payload(&s, id);
  earl_json_end(json);
  if (type == &earl_type_visit) write_records(&s, id);
  if (type != &earl_type_wait) return NULL;
  EARL_CLEANUP(earl_chain_deinit) earl_chain chain = {0};
  return earl_json_chain(json, lanes->result, id, &chain);
}
