#include "report/summary.h"

#include <math.h>

static const char *step_in_paths(const void *data, uint32_t callpath, uint32_t *parent) {
  const earl_named_path *path = &((const earl_named_paths *)data)->at[callpath];
  *parent = path->parent;
  return path->name;
}

earl_tree earl_tree_of_paths(const earl_named_paths *paths) {
  return (earl_tree){paths, step_in_paths, paths->count};
}

void earl_summary_destroy(earl_summary *summary) {
  if (!summary) return;
  EARL_EACH (text, summary->texts.texts) free((char *)*text);
  earl_lexicon_free(&summary->texts);
  earl_lexicon_free(&summary->by_name);
  void *arrays[] = {&summary->callpaths, &summary->places, &summary->quantities, &summary->rows,
                    &summary->regions};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
  earl_space_destroy(summary->space);
  free(summary);
}

const earl_quantity *earl_summary_find(const earl_summary *summary, const char *name,
                                       bool is_figure) {
  uint32_t index = earl_lexicon_find(&summary->by_name, is_figure, name);
  return index == EARL_NONE ? NULL : &summary->quantities.at[index];
}

double earl_summary_value(const earl_summary *summary, const char *name, bool is_figure) {
  const earl_quantity *quantity = earl_summary_find(summary, name, is_figure);
  return quantity ? quantity->total : NAN;
}

bool earl_summary_is_main_phase(const earl_summary *summary) {
  return summary->is_main_phase || earl_summary_main_share(summary) >= 1;
}

double earl_summary_main_share(const earl_summary *s) {
  if (isnan(s->main_from) || isnan(s->main_to)) return NAN;
  double shared = fmin(s->to, s->main_to) - fmax(s->from, s->main_from);
  return s->to > s->from ? fmax(0, shared) / (s->to - s->from) : 1;
}

/* Building */

earl_error *earl_summary_keep(earl_summary *summary, const char **text) {
  if (!*text) return NULL;
  size_t length = strlen(*text), size = earl_valid_text(NULL, 0, *text, length) + 1;
  EARL_AUTOFREE char *copy = malloc(size);
  if (!copy) return &earl_error_nomem;
  earl_valid_text(copy, size, *text, length);
  uint32_t known = earl_lexicon_find(&summary->texts, 0, copy);
  if (known == EARL_NONE) EARL_TRY(earl_lexicon_add(&summary->texts, 0, copy));
  *text = known == EARL_NONE ? EARL_TAKE(copy) : summary->texts.texts.at[known];
  return NULL;
}

earl_error *earl_summary_add(earl_summary *s, earl_quantity quantity) {
  EARL_TRY(earl_summary_keep(s, &quantity.name));
  EARL_TRY(earl_summary_keep(s, &quantity.title));
  EARL_TRY(earl_summary_keep(s, &quantity.unit));
  EARL_TRY(earl_summary_keep(s, &quantity.unmeasured));
  quantity.root = quantity.parent == EARL_NONE ? (uint32_t)s->quantities.count
                                               : s->quantities.at[quantity.parent].root;
  EARL_TRY(earl_vec_push(&s->quantities, quantity));
  return earl_lexicon_add(&s->by_name, quantity.is_figure, quantity.name);
}

earl_error *earl_summary_add_duration(earl_summary *s) {
  return earl_summary_add(
      s, (earl_quantity){"duration", "Run time", "seconds", .is_figure = true, .parent = EARL_NONE,
                         .total = s->is_main_phase ? s->to - s->from : s->duration});
}

earl_error *earl_summary_add_lines(earl_summary *s, bool is_within, earl_side side,
                                   const double seconds[EARL_LINE_TOTAL + 1]) {
  static const char *const accounts[2][2] = {
      {"the threads' account", "the devices' account"},
      {"the threads' time within", "the devices' time within"}};
  const bool is_device = side == EARL_SIDE_DEVICE;
  for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++) {
    if (is_device && !earl_devices_have(line)) continue;
    const earl_label name = earl_label_format("%s%s%s", is_within ? "within_" : "",
                                              is_device ? "device_" : "", earl_line_name(line));
    if (earl_lexicon_find(&s->by_name, true, name.text) != EARL_NONE) continue;
    earl_quantity added = {name.text,
                           name.text,
                           "seconds",
                           .is_figure = true,
                           .parent = EARL_NONE,
                           .total = seconds[line],
                           .account = accounts[is_within][is_device],
                           .account_total = seconds[EARL_LINE_TOTAL]};
    if (isnan(seconds[EARL_LINE_WAITING]) && earl_line_may_hold_waits(line))
      added.unmeasured = "the analysis left out patterns that find waits";
    EARL_TRY(earl_summary_add(s, added));
  }
  return NULL;
}

int earl_summary_sign(const earl_summary *summary, const earl_quantity *metric) {
  if (!strcmp(metric->name, "execution")) return 1;
  for (uint32_t at = metric->parent; metric->has_waits && at != EARL_NONE;) {
    const earl_quantity *above = &summary->quantities.at[at];
    if (above->has_waits) return 0;
    if (!strcmp(above->name, "execution")) return -1;
    at = above->parent;
  }
  return 0;
}

/* Sums a chain of parts by location, in `seconds`, which is all 0 before and after. */
static double slowest_of(const earl_region_part *parts, const uint32_t *next, uint32_t first,
                         double *seconds) {
  double slowest = 0;
  for (uint32_t at = first; at != EARL_NONE; at = next[at])
    EARL_EACH_CELL (cell, &parts[at].row) seconds[cell.location] += parts[at].factor * cell.value;
  for (uint32_t at = first; at != EARL_NONE; at = next[at]) {
    EARL_EACH_CELL (cell, &parts[at].row) {
      if (seconds[cell.location] > slowest) slowest = seconds[cell.location];
      seconds[cell.location] = 0;
    }
  }
  return slowest;
}

earl_error *earl_summary_add_regions(earl_summary *s, const earl_region_parts *parts) {
  EARL_AUTOMAP chains = {.slots.space =
                             s->space}; // By the address of a name: the last part that has it.
  EARL_AUTOVEC(uint32_t) next = {0};
  EARL_AUTOVEC(double) seconds = {0};
  EARL_TRY(earl_vec_fill(&seconds, s->places.count, 0));
  EARL_EACH (part, *parts) {
    const char *name = s->callpaths.at[part->row.callpath].name;
    uint32_t earlier = earl_map_get(&chains, (uintptr_t)name, 0);
    if (earlier == EARL_NONE)
      EARL_TRY(earl_vec_push(&s->regions, ((earl_summary_region){name, 0})));
    EARL_TRY(earl_map_put(&chains, (uintptr_t)name, 0, (uint32_t)next.count));
    EARL_TRY(earl_vec_push(&next, earlier));
  }
  EARL_EACH (region, s->regions) {
    uint32_t first = earl_map_get(&chains, (uintptr_t)region->name, 0);
    region->slowest = slowest_of(parts->at, next.at, first, seconds.at);
  }
  return NULL;
}

/* Describing */

earl_label earl_summary_scope(const earl_summary *s) {
  double from = s->is_main_phase ? s->main_from : 0;
  double to = s->is_main_phase ? s->main_to : s->duration;
  earl_label scope = earl_label_format("%s", s->is_main_phase ? ", main phase only" : "");
  if (s->from > from || s->to < to)
    scope = earl_label_format("%s, only from %s", scope.text, earl_label_span(s->from, s->to).text);
  if (s->within)
    scope = earl_label_format("%s, only within %s", scope.text, earl_label_cut(s->within, 60).text);
  return scope;
}

void earl_say_summary(earl_screen *screen, const char *role, const earl_summary *summary) {
  earl_line(screen, 0);
  earl_column(screen, EARL_FAINT, -8, role);
  earl_hang(screen);
  earl_say(screen, EARL_STRONG, "%s", summary->program);
  earl_say(screen, EARL_PLAIN, ": %s on %s",
           earl_label_seconds(earl_summary_value(summary, "duration", true)).text,
           earl_label_plural(summary->processes, "process", "processes").text);
  if (summary->threads > summary->processes)
    earl_say(screen, EARL_PLAIN, " with %s threads", earl_label_count(summary->threads).text);
  earl_say(screen, EARL_PLAIN, "%s ", earl_summary_scope(summary).text);
  earl_say(screen, EARL_FAINT, "(%s)", summary->path);
  if (summary->has_unseen) {
    earl_line(screen, screen->indent);
    earl_say(screen, EARL_BAD, "some waiting is unmeasured");
    earl_say(screen, EARL_PLAIN, ", as calls hold no records");
  }
  if (!summary->loss) return;
  earl_line(screen, screen->indent);
  earl_say(screen, EARL_BAD, "partial result: ");
  earl_say(screen, EARL_PLAIN, "%s", summary->loss);
}

void earl_say_unlike(earl_screen *screen, const earl_summary *a, const earl_summary *b) {
  bool is_same_phase = a->is_main_phase == b->is_main_phase ||
                       (earl_summary_is_main_phase(a) && earl_summary_is_main_phase(b));
  if (is_same_phase && !strcmp(a->within ? a->within : "", b->within ? b->within : "")) return;
  earl_say_warning(screen, "the runs were narrowed differently; analyse both with the same "
                           "--phase and --within");
}

void earl_json_run(earl_json *json, const earl_summary *summary) {
  earl_json_text(json, "path", summary->path);
  earl_json_number(json, "processes", summary->processes);
  earl_json_number(json, "locations", summary->locations);
  earl_json_number(json, "threads", summary->threads);
  earl_json_text(json, "phase", summary->is_main_phase ? "main" : "all");
  earl_json_text(json, "within", summary->within);
  if (!summary->loss) return;
  earl_json_array(json, "partial");
  earl_json_text(json, NULL, summary->loss);
  earl_json_end(json);
}

void earl_json_summary(earl_json *json, const char *key, const earl_summary *summary) {
  earl_json_record(json, key);
  earl_json_run(json, summary);
  earl_json_end(json);
}

void earl_summary_mark_unmeasured(earl_summary *summary, const char *name) {
  summary->has_unseen = true;
  for (int is_figure = 0; is_figure < 2; is_figure++) {
    earl_quantity *quantity = (earl_quantity *)earl_summary_find(summary, name, is_figure);
    if (quantity) quantity->unmeasured = "calls that it depends on hold no records";
  }
  const earl_label within = earl_label_format("within_%s", name);
  if (earl_summary_find(summary, within.text, true))
    earl_summary_mark_unmeasured(summary, within.text);
}
