/* Patterns that spell out their waits as expressions. Those are fields of the pattern, and its
 * detector is this file's. */
#include "analysis/batch.h"

enum { AT, FROM, TO, CAUSE, RESUME, CAUSE_RESUME };

static bool is_event(size_t argument) { return argument == AT || argument == CAUSE; }

static earl_error *report_waits(void *data, earl_batch *batch) {
  const earl_pattern *pattern = data;
  const int64_t *cells[EARL_WAIT_ARGUMENTS];
  int64_t origins[EARL_WAIT_ARGUMENTS];
  for (size_t a = 0; a < EARL_WAIT_ARGUMENTS; a++) {
    const earl_field *field = earl_batch_field(batch, pattern->wait_fields[a]);
    cells[a] = earl_batch_cells(batch, pattern->wait_fields[a]);
    origins[a] =
        field && field->cell_type == EARL_CELL_SECONDS ? batch->trace->facts.first_ticks : 0;
  }
  for (size_t i = 0; i < batch->count; i++) {
    int64_t v[EARL_WAIT_ARGUMENTS];
    for (size_t a = 0; a < EARL_WAIT_ARGUMENTS; a++)
      v[a] = !cells[a] || cells[a][i] == EARL_NIL ? EARL_NIL : cells[a][i] + origins[a];
    if (v[FROM] != EARL_NIL && v[TO] != EARL_NIL)
      EARL_TRY(
          earl_report_wait(batch, v[AT], v[FROM], v[TO], v[CAUSE], v[RESUME], v[CAUSE_RESUME]));
  }
  return NULL;
}

earl_error *earl_pattern_set_wait(earl_pattern *pattern, const char *at, const char *from,
                                  const char *to, const char *cause, const char *resume,
                                  const char *cause_resume) {
  if (!at || !from || !to)
    return earl_error_create(EARL_ERR_ARGUMENT, "a wait needs `at`, `from` and `to`");
  const char *const texts[EARL_WAIT_ARGUMENTS] = {at, from, to, cause, resume, cause_resume};
  for (size_t a = 0; a < EARL_WAIT_ARGUMENTS; a++) {
    size_t field = texts[a] ? 0 : SIZE_MAX;
    while (field < pattern->fields.count && strcmp(pattern->fields.at[field], texts[a]) != 0)
      field++;
    if (field == pattern->fields.count) EARL_TRY(earl_pattern_add_field(pattern, texts[a]));
    pattern->wait_fields[a] = field;
  }
  earl_pattern_set_detector(pattern, report_waits, pattern);
  return NULL;
}

earl_error *earl_plan_check_wait(const earl_plan_step *step) {
  static const char *const names[EARL_WAIT_ARGUMENTS] = {"at",    "from",   "to",
                                                         "cause", "resume", "cause_resume"};
  for (size_t a = 0; step->pattern->detect == report_waits && a < EARL_WAIT_ARGUMENTS; a++) {
    if (step->pattern->wait_fields[a] == SIZE_MAX) continue;
    const earl_field *field = step->fields.at[step->pattern->wait_fields[a]];
    const earl_type *target = field ? field->target : step->subject;
    const bool is_moment =
        field && (field->cell_type == EARL_CELL_INTEGER || field->cell_type == EARL_CELL_SECONDS);
    if ((field && earl_field_is_list(field)) ||
        !(is_event(a) ? target == &earl_type_event || target == &earl_type_visit : is_moment))
      return earl_error_create(EARL_ERR_PATTERN, "the wait's `%s` must be %s", names[a],
                               is_event(a) ? "one event or visit" : "ticks or an exact time");
  }
  return NULL;
}
