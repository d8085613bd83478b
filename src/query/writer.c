/* Rows as CSV or JSON. */
#include "base/text.h"
#include "query/measure.h"
#include "query/table.h"

#include <inttypes.h>
#include <math.h>

struct earl_writer {
  FILE *stream;
  bool is_json;
  EARL_VEC(char *) names;
  uint64_t written; /* Values so far. */
};

static void destroy_writerp(earl_writer **writer) { earl_writer_destroy(*writer); }

earl_error *earl_writer_create(FILE *stream, earl_row_format format, const char *const *names,
                               earl_writer **ret) {
  if (!*names) return earl_error_create(EARL_ERR_ARGUMENT, "rows need at least one column");
  EARL_CLEANUP(destroy_writerp) earl_writer *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  *made = (earl_writer){stream, .is_json = format == EARL_ROWS_JSON};
  for (; *names; names++) {
    EARL_TRY(earl_vec_reserve(&made->names, 1));
    if (!(made->names.at[made->names.count++] = strdup(*names))) return &earl_error_nomem;
  }
  if (made->is_json) putc('[', stream);
  for (size_t i = 0; !made->is_json && i < made->names.count; i++)
    earl_writer_put_text(made, made->names.at[i]);
  *ret = EARL_TAKE(made);
  return NULL;
}

void earl_writer_destroy(earl_writer *writer) {
  if (!writer) return;
  EARL_EACH (name, writer->names) free(*name);
  earl_vec_free(&writer->names);
  free(writer);
}

static void begin_value(const earl_writer *w) {
  size_t column = w->written % w->names.count;
  if (w->written && (column || w->is_json)) putc(',', w->stream);
  if (!w->is_json) return;
  fputs(column ? " " : "\n  {", w->stream);
  earl_put_json(w->stream, w->names.at[column]);
  fputs(": ", w->stream);
}

static void end_value(earl_writer *w) {
  if (++w->written % w->names.count == 0) putc(w->is_json ? '}' : '\n', w->stream);
}

void earl_writer_put_text(earl_writer *writer, const char *text) {
  begin_value(writer);
  (writer->is_json ? earl_put_json : earl_put_csv)(writer->stream, text);
  end_value(writer);
}

static void put_plain(earl_writer *w, const earl_trace *trace, earl_cell_type type, int64_t cell) {
  begin_value(w);
  if (cell == EARL_NIL || !isfinite(earl_cell_raw(type, cell))) {
    /* An empty line would be no row to most readers of CSV. */
    fputs(w->is_json ? "null" : w->names.count == 1 ? "\"\"" : "", w->stream);
  } else if (type == EARL_CELL_BOOLEAN) fputs(cell ? "true" : "false", w->stream);
  else if (type == EARL_CELL_INTEGER) fprintf(w->stream, "%" PRId64, cell);
  else earl_put_number(w->stream, earl_cell_number(trace, type, cell));
  end_value(w);
}

static earl_error *put_object(earl_writer *w, earl_scope scope, const earl_type *type, earl_id id) {
  const char *member = type == &earl_type_event      ? "pos"
                       : type == &earl_type_callpath ? "path"
                                                     : "name";
  char text[EARL_DESCRIPTION_SIZE];
  if (type == &earl_type_location) {
    const earl_place *place = &scope.trace->defs.places.at[id];
    snprintf(text, sizeof text, "%" PRIu32 ".%" PRIu32, place->process, place->thread);
  } else if (earl_member_find(type, member)) {
    earl_value value;
    EARL_TRY(earl_get(scope, type, id, member, &value));
    return earl_writer_put_cell(w, scope, value.type, value.target, value.cell);
  } else {
    earl_describe(scope, type, id, sizeof text, text);
  }
  earl_writer_put_text(w, text);
  return NULL;
}

earl_error *earl_writer_put_cell(earl_writer *writer, earl_scope scope, earl_cell_type type,
                                 const earl_type *target, int64_t cell) {
  if (cell != EARL_NIL && type == EARL_CELL_OBJECT) return put_object(writer, scope, target, cell);
  if (cell != EARL_NIL && type == EARL_CELL_STRING)
    earl_writer_put_text(writer, earl_cell_string(cell));
  else put_plain(writer, scope.trace, type, cell);
  return NULL;
}

earl_error *earl_writer_put_table(earl_writer *writer, const earl_table *table) {
  for (size_t i = 0; i < table->cells.count; i++) {
    const earl_heading *heading = &table->headings.at[i % table->headings.count];
    EARL_TRY(earl_writer_put_cell(writer, table->scope, heading->type, heading->target,
                                  table->cells.at[i]));
  }
  return ferror(writer->stream) ? earl_flush(writer->stream) : NULL;
}

earl_error *earl_writer_finish(earl_writer *writer) {
  if (writer->is_json) fputs(writer->written ? "\n]\n" : "]\n", writer->stream);
  return earl_flush(writer->stream);
}
