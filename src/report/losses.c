#include "report/losses.h"

#include "report/formats.h"

bool earl_is_fringe(const earl_trace *trace, uint32_t callpath) {
  if (callpath == EARL_EVERY) return false;
  return earl_call_is_between(trace->callpaths.at[callpath].roles, EARL_CALL_INIT,
                              EARL_CALL_FINALIZE);
}

/* The worst of a metric's call paths, among all or among those outside start-up and shutdown. */
static uint32_t worst_among(const earl_metric *metric, bool with_fringe) {
  const earl_row *worst = NULL;
  EARL_EACH (row, metric->rows) {
    if (worst && row->sum <= worst->sum) continue;
    if (with_fringe || !earl_is_fringe(metric->result->trace, row->callpath)) worst = row;
  }
  return worst ? worst->callpath : EARL_EVERY;
}

uint32_t earl_worst_callpath(const earl_metric *metric) { return worst_among(metric, true); }

static double fringe_value(const earl_metric *metric) {
  double sum = 0;
  EARL_EACH (row, metric->rows) {
    if (earl_is_fringe(metric->result->trace, row->callpath)) sum += row->sum;
  }
  return earl_metric_scale(metric, sum);
}

/* A loss that is worst in start-up or shutdown is split, so that the rest is not hidden there. */
static earl_error *add_loss(const earl_trace *trace, earl_losses *losses, earl_loss loss) {
  if (loss.metric && loss.callpath == EARL_EVERY) loss.callpath = earl_worst_callpath(loss.metric);
  loss.is_fringe = earl_is_fringe(trace, loss.callpath);
  loss.serial = losses->count;
  if (!loss.is_fringe || !loss.metric) return earl_vec_push(losses, loss);
  double share = fringe_value(loss.metric) / earl_metric_value(loss.metric, EARL_EVERY, EARL_EVERY);
  if (share < 1) {
    earl_loss rest = loss;
    rest.is_fringe = false;
    rest.callpath = worst_among(loss.metric, false);
    rest.seconds *= 1 - share;
    loss.seconds *= share;
    loss.serial++;
    EARL_TRY(earl_vec_push(losses, rest));
  }
  return earl_vec_push(losses, loss);
}

/* Whether a metric is a kind of wait that neither a finding nor its parent stands for. */
static bool is_unlisted_wait(const earl_result *result, const earl_metric *metric) {
  if (!metric->has_waits || !metric->is_time || !metric->rows.count) return false;
  if (metric->parent && metric->parent->has_waits) return false;
  EARL_EACH (finding, result->findings) {
    if (finding->metric == metric) return false;
  }
  return true;
}

static int by_rank(const void *a, const void *b) {
  const earl_loss *first = a, *second = b;
  int order = EARL_ORDER(second->seconds * second->confidence, first->seconds * first->confidence);
  return order ? order : EARL_ORDER(first->serial, second->serial);
}

earl_error *earl_list_losses(const earl_result *result, earl_losses *losses) {
  double total = earl_result_total_time(result);
  EARL_EACH (finding, result->findings) {
    earl_loss loss = {finding->metric ? finding->metric->title : finding->property,
                      finding->text,
                      finding->metric,
                      finding->callpath,
                      .seconds = finding->severity * total,
                      .confidence = finding->confidence};
    EARL_TRY(add_loss(result->trace, losses, loss));
  }
  EARL_EACH (metric, result->metrics) {
    if (!is_unlisted_wait(result, *metric)) continue;
    earl_loss loss = {(*metric)->title,
                      "",
                      *metric,
                      EARL_EVERY,
                      .seconds = earl_metric_value(*metric, EARL_EVERY, EARL_EVERY),
                      .confidence = 1};
    EARL_TRY(add_loss(result->trace, losses, loss));
  }
  const earl_metric *execution = earl_result_find_metric(result, "execution");
  earl_loss calls = {"Time in MPI_Init and MPI_Finalize",     "", NULL,          EARL_EVERY,
                     execution ? fringe_value(execution) : 0, 1,  losses->count, true};
  if (calls.seconds > 0) EARL_TRY(earl_vec_push(losses, calls));
  earl_vec_sort(losses, by_rank);
  return NULL;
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
  const earl_cell largest = earl_row_largest(row);
  const uint32_t count = earl_row_count(row);
  earl_label worst = earl_location_label(trace, largest.location);
  if (count == 1) return worst;
  // Those with less than a twentieth of the largest value would only blur the picture.
  rank_list list = {0};
  EARL_EACH_CELL (cell, row) {
    if (cell.value >= largest.value / 20)
      add_rank(&list, earl_process_numeral(trace, earl_process_of(trace, cell.location)));
  }
  close_range(&list);
  size_t processes = trace->defs.processes.count;
  const char *noun = earl_process_noun(trace, list.count);
  earl_label who = earl_label_format("%s %s", noun, list.text.text);
  if (processes == 1) who = earl_label_plural(count, "thread", "threads");
  else if (list.count == 1)
    return earl_process_label(trace, earl_process_of(trace, largest.location));
  else if (list.count == processes) who = earl_label_format("all %s", noun);
  else if (list.ranges > MOST_RANGES) who = earl_label_plural(list.count, noun, noun);
  return earl_label_format(
      "%s, most on %s (%s)", who.text, worst.text,
      earl_label_value(earl_metric_scale(metric, largest.value), metric->unit).text);
}

const earl_figure *earl_find_figure(const earl_result *result, const char *name) {
  EARL_EACH (figure, result->figures) {
    if (!strcmp(figure->name, name)) return figure;
  }
  return NULL;
}
