#include "query/measure.h"

#include <math.h>

earl_error *earl_field_open(earl_scope scope, const earl_type *type, const char *path,
                            earl_field **ret) {
  EARL_TRY(earl_field_create(type, path, ret));
  if (earl_field_is_list(*ret))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is a list, and a single value is needed",
                             path);
  return earl_field_prepare(*ret, scope);
}

static earl_cut cut_of(const earl_selection *selection, const char *path) {
  if (!selection->timing.start) return EARL_CUT_NOT;
  if (!strcmp(path, "time")) return EARL_CUT_TIME;
  if (!strcmp(path, "duration")) return EARL_CUT_DURATION;
  bool is_exclusive = !strcmp(path, "exclusive") && selection->type == &earl_type_visit;
  return is_exclusive ? EARL_CUT_EXCLUSIVE : EARL_CUT_NOT;
}

static earl_error *switch_to_name(earl_measure *measure, const char *path) {
  const earl_selection *s = measure->selection;
  char *named;
  if (asprintf(&named, "%s.name", path) < 0) return &earl_error_nomem;
  earl_field_destroy(EARL_TAKE(measure->field));
  earl_error *error = earl_field_open(s->scope, s->type, named, &measure->field);
  free(named);
  return error;
}

earl_error *earl_measure_init(earl_measure *measure, const earl_selection *selection,
                              const char *path, earl_measure_use use) {
  *measure = (earl_measure){selection, .cut = cut_of(selection, path)};
  EARL_TRY(earl_field_open(selection->scope, selection->type, path, &measure->field));
  if (use == EARL_MEASURE_KEY && earl_field_target(measure->field) == &earl_type_region)
    EARL_TRY(switch_to_name(measure, path));
  measure->type = earl_field_cell_type(measure->field);
  if (use == EARL_MEASURE_NUMBER &&
      (measure->type == EARL_CELL_STRING || measure->type == EARL_CELL_OBJECT))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is not a number", path);
  return NULL;
}

void earl_measure_deinit(earl_measure *measure) { earl_field_destroy(EARL_TAKE(measure->field)); }

const char *earl_measure_unit(const earl_measure *measure) {
  if (measure->type == EARL_CELL_SECONDS) return "seconds";
  return strstr(earl_field_name(measure->field), "bytes") ? "bytes" : "";
}

earl_pieces earl_pieces_start(const earl_measure *measure, earl_id id, int64_t start,
                              int64_t stop) {
  const earl_selection *s = measure->selection;
  earl_pieces pieces = {.resume = earl_max(start, s->from), .stop = earl_min(stop, s->to)};
  if (measure->cut == EARL_CUT_EXCLUSIVE) {
    pieces.l = earl_location_of(s->scope.trace, id);
    pieces.enter = pieces.callee = earl_id_index(id);
  }
  return pieces;
}

bool earl_pieces_next(earl_pieces *p) {
  while (p->resume < p->stop) {
    p->from = p->resume;
    p->to = p->resume = p->stop;
    if (p->l && earl_next_callee(p->l, p->enter, &p->callee)) {
      p->to = earl_min(p->stop, earl_ticks(p->l, p->callee));
      p->resume = earl_max(p->from, earl_ticks(p->l, earl_end_of(p->l, p->callee)));
    }
    if (p->from < p->to) return true;
  }
  return false;
}

static void cut_to_window(const earl_measure *measure, const earl_id *ids, size_t count,
                          int64_t *cells) {
  const earl_selection *s = measure->selection;
  int64_t starts[EARL_BATCH], stops[EARL_BATCH];
  earl_field_read(s->timing.start, s->scope, ids, count, starts);
  earl_field_read(s->timing.stop, s->scope, ids, count, stops);
  for (size_t i = 0; i < count; i++) {
    if (cells[i] == EARL_NIL || (starts[i] >= s->from && stops[i] <= s->to)) continue;
    if (measure->cut == EARL_CUT_TIME) {
      cells[i] += earl_max(0, s->from - starts[i]);
      continue;
    }
    cells[i] = 0;
    for (earl_pieces p = earl_pieces_start(measure, ids[i], starts[i], stops[i]);
         earl_pieces_next(&p);)
      cells[i] += p.to - p.from;
  }
}

void earl_measure_read(const earl_measure *measure, const earl_id *ids, size_t count,
                       int64_t *cells) {
  earl_field_read(measure->field, measure->selection->scope, ids, count, cells);
  if (measure->cut != EARL_CUT_NOT && earl_selection_has_window(measure->selection))
    cut_to_window(measure, ids, count, cells);
  for (size_t i = 0; measure->type == EARL_CELL_NUMBER && i < count; i++)
    if (isnan(earl_cell_raw(EARL_CELL_NUMBER, cells[i]))) cells[i] = EARL_NIL;
}
