#include "report/losses.h"

#include "report/formats.h"

static bool is_fringe(const earl_trace *trace, uint32_t callpath) {
  if (callpath == EARL_EVERY) return false;
  const char *name = earl_callpath_name(trace, callpath);
  return !strcasecmp(name, "MPI_Init") || !strcasecmp(name, "MPI_Init_thread") ||
         !strcasecmp(name, "MPI_Finalize");
}

uint32_t earl_worst_callpath(const earl_metric *metric) {
  const earl_row *worst = NULL;
  EARL_EACH (row, metric->rows) {
    if (!worst || row->sum > worst->sum) worst = row;
  }
  return worst ? worst->callpath : EARL_EVERY;
}

static earl_loss loss_of(const earl_result *result, const earl_finding *finding) {
  const earl_metric *metric = finding->metric;
  uint32_t callpath = finding->callpath;
  if (metric && callpath == EARL_EVERY) callpath = earl_worst_callpath(metric);
  return (earl_loss){.title = metric ? metric->title : finding->property,
                     .text = finding->text,
                     .metric = metric,
                     .callpath = callpath,
                     .seconds = finding->severity * earl_total_time(result),
                     .is_fringe = is_fringe(result->trace, callpath)};
}

static bool is_unlisted_wait(const earl_result *result, const earl_metric *metric) {
  if (!metric->has_waits || !metric->is_time || !metric->rows.count) return false;
  if (metric->parent && metric->parent->has_waits) return false;
  EARL_EACH (finding, result->findings) {
    if (finding->metric == metric) return false;
  }
  return true;
}

static int by_seconds(const void *a, const void *b) {
  const earl_loss *first = a, *second = b;
  int order = EARL_ORDER(second->seconds, first->seconds);
  return order ? order : strcmp(first->metric->name, second->metric->name);
}

earl_error *earl_list_losses(const earl_result *result, earl_losses *losses) {
  EARL_TRY(earl_vec_reserve(losses, result->findings.count + result->metrics.count + 1));
  EARL_EACH (finding, result->findings) losses->at[losses->count++] = loss_of(result, finding);
  size_t first = losses->count;
  EARL_EACH (metric, result->metrics) {
    if (!is_unlisted_wait(result, *metric)) continue;
    uint32_t callpath = earl_worst_callpath(*metric);
    losses->at[losses->count++] = (earl_loss){(*metric)->title,
                                              "",
                                              *metric,
                                              callpath,
                                              earl_metric_value(*metric, EARL_EVERY, EARL_EVERY),
                                              is_fringe(result->trace, callpath)};
  }
  qsort(losses->at + first, losses->count - first, sizeof *losses->at, by_seconds);
  return NULL;
}

const earl_cell *earl_row_largest(const earl_result *result, const earl_row *row) {
  const earl_cell *cells = earl_row_cells(result, row), *largest = cells;
  for (uint32_t i = 1; i < row->count; i++)
    if (cells[i].value > largest->value) largest = &cells[i];
  return largest;
}

/* Processes as a list of ranges. */
typedef struct {
  earl_label text;
  uint32_t count, ranges, first, last;
} rank_list;

enum { MOST_RANGES = 4 };

static void close_range(rank_list *list) {
  if (!list->count || ++list->ranges > MOST_RANGES) return;
  list->text =
      earl_label_format("%s%s%u", list->text.text, list->ranges > 1 ? ", " : "", list->first);
  if (list->last > list->first)
    list->text = earl_label_format("%s-%u", list->text.text, list->last);
}

static void add_rank(rank_list *list, uint32_t process) {
  if (list->count && process == list->last) return;
  if (!list->count || process != list->last + 1) {
    close_range(list);
    list->first = process;
  }
  list->last = process;
  list->count++;
}

earl_label earl_bearers_label(const earl_metric *metric, const earl_row *row) {
  const earl_result *result = metric->result;
  const earl_trace *trace = result->trace;
  const earl_cell *cells = earl_row_cells(result, row), *largest = earl_row_largest(result, row);
  earl_label worst = earl_location_label(trace, largest->location);
  if (row->count == 1) return worst;
  // Those with less than a twentieth of the largest value would only blur the picture.
  rank_list list = {0};
  for (uint32_t i = 0; i < row->count; i++)
    if (cells[i].value >= largest->value / 20)
      add_rank(&list, earl_process_of(trace, cells[i].location));
  close_range(&list);
  size_t processes = trace->defs.processes.count;
  earl_label who = earl_label_format("%s %s", list.count > 1 ? "ranks" : "rank", list.text.text);
  if (processes == 1) who = earl_label_plural(row->count, "thread", "threads");
  else if (list.count == 1) return who;
  else if (list.count == processes) who = earl_label_format("all ranks");
  else if (list.ranges > MOST_RANGES) who = earl_label_plural(list.count, "rank", "ranks");
  return earl_label_format(
      "%s, most on %s (%s)", who.text, worst.text,
      earl_label_value(earl_metric_scale(metric, largest->value), metric->unit).text);
}

const earl_figure *earl_find_figure(const earl_result *result, const char *name) {
  EARL_EACH (figure, result->figures) {
    if (!strcmp(figure->name, name)) return figure;
  }
  return NULL;
}
