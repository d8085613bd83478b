/* Rows as CSV or JSON. */
#include "base/text.h"
#include "query/measure.h"
#include "query/table.h"

#include <inttypes.h>
#include <math.h>

struct earl_sheet {
  FILE *stream;
  bool is_json;
  EARL_VEC(char *) names;
  uint64_t written; /* Values so far. */
};

static void destroy_sheetp(earl_sheet **sheet) { earl_sheet_destroy(*sheet); }

earl_error *earl_sheet_create(FILE *stream, earl_row_format format, const char *const *names,
                              earl_sheet **ret) {
  if (!*names) return earl_error_create(EARL_ERR_ARGUMENT, "rows need at least one column");
  EARL_CLEANUP(destroy_sheetp) earl_sheet *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  *made = (earl_sheet){stream, .is_json = format == EARL_ROWS_JSON};
  for (; *names; names++) {
    EARL_TRY(earl_vec_reserve(&made->names, 1));
    if (!(made->names.at[made->names.count++] = strdup(*names))) return &earl_error_nomem;
  }
  if (made->is_json) putc('[', stream);
  for (size_t i = 0; !made->is_json && i < made->names.count; i++)
    earl_sheet_put_text(made, made->names.at[i]);
  *ret = EARL_TAKE(made);
  return NULL;
}

void earl_sheet_destroy(earl_sheet *sheet) {
  if (!sheet) return;
  EARL_EACH (name, sheet->names) free(*name);
  earl_vec_free(&sheet->names);
  free(sheet);
}

static void begin_value(const earl_sheet *self) {
  size_t column = self->written % self->names.count;
  if (self->written && (column || self->is_json)) putc(',', self->stream);
  if (!self->is_json) return;
  fputs(column ? " " : "\n  {", self->stream);
  earl_put_json(self->stream, self->names.at[column]);
  fputs(": ", self->stream);
}

static void end_value(earl_sheet *self) {
  if (++self->written % self->names.count == 0) putc(self->is_json ? '}' : '\n', self->stream);
}

void earl_sheet_put_text(earl_sheet *sheet, const char *text) {
  begin_value(sheet);
  (sheet->is_json ? earl_put_json : earl_put_csv)(sheet->stream, text);
  end_value(sheet);
}

static void put_plain(earl_sheet *self, const earl_trace *trace, earl_cell_type type,
                      int64_t cell) {
  begin_value(self);
  if (cell == EARL_NIL || !isfinite(earl_cell_raw(type, cell))) {
    /* An empty line would be no row to most readers of CSV. */
    fputs(self->is_json ? "null" : self->names.count == 1 ? "\"\"" : "", self->stream);
  } else if (type == EARL_CELL_BOOLEAN) fputs(cell ? "true" : "false", self->stream);
  else if (type == EARL_CELL_INTEGER) fprintf(self->stream, "%" PRId64, cell);
  else earl_put_number(self->stream, earl_cell_number(trace, type, cell));
  end_value(self);
}

earl_error *earl_object_label(earl_scope scope, const earl_type *type, earl_id id,
                              char buffer[EARL_DESCRIPTION_SIZE], earl_value *ret) {
  const char *member = type == &earl_type_event      ? "pos"
                       : type == &earl_type_callpath ? "path"
                                                     : "name";
  if (type == &earl_type_location) { /* As "3.1", a reader would confuse threads 1 and 10. */
    const earl_place *place = &scope.trace->defs.places.at[id];
    snprintf(buffer, EARL_DESCRIPTION_SIZE, "p%" PRIu32 "t%" PRIu32, place->process, place->thread);
  } else if (earl_member_find(type, member)) {
    return earl_get(scope, type, id, member, ret);
  } else {
    earl_describe(scope, type, id, buffer, EARL_DESCRIPTION_SIZE);
  }
  *ret = (earl_value){EARL_CELL_STRING, NULL, earl_string_cell(buffer)};
  return NULL;
}

static earl_error *put_object(earl_sheet *self, earl_scope scope, const earl_type *type,
                              earl_id id) {
  char buffer[EARL_DESCRIPTION_SIZE];
  earl_value label;
  EARL_TRY(earl_object_label(scope, type, id, buffer, &label));
  return earl_sheet_put_cell(self, scope, label.type, label.target, label.cell);
}

earl_error *earl_sheet_put_cell(earl_sheet *sheet, earl_scope scope, earl_cell_type type,
                                const earl_type *target, int64_t cell) {
  if (cell != EARL_NIL && type == EARL_CELL_OBJECT) return put_object(sheet, scope, target, cell);
  if (cell != EARL_NIL && type == EARL_CELL_STRING)
    earl_sheet_put_text(sheet, earl_cell_string(cell));
  else put_plain(sheet, scope.trace, type, cell);
  return NULL;
}

earl_error *earl_sheet_put_table(earl_sheet *sheet, const earl_table *table) {
  for (size_t i = 0; i < table->cells.count; i++) {
    const earl_table_column *heading = &table->headings.at[i % table->headings.count];
    EARL_TRY(earl_sheet_put_cell(sheet, table->scope, heading->type, heading->target,
                                 table->cells.at[i]));
  }
  return ferror(sheet->stream) ? earl_flush(sheet->stream) : NULL;
}

earl_error *earl_sheet_finish(earl_sheet *sheet) {
  if (sheet->is_json) fputs(sheet->written ? "\n]\n" : "]\n", sheet->stream);
  return earl_flush(sheet->stream);
}
