#include "query/measure.h"

static earl_cut cut_of(const earl_selection *selection, const char *name) {
  if (!selection->timing.start) return EARL_CUT_NOT;
  if (!strcmp(name, "time")) return EARL_CUT_TIME;
  if (!strcmp(name, "duration")) return EARL_CUT_DURATION;
  bool is_exclusive = !strcmp(name, "exclusive") && selection->type == &earl_type_visit;
  return is_exclusive ? EARL_CUT_EXCLUSIVE : EARL_CUT_NOT;
}

/* That of a field which is one member, or another name for one. */
static earl_cut cut_of_field(const earl_selection *selection, const earl_field *field) {
  while (field->step_count == 1) field = field->steps[0];
  bool is_member = !field->step_count && !field->key && (!field->data || field->data == selection);
  return is_member ? cut_of(selection, field->name) : EARL_CUT_NOT;
}

earl_error *earl_measure_init(earl_measure *measure, const earl_selection *selection,
                              const char *path, earl_measure_use use) {
  *measure = (earl_measure){.selection = selection};
  earl_namespace names = {.columns = selection->columns,
                          .window = use == EARL_MEASURE_WHOLE ? NULL : selection};
  EARL_TRY(earl_field_open(names, selection->scope, selection->type, path, &measure->field));
  if (use == EARL_MEASURE_KEY && earl_field_target(measure->field) == &earl_type_region)
    earl_field_extend(measure->field, earl_type_label(&earl_type_region));
  measure->type = earl_field_cell_type(measure->field);
  if (names.window) measure->cut = cut_of_field(selection, measure->field);
  if (use == EARL_MEASURE_NUMBER &&
      (measure->type == EARL_CELL_STRING || measure->type == EARL_CELL_OBJECT))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is not a number", path);
  return NULL;
}

void earl_measure_deinit(earl_measure *measure) { earl_field_destroy(EARL_TAKE(measure->field)); }

const char *earl_measure_unit(const earl_measure *measure) {
  return earl_field_unit(measure->field);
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

static void cut_batch(const earl_measure *whole, const earl_field *member, const earl_id *ids,
                      size_t count, int64_t *cells) {
  const earl_selection *s = whole->selection;
  int64_t starts[EARL_BATCH], stops[EARL_BATCH], values[EARL_BATCH];
  earl_field_read(member, s->scope, ids, count, values);
  earl_field_read(s->timing.start, s->scope, ids, count, starts);
  earl_field_read(s->timing.stop, s->scope, ids, count, stops);
  for (size_t i = 0; i < count; i++) {
    if (values[i] == EARL_NIL || (starts[i] >= s->from && stops[i] <= s->to)) continue;
    if (whole->cut == EARL_CUT_TIME) {
      values[i] += earl_max(0, s->from - starts[i]);
      continue;
    }
    values[i] = 0;
    for (earl_pieces p = earl_pieces_start(whole, ids[i], starts[i], stops[i]);
         earl_pieces_next(&p);)
      values[i] += p.to - p.from;
  }
  memcpy(cells, values, count * sizeof *cells);
}

static void read_cut(const earl_field *member, earl_scope scope, const earl_id *ids, size_t count,
                     int64_t *cells) {
  (void)scope;
  const earl_selection *s = member->data;
  const earl_measure whole = {s, .cut = cut_of(s, member->name)};
  for (size_t first = 0; first < count; first += EARL_BATCH)
    cut_batch(&whole, earl_member_find(s->type, member->name), ids + first,
              earl_batch_size(count - first), cells + first);
}

void earl_window_cut(const earl_selection *selection, earl_field *member) {
  if (!earl_selection_has_window(selection) || !cut_of(selection, member->name)) return;
  member->read = read_cut;
  member->data = selection;
}

void earl_measure_read(const earl_measure *measure, const earl_id *ids, size_t count,
                       int64_t *cells) {
  earl_field_read(measure->field, measure->selection->scope, ids, count, cells);
  for (size_t i = 0; measure->type == EARL_CELL_NUMBER && i < count; i++)
    cells[i] = earl_cell_tidy(EARL_CELL_NUMBER, cells[i]);
}
