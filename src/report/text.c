/* The report for people: one screen that leads with what costs most. */
#include "report/text.h"

#include "report/formats.h"
#include "report/losses.h"

#include <math.h>

enum { MOST_DETAILED = 3, MOST_BRIEF = 6, TITLE_WIDTH = 40 };

void earl_say_cost(const earl_report *r, double seconds) {
  earl_line(r->screen, 0);
  earl_column(r->screen, EARL_STRONG, 9, earl_label_seconds(seconds).text);
  earl_column(r->screen, EARL_PLAIN, 6,
              r->total > 0 ? earl_label_share(seconds / r->total).text : "");
  earl_hang(r->screen);
}

void earl_say_callpath(const earl_report *r, uint32_t callpath) {
  earl_screen *screen = r->screen;
  earl_label source = earl_source_label(r->trace, callpath);
  size_t taken = screen->column + screen->spaces + strlen(source.text) + strlen(" ()");
  size_t room = taken + 24 < screen->width ? screen->width - taken : 24;
  earl_say(screen, EARL_NAME, "%s", earl_path_label(earl_tree_of(r->trace), callpath, room).text);
  if (*source.text) earl_say(screen, EARL_FAINT, " (%s)", source.text);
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

/* The parts of all time: the children of "execution", and its siblings. */
static void say_breakdown(const earl_report *r) {
  const earl_metric *execution = earl_result_find_metric(r->result, "execution");
  if (!(r->total > 0)) return;
  earl_line(r->screen, 0);
  earl_say(r->screen, EARL_PLAIN, "All locations together spent %s",
           earl_label_seconds(r->total).text);
  const char *separator = ":";
  EARL_EACH (metric, r->result->metrics) {
    const earl_metric *parent = (*metric)->parent;
    if (!execution || !parent || *metric == execution || !(*metric)->is_time) continue;
    double share = earl_metric_value(*metric, EARL_EVERY, EARL_EVERY) / r->total;
    if ((parent != execution && parent != execution->parent) || share < 0.0005) continue;
    earl_say(r->screen, EARL_PLAIN, "%s %s %s", separator, (*metric)->title,
             earl_label_share(share).text);
    separator = ",";
  }
}

static void say_warnings(const earl_report *r) {
  char warning[EARL_WARNING_SIZE];
  for (size_t i = 0; earl_warning(r->trace, i, warning, sizeof warning); i++)
    earl_say_warning(r->screen, warning);
}

/* `value` may be NaN, and `who` empty. */
static void say_place(const earl_report *r, const earl_metric *metric, uint32_t callpath,
                      double value, earl_label who) {
  earl_screen *screen = r->screen;
  earl_line(screen, screen->indent);
  if (!isnan(value))
    earl_say(screen, EARL_PLAIN, "%s ", earl_label_value(value, metric->unit).text);
  earl_say(screen, EARL_PLAIN, "in ");
  earl_say_callpath(r, callpath);
  earl_line(screen, screen->indent);
  if (*who.text) earl_say(screen, EARL_PLAIN, "on %s", who.text);
}

static void say_advice(const earl_report *r, const earl_metric *metric) {
  if (!metric || !*metric->advice) return;
  earl_line(r->screen, r->screen->indent);
  earl_say(r->screen, EARL_GOOD, "Try: ");
  earl_say(r->screen, EARL_PLAIN, "%s", metric->advice);
}

static void say_loss(const earl_report *r, const earl_loss *loss) {
  earl_say_cost(r, loss->seconds);
  earl_say(r->screen, EARL_STRONG, "%s", loss->title);
  earl_line(r->screen, r->screen->indent);
  earl_say(r->screen, EARL_FAINT, "%s", loss->text);
  if (loss->callpath != EARL_EVERY)
    say_place(r, loss->metric, loss->callpath, loss->at_callpath, loss->who);
  say_advice(r, loss->metric);
}

/* Returns their number. */
static size_t say_losses(const earl_report *r, const earl_losses *losses) {
  size_t count = 0;
  earl_heading(r->screen, "Where time is lost");
  EARL_EACH (loss, *losses) {
    if (loss->is_fringe || ++count > MOST_DETAILED + MOST_BRIEF) continue;
    if (count <= MOST_DETAILED) {
      say_loss(r, loss);
      continue;
    }
    earl_say_cost(r, loss->seconds);
    earl_say(r->screen, EARL_STRONG, "%s", earl_label_cut(loss->title, TITLE_WIDTH).text);
    if (loss->callpath == EARL_EVERY) continue;
    earl_say(r->screen, EARL_PLAIN, " in ");
    earl_say_callpath(r, loss->callpath);
  }
  earl_line(r->screen, count ? r->screen->indent : 2);
  if (!count) earl_say(r->screen, EARL_PLAIN, "No waiting was found.");
  if (count > MOST_DETAILED + MOST_BRIEF)
    earl_say(r->screen, EARL_FAINT, "and %zu more", count - MOST_DETAILED - MOST_BRIEF);
  return count;
}

/* For a run in which little waits: the call paths that take the most time. */
static void say_hot_spots(const earl_report *r) {
  enum { COUNT = 5 };
  const earl_metric *execution = earl_result_find_metric(r->result, "execution");
  if (!execution || !execution->rows.count) return;
  const earl_row *top[COUNT + 1] = {0};
  EARL_EACH (row, execution->rows) {
    if (earl_is_fringe(r->trace, row->callpath)) continue;
    size_t place = COUNT;
    for (; place && (!top[place - 1] || top[place - 1]->sum < row->sum); place--)
      top[place] = top[place - 1];
    top[place] = row;
  }
  if (top[0]) earl_heading(r->screen, "Where time is spent");
  for (size_t i = 0; i < COUNT && top[i]; i++) {
    earl_say_cost(r, earl_metric_scale(execution, top[i]->sum));
    earl_say_callpath(r, top[i]->callpath);
  }
}

static bool is_loss(const earl_losses *losses, const earl_metric *metric) {
  EARL_EACH (loss, *losses) {
    if (loss->metric == metric) return true;
  }
  return false;
}

static bool is_users_own(const earl_metric *metric) {
  static const char library[] = "stdlib/earl/";
  return metric->source && strncmp(metric->source, library, strlen(library)) != 0;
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
    say_place(r, metric, row->callpath, earl_metric_scale(metric, row->sum),
              earl_bearers_label(metric, row));
    say_advice(r, metric);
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
      earl_column(r->screen, EARL_PLAIN, -6, label);
      earl_hang(r->screen);
    }
    say_figure(r, figure, factors[i].title);
    r->screen->spaces++;
  }
}

static bool is_efficiency(const char *name) {
  if (!strncmp(name, "within_", 7)) return true;
  if (!strncmp(name, "mpi_", 4) || !strncmp(name, "omp_", 4)) name += 4;
  for (size_t i = 0; i < EARL_COUNT(factors); i++)
    if (!strcmp(name, factors[i].name)) return true;
  return !strcmp(name, "efficiency_from") || !strcmp(name, "efficiency_to");
}

static void say_figures(const earl_report *r) {
  const earl_figure *from = earl_find_figure(r->result, "efficiency_from");
  const earl_figure *to = earl_find_figure(r->result, "efficiency_to");
  if (!r->result->figures.count) return;
  earl_heading(r->screen, from ? "Efficiency" : "Figures");
  if (from && to)
    earl_say(r->screen, EARL_FAINT, " from %s", earl_label_span(from->value, to->value).text);
  say_product(r, "", "Run");
  say_product(r, "mpi_", "MPI");
  say_product(r, "omp_", "OpenMP");
  EARL_EACH (figure, r->result->figures) {
    if (is_efficiency(figure->name)) continue;
    earl_line(r->screen, 2);
    say_figure(r, figure, figure->title);
  }
}

static void say_fringe(const earl_report *r, const earl_losses *losses) {
  bool any = false;
  EARL_EACH (loss, *losses) {
    if (!loss->is_fringe || loss->seconds < r->total * EARL_LEAST_SHARE) continue;
    if (!any) earl_heading(r->screen, EARL_FRINGE_HEADING);
    any = true;
    earl_say_cost(r, loss->seconds);
    earl_say(r->screen, EARL_PLAIN, "%s", loss->title);
  }
  earl_say_fringe_origins(r, any);
}

earl_error *earl_write_text(const earl_result *result, earl_screen *screen) {
  const earl_report r = {result, result->trace, screen, earl_result_total_time(result)};
  EARL_CLEANUP(earl_vec_free) earl_losses losses = {0};
  EARL_TRY(earl_list_losses(result, &losses));
  say_run(&r);
  say_breakdown(&r);
  say_warnings(&r);
  EARL_TRY(earl_say_measurement(&r));
  earl_say_within(&r);
  bool seeks_losses = losses.count || earl_result_find_metric(result, "execution");
  if (seeks_losses && say_losses(&r, &losses) < MOST_DETAILED) say_hot_spots(&r);
  if (seeks_losses) earl_say_samples(&r);
  say_metrics(&r, &losses);
  EARL_TRY(earl_say_causes(&r));
  EARL_TRY(earl_say_gpus(&r));
  EARL_TRY(earl_say_meters(&r));
  say_figures(&r);
  say_fringe(&r, &losses);
  return NULL;
}
