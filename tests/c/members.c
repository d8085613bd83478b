/* Every member of every object yields what its table says, whatever the trace holds. */
#include "query/stream.h"
#include "support/objects.h"

#include <earl/definition.h>
#include <earl/event.h>

static const char *const streams[] = {"event",   "visit",          "message",     "sent_message",
                                      "init",    "finalize",       "collective",  "participant",
                                      "barrier", "rma_collective", "team_member", "team"};

static void check_cell(earl_scope scope, const earl_field *member, int64_t cell) {
  if (cell == EARL_NIL) return;
  if (member->target && !earl_type_has(member->target, scope, cell))
    fail_msg("'%s' yields no %s in %s", member->name, member->target->name,
             earl_trace_path(scope.trace));
  if (member->cell_type == EARL_CELL_BOOLEAN) assert_in_range(cell, 0, 1);
  if (member->cell_type != EARL_CELL_STRING) return;
  const char *text = earl_cell_string(cell), *choice = text;
  for (size_t i = 0; member->choice && (choice = member->choice(member, scope, i)); i++) {
    if (!strcmp(choice, text)) break;
  }
  assert_non_null(choice);
}

static void check_member(earl_scope scope, const earl_field *member, const cell_list *ids) {
  EARL_CLEANUP(earl_vec_free) cell_list cells = {0};
  assert_ok(earl_field_prepare(member, scope));
  if (earl_field_is_list(member)) {
    EARL_EACH (id, *ids) {
      assert_ok(earl_vec_resize(&cells, earl_field_read_list(member, scope, *id, 0, NULL)));
      assert_int_equal(earl_field_read_list(member, scope, *id, cells.count, cells.at),
                       cells.count);
      EARL_EACH (cell, cells) check_cell(scope, member, *cell);
    }
    return;
  }
  assert_ok(earl_vec_resize(&cells, ids->count));
  earl_field_read(member, scope, ids->at, ids->count, cells.at);
  for (size_t i = 0; i < cells.count; i++) {
    int64_t alone = 0;
    earl_field_read(member, scope, &ids->at[i], 1, &alone);
    if (alone != cells.at[i]) fail_msg("'%s' differs in a batch", member->name);
    check_cell(scope, member, alone);
  }
}

static void check_description(earl_scope scope, const earl_type *type, earl_id id) {
  char text[EARL_DESCRIPTION_SIZE], start[12];
  earl_describe(scope, type, id, text, sizeof text);
  assert_true(strlen(text) > 3);
  for (const char *c = text; *c; c++) assert_true((unsigned char)*c >= ' ' && *c != 0x7F);
  earl_describe(scope, type, id, start, sizeof start);
  assert_true(strlen(start) < sizeof start);
}

static void check_objects(earl_scope scope, const earl_type *type, const cell_list *ids) {
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++) check_member(scope, member, ids);
  for (size_t i = 0; i < ids->count; i++) {
    assert_true(earl_type_has(type, scope, ids->at[i]));
    if (i % 7 == 0) check_description(scope, type, ids->at[i]);
  }
}

static void check_trace(const earl_trace *trace) {
  const earl_scope scope = {.trace = trace};
  for (size_t i = 0; i < EARL_COUNT(streams); i++) {
    earl_stream stream;
    assert_ok(earl_stream_find(streams[i], &stream));
    EARL_CLEANUP(earl_vec_free) cell_list ids = stream_objects(scope, streams[i]);
    check_objects(scope, stream.type, &ids);
    /* A stream yields each object once, in the order of the anchors. */
    earl_id previous = -1;
    for (size_t n = 0; *stream.anchor && n < ids.count; n++) {
      earl_id anchor = cell_of(trace, stream.type, ids.at[n], stream.anchor);
      assert_true(anchor > previous);
      previous = anchor;
    }
  }
  const earl_type *type;
  for (size_t i = 0; (type = earl_type_at(i)); i++) {
    EARL_CLEANUP(earl_vec_free) cell_list ids = {0};
    for (earl_id id = 0; id < earl_type_count(type, trace); id++)
      assert_ok(earl_vec_push(&ids, id));
    if (ids.count) check_objects(scope, type, &ids);
    assert_false(earl_type_has(type, scope, EARL_NIL) || earl_type_has(type, scope, UINT32_MAX));
  }
}

static void members_yield_valid_cells(void **state) {
  (void)state;
  for_each_trace(check_trace);
}

static void check_kind_streams(const earl_trace *trace) {
  const earl_scope scope = {.trace = trace};
  EARL_CLEANUP(earl_vec_free) cell_list events = stream_objects(scope, "event");
  const char *family;
  for (size_t i = 0; (family = earl_family_at(i)); i++) {
    if (!strcmp(family, "collective")) continue; /* As a stream, that means the instances. */
    EARL_CLEANUP(earl_vec_free) cell_list found = stream_objects(scope, family);
    size_t count = 0;
    EARL_EACH (event, events) {
      bool is = false;
      assert_ok(earl_event_is(trace, *event, family, &is));
      if (is) assert_true(count < found.count && found.at[count++] == *event);
    }
    assert_int_equal(found.count, count);
    assert_int_equal(earl_trace_kind_count(trace, family), count);
  }
}

static void a_family_streams_the_events_that_are_of_it(void **state) {
  (void)state;
  for_each_trace(check_kind_streams);
}

static void check_carried_values(const earl_trace *trace) {
  const earl_scope scope = {.trace = trace};
  EARL_CLEANUP(earl_vec_free) cell_list events = stream_objects(scope, "event");
  assert_int_equal(events.count, earl_trace_event_count(trace));
  earl_id owner = 0;
  earl_value value, of;
  EARL_EACH (event, events) {
    for (size_t i = 0; earl_event_attribute(trace, *event, i, &owner, &value); i++) {
      assert_true(owner == EARL_NIL || earl_type_has(&earl_type_attribute, scope, owner));
      assert_true(!value.target || value.cell == EARL_NIL ||
                  earl_type_has(value.target, scope, value.cell));
    }
    for (size_t i = 0; earl_event_counter(trace, *event, i, &owner, &value); i++)
      assert_true(owner == EARL_NIL || earl_type_has(&earl_type_counter, scope, owner));
  }
  for (earl_id id = 0; id < earl_type_count(&earl_type_property, trace); id++) {
    earl_property_read(trace, id, &of, &value);
    assert_true(of.cell == EARL_NIL || earl_type_has(of.target, scope, of.cell));
  }
}

static void attributes_and_properties_name_what_exists(void **state) {
  (void)state;
  for_each_trace(check_carried_values);
}

static void members_are_unique_and_described(void **state) {
  (void)state;
  const earl_type *type;
  const earl_field *member;
  for (size_t i = 0; (type = earl_type_at(i)); i++) {
    assert_ptr_equal(earl_type_find(earl_type_name(type)), type);
    for (size_t n = 0; (member = earl_type_member(type, n)); n++) {
      assert_ptr_equal(earl_member_find(type, member->name), member);
      assert_true(strchr(member->description, '\0')[-1] == '.');
      assert_int_equal(member->cell_type == EARL_CELL_OBJECT, member->target != NULL);
    }
  }
}

static void every_field_of_a_definition_is_a_member(void **state) {
  (void)state;
  for (earl_def_kind kind = EARL_DEF_STRING + 1; kind < EARL_DEF_PROPERTY; kind++) {
    const earl_schema *schema = &earl_def_schemas[kind];
    for (const earl_field_schema *f = schema->fields; f < schema->fields + schema->field_count;
         f++) {
      const earl_field *member = earl_member_find(earl_type_find(schema->name), f->name);
      assert_non_null(member);
      const earl_field_type_schema *stored = &earl_field_types[f->type];
      assert_int_equal(member->cell_type == EARL_CELL_STRING,
                       stored->is_enum || f->type == EARL_FIELD_STRING);
      if (member->target)
        assert_string_equal(member->target->name, earl_def_schemas[stored->target].name);
    }
  }
}

static void bad_fields_are_explained(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"send.entr.ticks", "event has no member 'entr'; did you mean 'enter'?"},
      {"region.nmae", "region has no member 'nmae'; did you mean 'name'?"},
      {"ticks.more", "'ticks' is a plain value"},
      {"collective.members.collective.members", "more than one list"},
      {"", "no member ''"},
      {"send.", "no member ''"},
      {"ticks[a.b]", "event has no member 'ticks[...]'"},
      {"counter[open", "the '[' is never closed"},
      {"arguments", "is a list"}};
  earl_trace *trace = NULL;
  assert_ok(earl_trace_open("examples/stencil", NULL, &trace));
  const earl_scope scope = {.trace = trace};
  earl_value value;
  for (size_t i = 0; i < EARL_COUNT(cases); i++)
    assert_refused(earl_get(scope, &earl_type_event, 0, cases[i][0], &value), cases[i][1]);
  assert_refused(earl_get(scope, &earl_type_visit, 0, "time", &value), "no visit has the id 0");
  assert_refused(earl_get(scope, &earl_type_wait, EARL_NIL, "time", &value), "need the result");
  assert_refused(earl_stream_find("mesage", &(earl_stream){0}), "did you mean 'message'?");
  assert_refused(earl_event_is(trace, 0, "mpi_sned", &(bool){0}), "did you mean 'mpi_send'?");
  assert_refused(earl_event_at(trace, 0, &value.cell), "there is no event 0");
  earl_trace_close(trace);
}

static void the_stencil_is_as_it_was_recorded(void **state) {
  (void)state;
  earl_trace *trace = NULL;
  assert_ok(earl_trace_open("examples/stencil", NULL, &trace));
  earl_id world = earl_definition_find(trace, &earl_type_communicator, "MPI_COMM_WORLD");
  assert_int_equal(cell_of(trace, &earl_type_communicator, world, "size"), 6);
  assert_int_equal(earl_communicator_location(trace, world, 4), 8); /* Each rank has two threads. */
  assert_int_equal(earl_communicator_rank(trace, world, 9), 4);
  assert_true(earl_communicator_location(trace, world, 6) == EARL_NIL);
  assert_true(earl_definition_find(trace, &earl_type_region, "absent") == EARL_NIL);
  assert_string_equal(earl_cell_string(cell_of(trace, &earl_type_location, 3, "node.class")),
                      "node");
  assert_string_equal(earl_cell_string(cell_of(trace, &earl_type_process, 3, "machine.class")),
                      "machine");
  assert_int_equal(earl_trace_kind_count(trace, "send"),
                   cell_of(trace, &earl_type_trace, 0, "message_count"));
  assert_int_equal(earl_trace_kind_count(trace, "no such kind"), -1);
  earl_trace_close(trace);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(members_yield_valid_cells),
                                     cmocka_unit_test(a_family_streams_the_events_that_are_of_it),
                                     cmocka_unit_test(attributes_and_properties_name_what_exists),
                                     cmocka_unit_test(members_are_unique_and_described),
                                     cmocka_unit_test(every_field_of_a_definition_is_a_member),
                                     cmocka_unit_test(bad_fields_are_explained),
                                     cmocka_unit_test(the_stencil_is_as_it_was_recorded)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
