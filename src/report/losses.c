#include "report/losses.h"

#include "report/formats.h"

#include <math.h>

bool earl_is_fringe(const earl_trace *trace, uint32_t callpath) {
  if (callpath == EARL_EVERY) return false;
  return earl_call_is_between(trace->callpaths.at[callpath].roles, EARL_CALL_INIT,
                              EARL_CALL_FINALIZE);
}

/* A finding leaves out the parts of its metric that have findings of their own. */
typedef struct {
  const earl_metric *whole;
  EARL_VEC(const earl_metric *) parts; /* None lies within another. */
  EARL_VEC(double) values;             /* By location. */
  earl_row_builder builder;
} remainder_of;

static void remainder_free(remainder_of *r) {
  earl_vec_free(&r->parts);
  earl_vec_free(&r->values);
  earl_row_builder_deinit(&r->builder);
}

static bool has_finding(const earl_metric *metric) {
  EARL_EACH (finding, metric->result->findings) {
    if (finding->metric == metric) return true;
  }
  return false;
}

static earl_error *find_parts(remainder_of *r) {
  if (!r->whole->is_time) return NULL;
  EARL_EACH (metric, r->whole->result->metrics) {
    if (!(*metric)->parent || !has_finding(*metric)) continue;
    const earl_metric *above = (*metric)->parent;
    while (above && above != r->whole && !has_finding(above)) above = above->parent;
    if (above == r->whole) EARL_TRY(earl_vec_push(&r->parts, *metric));
  }
  return NULL;
}

static double remainder_at(const remainder_of *r, const earl_row *row) {
  double sum = row->sum;
  EARL_EACH (part, r->parts) {
    const earl_row *explained = earl_metric_row(*part, row->callpath);
    if (explained) sum -= explained->sum;
  }
  return sum;
}

/* The worst call path, among all or among those outside start-up and shutdown. */
static uint32_t worst_among(const remainder_of *r, bool with_fringe) {
  uint32_t worst = EARL_EVERY;
  double most = -INFINITY;
  EARL_EACH (row, r->whole->rows) {
    const double value = remainder_at(r, row);
    if (value <= most || (!with_fringe && earl_is_fringe(r->whole->result->trace, row->callpath)))
      continue;
    worst = row->callpath;
    most = value;
  }
  return worst;
}

uint32_t earl_worst_callpath(const earl_metric *metric) {
  return worst_among(&(remainder_of){.whole = metric}, true);
}

/* The remainder in start-up and shutdown, or everywhere. */
static double remainder_sum(const remainder_of *r, bool only_fringe) {
  double sum = 0;
  EARL_EACH (row, r->whole->rows) {
    if (!only_fringe || earl_is_fringe(r->whole->result->trace, row->callpath))
      sum += remainder_at(r, row);
  }
  return earl_metric_scale(r->whole, sum);
}

static earl_error *subtract_parts(remainder_of *r, const earl_row *row, earl_row *ret) {
  *ret = *row;
  if (!r->parts.count) return NULL;
  EARL_TRY(earl_vec_fill(&r->values, r->whole->result->trace->locations.count, 0));
  EARL_EACH (part, r->parts) earl_row_spread(earl_metric_row(*part, row->callpath), r->values.at);
  earl_row_builder_deinit(&r->builder);
  r->builder = earl_row_builder_empty(NULL);
  EARL_EACH_CELL (cell, row) {
    const double left = cell.value - r->values.at[cell.location];
    if (left > 0) EARL_TRY(earl_row_builder_add(&r->builder, cell.location, 1, 1, left));
  }
  *ret = earl_row_builder_peek(&r->builder);
  return NULL;
}

/* A property with a severity of its own may claim less time than its metric holds there. */
static earl_error *push_loss(remainder_of *r, earl_losses *losses, earl_loss loss) {
  const earl_row *whole = loss.metric ? earl_metric_row(loss.metric, loss.callpath) : NULL;
  const double value = whole ? earl_metric_scale(loss.metric, remainder_at(r, whole)) : NAN;
  loss.at_callpath = NAN;
  loss.who = (earl_label){""};
  if (whole && (!loss.metric->is_time || value <= 1.001 * loss.seconds)) {
    earl_row own;
    EARL_TRY(subtract_parts(r, whole, &own));
    loss.at_callpath = value;
    if (own.run_count) loss.who = earl_bearers_label(loss.metric, &own);
  }
  return earl_vec_push(losses, loss);
}

/* A loss that is worst in start-up or shutdown is split, so that the rest is not hidden there. */
static earl_error *add_loss(const earl_trace *trace, earl_losses *losses, earl_loss loss) {
  EARL_CLEANUP(remainder_free) remainder_of r = {.whole = loss.metric};
  if (loss.metric) EARL_TRY(find_parts(&r));
  if (loss.metric && loss.callpath == EARL_EVERY) loss.callpath = worst_among(&r, true);
  loss.is_fringe = earl_is_fringe(trace, loss.callpath);
  loss.serial = losses->count;
  if (!loss.is_fringe || !loss.metric) return push_loss(&r, losses, loss);
  double share = remainder_sum(&r, true) / remainder_sum(&r, false);
  if (share < 1) {
    earl_loss rest = loss;
    rest.is_fringe = false;
    rest.callpath = worst_among(&r, false);
    rest.seconds *= 1 - share;
    loss.seconds *= share;
    loss.serial++;
    EARL_TRY(push_loss(&r, losses, rest));
  }
  return push_loss(&r, losses, loss);
}

/* Whether a metric is a kind of wait that neither a finding nor its parent stands for. */
static bool is_unlisted_wait(const earl_metric *metric) {
  if (!metric->has_waits || !metric->is_time || !metric->rows.count) return false;
  return !(metric->parent && metric->parent->has_waits) && !has_finding(metric);
}

static int by_rank(const void *a, const void *b) {
  const earl_loss *first = a, *second = b;
  int order = EARL_ORDER(second->seconds, first->seconds);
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
    if (!is_unlisted_wait(*metric)) continue;
    earl_loss loss = {(*metric)->title,
                      "",
                      *metric,
                      EARL_EVERY,
                      .seconds = earl_metric_value(*metric, EARL_EVERY, EARL_EVERY),
                      .confidence = 1};
    EARL_TRY(add_loss(result->trace, losses, loss));
  }
  const earl_metric *execution = earl_result_find_metric(result, "execution");
  earl_loss calls = {"Time in MPI_Init and MPI_Finalize",
                     "",
                     .callpath = EARL_EVERY,
                     .confidence = 1,
                     .serial = losses->count,
                     .is_fringe = true,
                     .at_callpath = NAN};
  if (execution) calls.seconds = remainder_sum(&(remainder_of){.whole = execution}, true);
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

/* The sum of a row's values on the process of `*cell`, which moves on to the next process. */
static double take_process(const earl_trace *trace, earl_cell *cell, earl_cell *largest) {
  const uint32_t process = earl_process_of(trace, cell->location);
  double sum = 0;
  for (*largest = *cell; cell->left && earl_process_of(trace, cell->location) == process;
       earl_cell_skip(cell, 1)) {
    sum += cell->value;
    if (cell->value > largest->value) *largest = *cell;
  }
  return sum;
}

/* Processes are compared by their sums, as in the system tree. */
earl_label earl_bearers_label(const earl_metric *metric, const earl_row *row) {
  const earl_trace *trace = metric->result->trace;
  const size_t processes = trace->defs.processes.count;
  earl_cell largest = earl_row_largest(row), each;
  if (earl_row_count(row) == 1) return earl_location_label(trace, largest.location);
  double most = processes == 1 ? largest.value : -INFINITY;
  for (earl_cell cell = earl_row_first(row); processes > 1 && cell.left;) {
    const double sum = take_process(trace, &cell, &each);
    if (sum > most) largest = each;
    most = fmax(most, sum);
  }
  // Those with less than a twentieth of the most would only blur the picture.
  rank_list list = {0};
  for (earl_cell cell = earl_row_first(row); cell.left;) {
    if (take_process(trace, &cell, &each) >= most / 20)
      add_rank(&list, earl_process_numeral(trace, earl_process_of(trace, each.location)));
  }
  close_range(&list);
  const earl_label worst =
      largest.value == most ? earl_location_label(trace, largest.location)
                            : earl_process_label(trace, earl_process_of(trace, largest.location));
  const char *noun = earl_process_noun(trace, list.count);
  earl_label who = earl_label_format("%s %s", noun, list.text.text);
  if (processes == 1) who = earl_label_plural(earl_row_count(row), "thread", "threads");
  else if (list.count <= 1) return worst;
  else if (list.count == processes) who = earl_label_format("all %s", noun);
  else if (list.ranges > MOST_RANGES) who = earl_label_plural(list.count, noun, noun);
  return earl_label_format("%s, most on %s (%s)", who.text, worst.text,
                           earl_label_value(earl_metric_scale(metric, most), metric->unit).text);
}

const earl_figure *earl_find_figure(const earl_result *result, const char *name) {
  EARL_EACH (figure, result->figures) {
    if (!strcmp(figure->name, name)) return figure;
  }
  return NULL;
}
