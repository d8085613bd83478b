/* The report for people: one screen that leads with the verdict. */
#include "report/text.h"

#include "report/formats.h"

void earl_say_cost(const earl_report *r, double seconds) {
  earl_line(r->screen, 0);
  earl_column(r->screen, EARL_STRONG, 9, earl_label_seconds(seconds).text);
  earl_column(r->screen, EARL_PLAIN, 6,
              r->total > 0 ? earl_label_share(seconds / r->total).text : "");
  earl_hang(r->screen);
}

void earl_say_noted_callpath(const earl_report *r, uint32_t callpath, const char *note) {
  earl_screen *screen = r->screen;
  const earl_label aside =
      *note ? earl_label_format("%s", note) : earl_source_label(r->trace, callpath);
  size_t taken = screen->column + screen->spaces + strlen(aside.text) + strlen(" ()");
  size_t room = taken + 24 < screen->width ? screen->width - taken : 24;
  earl_say(screen, EARL_NAME, "%s", earl_path_label(earl_tree_of(r->trace), callpath, room).text);
  if (*aside.text) earl_say(screen, EARL_FAINT, " (%s)", aside.text);
}

void earl_say_callpath(const earl_report *r, uint32_t callpath) {
  earl_say_noted_callpath(r, callpath, "");
}

static void say_run(const earl_report *r) {
  const earl_trace *trace = r->trace;
  size_t processes = trace->defs.processes.count, locations = trace->locations.count;
  earl_say(r->screen, EARL_STRONG, "%s", earl_trace_label(trace).text);
  if (trace->losses.count) earl_say(r->screen, EARL_BAD, " (partial)");
  earl_say(r->screen, EARL_PLAIN, ": %s on %s",
           earl_label_seconds(earl_time_at(trace, trace->facts.last_ticks)).text,
           earl_label_plural((double)processes, "process", "processes").text);
  if (locations != processes)
    earl_say(r->screen, EARL_PLAIN, " (%s)",
             earl_label_plural((double)locations, "location", "locations").text);
  earl_say(r->screen, EARL_PLAIN, ", %s",
           earl_label_plural((double)trace->facts.event_count, "event", "events").text);
  double from, to;
  earl_result_window(r->result, &from, &to);
  if (r->result->from > trace->facts.first_ticks || r->result->to < trace->facts.last_ticks)
    earl_say(r->screen, EARL_PLAIN, "; only %sfrom %s",
             r->result->is_main_phase ? "the main phase, " : "", earl_label_span(from, to).text);
  if (r->result->within) earl_say(r->screen, EARL_PLAIN, "; only within %s", r->result->within);
}

static void say_warnings(const earl_report *r) {
  char warning[EARL_WARNING_SIZE];
  for (size_t i = 0; earl_warning(r->trace, i, warning, sizeof warning); i++)
    earl_say_warning(r->screen, warning);
  for (size_t next = 0; earl_next_overdraft(r->result, &next, warning, sizeof warning);)
    earl_say_warning(r->screen, warning);
}

static bool is_loss(const earl_losses *losses, const earl_metric *metric) {
  EARL_EACH (loss, *losses) {
    if (loss->metric == metric) return true;
  }
  return false;
}

static bool is_users_own(const earl_metric *metric) {
  return metric->source && !earl_metric_is_standard(metric);
}

/* What the user asked for by name, and the user's own metrics that are not shown yet. */
static void say_metrics(const earl_report *r, const earl_losses *losses) {
  bool is_selection = !earl_result_find_metric(r->result, "execution"), any = false;
  EARL_EACH (entry, r->result->metrics) {
    const earl_metric *metric = *entry;
    if (!is_selection && (!is_users_own(metric) || is_loss(losses, metric))) continue;
    if (!any) earl_heading(r->screen, is_selection ? "Metrics" : "Your patterns");
    any = true;
    earl_line(r->screen, 0);
    earl_column(
        r->screen, EARL_STRONG, 17,
        earl_label_value(earl_metric_value(metric, EARL_EVERY, EARL_EVERY), metric->unit).text);
    earl_hang(r->screen);
    earl_say(r->screen, EARL_PLAIN, "%*s%s", is_selection ? 2 * (int)metric->depth : 0, "",
             metric->title);
    earl_say(r->screen, EARL_FAINT, " (%s)", metric->name);
    if (is_selection || !metric->rows.count) continue;
    const earl_row *row = earl_metric_row(metric, earl_worst_callpath(metric));
    earl_say_place(r, metric, row->callpath, earl_metric_scale(metric, row->sum),
                   earl_bearers_label(metric, row));
  }
}

static void say_figure(const earl_report *r, const earl_figure *figure, const char *title) {
  bool is_low = !strcmp(figure->unit, "ratio") && figure->value < 0.8;
  earl_say(r->screen, EARL_PLAIN, "%s ", title);
  earl_say(r->screen, is_low ? EARL_BAD : EARL_STRONG, "%s",
           earl_label_value(figure->value, figure->unit).text);
}

static const struct {
  const char *name, *title;
} factors[] = {{"parallel_efficiency", "parallel"},
               {"load_balance", "= load balance"},
               {"serialisation_efficiency", "x serialisation"},
               {"transfer_efficiency", "x transfer"},
               {"communication_efficiency", "x communication"}};

/* Says one product of efficiencies; communication stands in where its two factors are missing. */
static void say_product(const earl_report *r, const char *prefix, const char *label) {
  size_t said = 0;
  for (size_t i = 0; i < EARL_COUNT(factors) && said + 1 < EARL_COUNT(factors); i++) {
    const earl_figure *figure =
        earl_find_figure(r->result, earl_label_format("%s%s", prefix, factors[i].name).text);
    if (!figure) continue;
    if (!said++) {
      earl_line(r->screen, 2);
      earl_column(r->screen, EARL_PLAIN, -7, label);
      earl_hang(r->screen);
    }
    say_figure(r, figure, factors[i].title);
    r->screen->spaces++;
  }
}

static bool is_efficiency(const char *name) {
  if (!strncmp(name, "within_", 7) || !strncmp(name, "device_", 7)) return true;
  if (!strncmp(name, "mpi_", 4) || !strncmp(name, "omp_", 4)) name += 4;
  for (size_t i = 0; i < EARL_COUNT(factors); i++)
    if (!strcmp(name, factors[i].name)) return true;
  return !strcmp(name, "efficiency_from") || !strcmp(name, "efficiency_to");
}

static void say_device_figures(const earl_report *r) {
  static const char *const names[][2] = {{"parallel_efficiency", "parallel"},
                                         {"load_balance", "= load balance"},
                                         {"communication_efficiency", "x communication"},
                                         {"orchestration_efficiency", "x orchestration"},
                                         {"offload_efficiency", "and offload"}};
  for (size_t i = 0; i < EARL_COUNT(names); i++) {
    const earl_figure *figure =
        earl_find_figure(r->result, earl_label_format("device_%s", names[i][0]).text);
    if (!figure && !i) return;
    if (!i) {
      earl_line(r->screen, 2);
      earl_column(r->screen, EARL_PLAIN, -7, "Devices");
      earl_hang(r->screen);
    }
    if (figure) say_figure(r, figure, names[i][1]);
    r->screen->spaces += figure != NULL;
  }
}

static void say_figures(const earl_report *r) {
  const earl_figure *from = earl_find_figure(r->result, "efficiency_from");
  if (!r->result->figures.count) return;
  earl_heading(r->screen, from ? "Efficiency" : "Figures");
  say_product(r, "", "Run");
  say_product(r, "mpi_", "MPI");
  say_product(r, "omp_", "OpenMP");
  say_device_figures(r);
  EARL_EACH (figure, r->result->figures) {
    if (is_efficiency(figure->name)) continue;
    earl_line(r->screen, 2);
    say_figure(r, figure, figure->title);
  }
}

earl_error *earl_write_text(const earl_result *result, earl_screen *screen) {
  EARL_CLEANUP(earl_audit_deinit) earl_audit audit = {0};
  EARL_TRY(earl_audit_make(result, &audit));
  const earl_report r = {result, result->trace, screen, audit.total};
  const bool is_selection = !earl_result_find_metric(result, "execution");
  say_run(&r);
  earl_say_verdict(&r, &audit);
  say_warnings(&r);
  EARL_TRY(earl_say_measurement(&r));
  earl_say_fixes(&r, &audit);
  if (!is_selection) earl_say_account(&r, &audit);
  earl_say_within(&r);
  earl_say_losses(&r, &audit);
  say_metrics(&r, &audit.losses);
  EARL_TRY(earl_say_causes(&r));
  EARL_TRY(earl_say_gpus(&r));
  if (!is_selection) earl_say_costliest(&r, &audit);
  if (!is_selection) earl_say_samples(&r);
  EARL_TRY(earl_say_meters(&r));
  say_figures(&r);
  return NULL;
}
