/* The saved result; doc/json.md is its schema. */
#include "report/formats.h"
#include "store/landmarks.h"

#include <earl/account.h>
#include <earl/replay.h>

uint32_t earl_thread_count(const earl_trace *trace) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < trace->locations.count; i++) count += earl_is_thread(trace, i);
  return count;
}

void earl_json_scope(earl_json *json, const earl_result *result) {
  const earl_trace *trace = result->trace;
  earl_json_object(json, "trace");
  earl_json_trace(json, trace);
  earl_json_end(json);
  double from, to;
  earl_result_window(result, &from, &to);
  earl_json_number(json, "from", from);
  earl_json_number(json, "to", to);
  earl_trace_main_window(trace, &from, &to);
  earl_json_number(json, "main_from", from);
  earl_json_number(json, "main_to", to);
  earl_json_text(json, "phase", result->is_main_phase ? "main" : "all");
  earl_json_text(json, "within", result->within);
  earl_json_number(json, "threads", earl_thread_count(trace));
  earl_json_number(json, "total_time", earl_result_total_time(result));
}

void earl_json_figures(earl_json *json, const earl_result *result) {
  earl_json_array(json, "figures");
  EARL_EACH (figure, result->figures) {
    earl_json_record(json, NULL);
    earl_json_text(json, "name", figure->name);
    earl_json_text(json, "title", figure->title);
    earl_json_text(json, "unit", figure->unit);
    earl_json_number(json, "value", figure->value);
    earl_json_end(json);
  }
  earl_json_end(json);
}

static void write_side(earl_json *json, const char *key, const earl_account *account,
                       earl_side side) {
  if (side == EARL_SIDE_DEVICE && !earl_account_count(account, side)) {
    earl_json_text(json, key, NULL);
    return;
  }
  earl_json_record(json, key);
  for (earl_account_line line = 0; line <= EARL_LINE_TOTAL; line++) {
    if (side == EARL_SIDE_HOST || earl_devices_have(line))
      earl_json_number(json, earl_line_name(line),
                       earl_account_seconds(account, side, EARL_EVERY, line));
  }
  earl_json_end(json);
}

void earl_json_account(earl_json *json, const char *key, const earl_account *account) {
  double from, to;
  earl_account_window(account, &from, &to);
  earl_json_object(json, key);
  earl_json_number(json, "from", from);
  earl_json_number(json, "to", to);
  earl_json_number(json, "threads", earl_account_count(account, EARL_SIDE_HOST));
  earl_json_number(json, "devices", earl_account_count(account, EARL_SIDE_DEVICE));
  write_side(json, "host", account, EARL_SIDE_HOST);
  write_side(json, "device", account, EARL_SIDE_DEVICE);
  earl_json_end(json);
}

void earl_json_unmeasured(earl_json *json, const earl_result *result) {
  earl_json_list(json, "unmeasured");
  for (earl_account_line line = 0; result->trace->unseen.count && line < EARL_LINE_TOTAL; line++)
    if (earl_result_is_unmeasured(result, earl_line_name(line)))
      earl_json_text(json, NULL, earl_line_name(line));
  EARL_EACH (figure, result->figures) {
    if (earl_result_is_unmeasured(result, figure->name)) earl_json_text(json, NULL, figure->name);
  }
  EARL_EACH (metric, result->metrics) {
    if (earl_result_is_unmeasured(result, (*metric)->name))
      earl_json_text(json, NULL, (*metric)->name);
  }
  earl_json_end(json);
}

static void write_findings(earl_json *json, const earl_result *result) {
  earl_json_array(json, "findings");
  EARL_EACH (finding, result->findings) {
    earl_json_record(json, NULL);
    earl_json_text(json, "property", finding->property);
    earl_json_text(json, "metric", finding->metric ? finding->metric->name : NULL);
    earl_json_index(json, "callpath", finding->callpath);
    earl_json_number(json, "severity", finding->severity);
    earl_json_number(json, "confidence", finding->confidence);
    earl_json_text(json, "text", finding->text);
    earl_json_end(json);
  }
  earl_json_end(json);
}

void earl_json_origin(earl_json *json, earl_phase phase, const earl_origin *origin) {
  static const char *const phases[] = {"main", "startup", "shutdown"};
  static const char *const figures[] = {"cost",          "direct",        "propagated",
                                        "location_cost", "gain_balanced", "gain_halved"};
  const earl_metric *metric = earl_origin_metric(origin);
  earl_json_text(json, "phase", phases[phase]);
  earl_json_index(json, "callpath", earl_origin_callpath(origin));
  earl_json_index(json, "location", earl_origin_location(origin));
  earl_json_text(json, "metric", metric ? metric->name : NULL);
  for (earl_origin_figure figure = 0; figure < EARL_COUNT(figures); figure++)
    earl_json_number(json, figures[figure], earl_origin_seconds(origin, figure));
}

static void write_origins(earl_json *json, const earl_result *result) {
  earl_json_array(json, "origins");
  for (earl_phase phase = EARL_PHASE_MAIN; phase <= EARL_PHASE_SHUTDOWN; phase++) {
    const earl_origin *origin;
    for (size_t i = 0; (origin = earl_result_origin(result, phase, i)); i++) {
      earl_json_record(json, NULL);
      earl_json_origin(json, phase, origin);
      earl_json_end(json);
    }
  }
  earl_json_end(json);
}

static void write_locations(earl_json *json, const earl_trace *trace) {
  earl_json_array(json, "locations");
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    earl_json_record(json, NULL);
    earl_json_number(json, "process", trace->defs.places.at[location].process);
    earl_json_number(json, "thread", trace->defs.places.at[location].thread);
    earl_json_text(json, "name", earl_location_name(trace, location));
    earl_json_end(json);
  }
  earl_json_end(json);
}

static void write_callpaths(earl_json *json, const earl_trace *trace) {
  earl_json_array(json, "callpaths");
  for (uint32_t callpath = 0; callpath < trace->callpaths.count; callpath++) {
    const earl_region *region = earl_callpath_region(trace, callpath);
    const char *file = earl_text(&trace->defs, region->file);
    earl_json_record(json, NULL);
    earl_json_text(json, "name", earl_callpath_name(trace, callpath));
    earl_json_index(json, "parent", trace->callpaths.at[callpath].parent);
    if (*file) earl_json_text(json, "file", file);
    if (region->line) earl_json_index(json, "line", region->line);
    earl_json_end(json);
  }
  earl_json_end(json);
}

static void write_row(earl_json *json, const earl_metric *metric, const earl_row *row) {
  const earl_cell largest = earl_row_largest(row);
  earl_json_record(json, NULL);
  earl_json_number(json, "callpath", row->callpath);
  earl_json_number(json, "sum", earl_metric_scale(metric, row->sum));
  earl_json_number(json, "max", earl_metric_scale(metric, largest.value));
  earl_json_number(json, "max_location", largest.location);
  earl_json_list(json, "locations");
  EARL_EACH_CELL (cell, row) earl_json_number(json, NULL, cell.location);
  earl_json_end(json);
  earl_json_list(json, "values");
  EARL_EACH_CELL (cell, row) earl_json_number(json, NULL, earl_metric_scale(metric, cell.value));
  earl_json_end(json);
  earl_json_end(json);
}

void earl_json_metric(earl_json *json, const earl_metric *metric) {
  earl_json_text(json, "name", metric->name);
  earl_json_text(json, "title", metric->title);
  earl_json_text(json, "unit", metric->unit);
  earl_json_text(json, "parent", metric->parent ? metric->parent->name : NULL);
  earl_json_text(json, "description", metric->description);
  earl_json_text(json, "advice", metric->advice);
  earl_json_number(json, "total", earl_metric_value(metric, EARL_EVERY, EARL_EVERY));
}

typedef struct {
  earl_json json;
  const earl_result *result;
} document;

static earl_error *write_metrics(void *context, size_t task, earl_worker *worker) {
  (void)task;
  document *d = context;
  size_t count = d->result->metrics.count;
  earl_json_array(&d->json, "metrics");
  for (size_t i = 0; i < count; i++) {
    const earl_metric *metric = d->result->metrics.at[i];
    earl_json_object(&d->json, NULL);
    earl_json_metric(&d->json, metric);
    earl_json_bool(&d->json, "has_waits", metric->has_waits);
    earl_json_array(&d->json, "rows");
    EARL_EACH (row, metric->rows) {
      write_row(&d->json, metric, row);
      EARL_TRY(earl_worker_poll(worker, (double)i / (double)count));
    }
    earl_json_end(&d->json);
    earl_json_end(&d->json);
  }
  earl_json_end(&d->json);
  return NULL;
}

earl_error *earl_write_json(const earl_result *result, FILE *stream) {
  document d = {{.stream = stream}, result};
  earl_json_document(&d.json, EARL_RESULT_FORMAT);
  earl_json_scope(&d.json, result);
  EARL_TRY(earl_json_audit(&d.json, result));
  earl_json_unmeasured(&d.json, result);
  earl_json_account(&d.json, "account", result->account);
  if (result->within_account) earl_json_account(&d.json, "within_account", result->within_account);
  earl_json_figures(&d.json, result);
  write_findings(&d.json, result);
  write_origins(&d.json, result);
  EARL_TRY(earl_json_gpus(&d.json, result, SIZE_MAX));
  EARL_TRY(earl_json_meters(&d.json, result, SIZE_MAX));
  EARL_TRY(earl_json_measurement(&d.json, result, SIZE_MAX));
  write_locations(&d.json, result->trace);
  write_callpaths(&d.json, result->trace);
  EARL_TRY(earl_parallel_for(&result->trace->job, "writing", 1, write_metrics, &d));
  earl_json_end(&d.json);
  return NULL;
}
