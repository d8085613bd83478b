/* Arrow streams, decoded as the specification says, against the same rows in a table. */
#include "support/check.h"

#include <earl/earl.h>
#include <earl/lua.h>
#include <errno.h>
#include <math.h>

static bool cancelling;

static bool progress(void *data, const char *phase, double fraction) {
  (void)data, (void)phase, (void)fraction;
  return !cancelling;
}

static earl_trace *open_example(void) {
  earl_options *options = NULL;
  earl_trace *trace = NULL;
  assert_ok(earl_options_create(&options));
  earl_options_set_progress(options, progress, NULL);
  assert_ok(earl_trace_open("examples/stencil", options, &trace));
  earl_options_destroy(options);
  return trace;
}

static bool bit(const void *bits, int64_t i) { return ((const uint8_t *)bits)[i / 8] >> i % 8 & 1; }

static bool is_null(const struct ArrowArray *column, int64_t row) {
  return column->buffers[0] && !bit(column->buffers[0], row);
}

static void assert_text(const struct ArrowArray *column, int64_t row, const char *expected) {
  int32_t index = ((const int32_t *)column->buffers[1])[row];
  assert_in_range(index, 0, column->dictionary->length - 1);
  const int32_t *offsets = (const int32_t *)column->dictionary->buffers[1] + index;
  assert_int_equal(offsets[1] - offsets[0], strlen(expected));
  assert_memory_equal((const char *)column->dictionary->buffers[2] + *offsets, expected,
                      strlen(expected));
}

static void assert_cell(const struct ArrowArray *column, char format, int64_t row, earl_scope scope,
                        earl_value value) {
  char buffer[EARL_DESCRIPTION_SIZE];
  if (value.target && value.cell != EARL_NIL)
    assert_ok(earl_object_label(scope, value.target, value.cell, buffer, &value));
  assert_int_equal(is_null(column, row), value.cell == EARL_NIL);
  if (value.cell == EARL_NIL) return;
  const void *values = column->buffers[1];
  if (format == 'i') assert_text(column, row, earl_cell_string(value.cell));
  else if (format == 'b') assert_int_equal(bit(values, row), value.cell);
  else if (format == 'l') assert_int_equal(((const int64_t *)values)[row], value.cell);
  else
    assert_true(((const double *)values)[row] ==
                earl_cell_number(scope.trace, value.type, value.cell));
}

/* Reads and releases a stream. */
static void assert_stream(struct ArrowArrayStream *stream, const char *formats, earl_scope scope,
                          const earl_table *table) {
  struct ArrowSchema schema;
  assert_int_equal(stream->get_schema(stream, &schema), 0);
  assert_int_equal(schema.n_children, strlen(formats));
  for (size_t c = 0; formats[c]; c++) {
    assert_int_equal(*schema.children[c]->format, formats[c]);
    assert_string_equal(schema.children[c]->name, earl_table_column_name(table, c));
  }
  schema.release(&schema);
  size_t first = 0;
  for (struct ArrowArray batch; !stream->get_next(stream, &batch) && batch.release;) {
    for (size_t c = 0; formats[c]; c++) {
      int64_t nulls = 0;
      for (int64_t row = 0; row < batch.length; row++) {
        nulls += is_null(batch.children[c], row);
        assert_cell(batch.children[c], formats[c], row, scope,
                    (earl_value){earl_table_cell_type(table, c), earl_table_target(table, c),
                                 earl_table_cell(table, first + (size_t)row, c)});
      }
      assert_int_equal(batch.children[c]->null_count, nulls);
    }
    first += (size_t)batch.length;
    batch.release(&batch);
  }
  assert_int_equal(first, earl_table_row_count(table));
  stream->release(stream);
}

static void selections_and_tables_stream_their_rows(void **state) {
  (void)state;
  const char *fields[] = {"time", "kind",     "bytes",    "region",
                          "recv", "location", "callpath", "collective.is_blocking",
                          NULL};
  earl_trace *trace = open_example();
  earl_scope scope = {trace, NULL};
  earl_selection *events = NULL;
  earl_table *table = NULL;
  struct ArrowArrayStream stream;
  assert_ok(earl_selection_create(scope, "event", &events));
  assert_ok(earl_selection_table(events, fields, &table));
  assert_ok(earl_selection_to_arrow(events, fields, &stream));
  assert_stream(&stream, "gililiib", scope, table);
  assert_ok(earl_table_to_arrow(table, &stream));
  assert_stream(&stream, "gililiib", scope, table);
  earl_table_destroy(table);
  earl_selection_destroy(events);
  earl_trace_close(trace);
}

static void a_stream_outlives_its_result_and_a_column_its_stream(void **state) {
  (void)state;
  earl_trace *trace = open_example();
  earl_analysis *analysis = NULL;
  earl_result *result = NULL;
  earl_selection *waits = NULL;
  assert_ok(earl_analysis_create(&analysis));
  assert_ok(earl_lua_add_patterns(analysis, NULL, NULL, NULL));
  assert_ok(earl_analysis_run(analysis, trace, &result));
  assert_ok(earl_selection_create((earl_scope){trace, result}, "wait", &waits));
  earl_analysis_destroy(analysis);
  earl_result_destroy(result);
  earl_trace_close(trace);

  const char *fields[] = {"pattern", NULL};
  earl_table *table = NULL;
  struct ArrowArrayStream stream;
  assert_ok(earl_selection_table(waits, fields, &table));
  assert_ok(earl_selection_to_arrow(waits, fields, &stream));
  earl_selection_destroy(waits);
  char pattern[EARL_DESCRIPTION_SIZE];
  snprintf(pattern, sizeof pattern, "%s", earl_cell_string(earl_table_cell(table, 0, 0)));
  earl_table_destroy(table);

  struct ArrowArray batch;
  assert_int_equal(stream.get_next(&stream, &batch), 0);
  stream.release(&stream);
  struct ArrowArray column = *batch.children[0];
  batch.children[0]->release = NULL;
  batch.release(&batch);
  assert_text(&column, 0, pattern);
  column.release(&column);
}

static void a_cancelled_stream_says_so_and_stays_ended(void **state) {
  (void)state;
  earl_trace *trace = open_example();
  earl_selection *visits = NULL;
  struct ArrowArrayStream stream;
  struct ArrowArray batch;
  assert_ok(earl_selection_create((earl_scope){trace, NULL}, "visit", &visits));
  assert_ok(earl_selection_to_arrow(visits, (const char *[]){"region", NULL}, &stream));
  cancelling = true;
  assert_int_equal(stream.get_next(&stream, &batch), EINTR);
  cancelling = false;
  assert_int_equal(stream.get_next(&stream, &batch), EINTR);
  assert_string_equal(stream.get_last_error(&stream), "interrupted");
  stream.release(&stream);
  earl_selection_destroy(visits);
  earl_trace_close(trace);
}

static void values_find_their_types(void **state) {
  (void)state;
  const char *names[] = {"name", "number", NULL}, *units[] = {"", "bytes"};
  earl_value values[] = {{EARL_CELL_STRING, NULL, (intptr_t) "caf\xe9"},
                         {EARL_CELL_INTEGER, NULL, 3},
                         {EARL_CELL_STRING, NULL, EARL_NIL},
                         {EARL_CELL_NUMBER, NULL, 0}};
  memcpy(&values[3].cell, &(double){NAN}, sizeof(double));
  struct ArrowArrayStream stream;
  struct ArrowArray batch;
  assert_ok(earl_values_to_arrow(names, units, values, 2, &stream));
  assert_int_equal(stream.get_next(&stream, &batch), 0);
  assert_text(batch.children[0], 0, "caf\\xe9");
  assert_true(*(const double *)batch.children[1]->buffers[1] == 3);
  assert_true(is_null(batch.children[0], 1) && is_null(batch.children[1], 1));
  batch.release(&batch);
  stream.release(&stream);

  values[3] = values[0];
  earl_error *error = earl_values_to_arrow(names, units, values, 2, &stream);
  assert_non_null(strstr(earl_error_message(error), "the column 'number' must hold only"));
  earl_error_destroy(error);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(selections_and_tables_stream_their_rows),
      cmocka_unit_test(a_stream_outlives_its_result_and_a_column_its_stream),
      cmocka_unit_test(a_cancelled_stream_says_so_and_stays_ended),
      cmocka_unit_test(values_find_their_types)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
