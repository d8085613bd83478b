/* Summarises a result that is in memory. */
#include "report/summary.h"

#include <earl/replay.h>

static earl_error *add_scope(earl_summary *s, const earl_result *result) {
  const earl_trace *trace = result->trace;
  earl_label program = earl_trace_label(trace);
  s->program = program.text;
  s->path = earl_trace_path(trace);
  s->loss = trace->losses.count ? earl_text(&trace->defs, trace->losses.at[0]) : NULL;
  s->within = result->within;
  const char **texts[] = {&s->program, &s->path, &s->loss, &s->within};
  for (size_t i = 0; i < EARL_COUNT(texts); i++) EARL_TRY(earl_summary_keep(s, texts[i]));
  s->processes = (uint32_t)trace->defs.processes.count;
  s->locations = (uint32_t)trace->locations.count;
  s->threads = earl_thread_count(trace);
  s->duration = earl_time_at(trace, trace->facts.last_ticks);
  s->is_main_phase = result->is_main_phase;
  s->total_time = earl_result_total_time(result);
  earl_result_window(result, &s->from, &s->to);
  earl_trace_main_window(trace, &s->main_from, &s->main_to);
  EARL_EACH (place, trace->defs.places)
    EARL_TRY(earl_vec_push(&s->places, ((earl_summary_place){place->process, place->thread})));
  return earl_summary_add_duration(s);
}

static earl_error *add_callpaths(earl_summary *s, const earl_trace *trace) {
  EARL_AUTOMAP namesakes = {.slots.space = s->space}; // By a name's text: a call path that has it.
  EARL_TRY(earl_vec_resize(&s->callpaths, trace->callpaths.count));
  for (uint32_t i = 0; i < s->callpaths.count; i++) {
    const earl_callpath *path = &trace->callpaths.at[i];
    uint32_t namesake = earl_map_get(&namesakes, path->name, 0);
    s->callpaths.at[i] = (earl_named_path){earl_callpath_name(trace, i), path->parent};
    if (namesake != EARL_NONE) {
      s->callpaths.at[i].name = s->callpaths.at[namesake].name;
      continue;
    }
    EARL_TRY(earl_summary_keep(s, &s->callpaths.at[i].name));
    EARL_TRY(earl_map_put(&namesakes, path->name, 0, i));
  }
  return NULL;
}

static earl_error *add_metric(earl_summary *s, const earl_metric *metric,
                              earl_region_parts *parts) {
  earl_quantity q = {metric->name,
                     metric->title,
                     metric->unit,
                     .has_waits = metric->has_waits,
                     .parent = metric->parent
                                   ? earl_lexicon_find(&s->by_name, false, metric->parent->name)
                                   : EARL_NONE,
                     .total = earl_metric_value(metric, EARL_EVERY, EARL_EVERY),
                     .first_row = s->rows.count,
                     .row_count = metric->rows.count};
  double factor = earl_metric_scale(metric, earl_summary_sign(s, &q));
  const earl_row *peak = NULL;
  EARL_EACH (row, metric->rows) {
    earl_summary_row kept = {row->callpath, earl_metric_scale(metric, row->sum)};
    EARL_TRY(earl_vec_push(&s->rows, kept));
    if (!peak || row->sum > peak->sum) peak = row;
    if (factor != 0) EARL_TRY(earl_vec_push(parts, ((earl_region_part){*row, factor})));
  }
  if (peak) {
    const earl_cell largest = earl_row_largest(peak);
    q.peak = (earl_peak){peak->callpath, largest.location, earl_metric_scale(metric, peak->sum),
                         earl_metric_scale(metric, largest.value)};
  }
  return earl_summary_add(s, q);
}

static earl_error *add_account(earl_summary *s, const earl_account *account, bool is_within) {
  for (earl_side side = EARL_SIDE_HOST; account && side <= EARL_SIDE_DEVICE; side++) {
    if (side == EARL_SIDE_DEVICE && !earl_account_count(account, side)) continue;
    double seconds[EARL_LINE_TOTAL + 1];
    for (earl_account_line line = 0; line <= EARL_LINE_TOTAL; line++)
      seconds[line] = earl_account_seconds(account, side, EARL_EVERY, line);
    EARL_TRY(earl_summary_add_lines(s, is_within, side, seconds));
  }
  return NULL;
}

earl_error *earl_summary_create(const earl_result *result, earl_summary **ret) {
  EARL_CLEANUP(earl_summary_destroyp) earl_summary *s = calloc(1, sizeof *s);
  if (!s) return &earl_error_nomem;
  EARL_TRY(earl_space_create_like(result->trace->job.space, &s->space));
  s->rows.space = s->callpaths.space = s->regions.space = s->space;
  EARL_TRY(add_scope(s, result));
  EARL_TRY(add_callpaths(s, result->trace));
  EARL_EACH (figure, result->figures) {
    if (earl_summary_find(s, figure->name, true)) continue;
    EARL_TRY(earl_summary_add(s, (earl_quantity){figure->name, figure->title, figure->unit,
                                                 .is_figure = true, .parent = EARL_NONE,
                                                 .total = figure->value}));
  }
  EARL_TRY(add_account(s, earl_result_account(result), false));
  EARL_TRY(add_account(s, earl_result_within_account(result), true));
  EARL_CLEANUP(earl_vec_free) earl_region_parts parts = {.space = s->space};
  EARL_EACH (metric, result->metrics) EARL_TRY(add_metric(s, *metric, &parts));
  EARL_EACH (quantity, s->quantities) {
    if (earl_result_is_unmeasured(result, quantity->name))
      earl_summary_mark_unmeasured(s, quantity->name);
  }
  EARL_TRY(earl_summary_add_regions(s, &parts));
  *ret = EARL_TAKE(s);
  return NULL;
}
