#include "report/losses.h"

#include "report/formats.h"
#include "result/account.h"
#include "result/focus.h"

#include <math.h>

/* A finding leaves out the parts of its metric that have findings of their own. */
typedef struct {
  const earl_metric *whole;
  EARL_VEC(const earl_metric *) parts; /* None lies within another. */
  EARL_VEC(double) values;             /* By location. */
  earl_row_builder builder;
  uint32_t like;   /* A call path that a finding names, or EARL_EVERY. */
  uint32_t master; /* The process whose waiting is left out, or EARL_NONE. */
} remainder_of;

static void remainder_free(remainder_of *r) {
  earl_vec_free(&r->parts);
  earl_vec_free(&r->values);
  earl_row_builder_deinit(&r->builder);
}

static bool has_finding(const earl_metric *metric) {
  if (earl_is_wait_for_device(metric)) return true;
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

static double masters_part(const remainder_of *r, const earl_row *row) {
  const earl_trace *trace = r->whole->result->trace;
  double sum = 0;
  if (r->master == EARL_NONE || !r->whole->has_waits) return 0;
  EARL_EACH_CELL (cell, row)
    sum += earl_process_of(trace, cell.location) == r->master ? cell.value : 0;
  return sum;
}

/* In the metric's unit, over the whole window. A finding that names a call path may stand for only
 * some of them, and is taken to be about MPI's calls or about all the others. */
static double remainder_at(const remainder_of *r, const earl_row *row) {
  const earl_callpath *paths = r->whole->result->trace->callpaths.at;
  if (r->like != EARL_EVERY && (paths[r->like].roles.runtime == EARL_RUNTIME_MPI) !=
                                   (paths[row->callpath].roles.runtime == EARL_RUNTIME_MPI))
    return 0;
  if (r->like != EARL_EVERY &&
      earl_call_is_between(paths[row->callpath].roles, EARL_CALL_INIT, EARL_CALL_FINALIZE) &&
      row->callpath != r->like)
    return 0;
  double sum = row->sum;
  EARL_EACH (part, r->parts) {
    const earl_row *explained = earl_metric_row(*part, row->callpath);
    if (explained) sum -= explained->sum;
  }
  return earl_metric_scale(r->whole, fmax(0, sum));
}

static double loss_at(const remainder_of *r, const earl_row *row) {
  return fmax(0, remainder_at(r, row) - earl_metric_scale(r->whole, masters_part(r, row))) *
         earl_main_share(r->whole, row->callpath);
}

uint32_t earl_worst_callpath(const earl_metric *metric) {
  const earl_row *worst = NULL;
  EARL_EACH (row, metric->rows) {
    if (!worst || row->sum > worst->sum) worst = row;
  }
  return worst ? worst->callpath : EARL_EVERY;
}

static earl_error *find_bearers(remainder_of *r, const earl_row *row, earl_label *ret) {
  const earl_trace *trace = r->whole->result->trace;
  EARL_TRY(earl_vec_fill(&r->values, trace->locations.count, 0));
  EARL_EACH (part, r->parts) earl_row_spread(earl_metric_row(*part, row->callpath), r->values.at);
  r->builder = earl_row_builder_empty(NULL);
  EARL_EACH_CELL (cell, row) {
    const double left =
        (cell.value - r->values.at[cell.location]) * earl_main_share(r->whole, row->callpath);
    if (left > 0 && !(r->whole->has_waits && earl_process_of(trace, cell.location) == r->master))
      EARL_TRY(earl_row_builder_add(&r->builder, cell.location, 1, 1, left));
  }
  const earl_row own = earl_row_builder_peek(&r->builder);
  if (own.run_count) *ret = earl_bearers_label(r->whole, &own);
  return NULL;
}

/* The line of the account that a metric's time at a call path is in; EARL_LINE_TOTAL for none. */
static earl_account_line line_of(const earl_metric *metric, uint32_t callpath) {
  if (metric->has_waits) return EARL_LINE_WAITING;
  if (!strcmp(metric->name, "omp_idle_threads") || !strcmp(metric->name, "omp_small_teams"))
    return EARL_LINE_IDLE;
  for (const earl_metric *above = metric; above; above = above->parent) {
    if (!strcmp(above->name, "omp_management")) return EARL_LINE_RUNTIME;
    if (!strcmp(above->name, "execution"))
      return earl_line_of(metric->result->trace->callpaths.at[callpath].roles);
  }
  return EARL_LINE_TOTAL;
}

typedef struct {
  const earl_result *result;
  earl_losses *losses;
  earl_explained *explained; /* Or NULL. */
  uint32_t master;
} lister;

/* Counts a part of a metric as explained. */
static void explain(const lister *s, const remainder_of *r, double part) {
  EARL_EACH (row, r->whole->rows) {
    const earl_account_line line = line_of(r->whole, row->callpath);
    if (line == EARL_LINE_TOTAL) continue;
    const double seconds = part * loss_at(r, row);
    s->explained->lines[line] += seconds;
    s->explained->callpaths.at[row->callpath][line] += seconds;
  }
}

/* Narrows a loss of the whole window to the main phase. A property with a severity of its own may
 * claim less time than its metric holds. */
static earl_error *add_loss(const lister *s, earl_loss loss) {
  EARL_CLEANUP(remainder_free)
  remainder_of r = {.whole = loss.metric, .like = loss.callpath, .master = s->master};
  loss.serial = s->losses->count;
  loss.at_callpath = NAN;
  if (!loss.metric) return earl_vec_push(s->losses, loss);
  EARL_TRY(find_parts(&r));
  double whole = 0, in_main = 0;
  const earl_row *worst = NULL;
  EARL_EACH (row, loss.metric->rows) {
    whole += remainder_at(&r, row);
    in_main += loss_at(&r, row);
    if (!worst || loss_at(&r, row) > loss_at(&r, worst)) worst = row;
  }
  const double part = loss.metric->is_time && whole > 0 ? fmin(1, loss.seconds / whole) : 1;
  if (whole > 0) loss.seconds *= in_main / whole;
  if (loss.callpath != EARL_EVERY) worst = earl_metric_row(loss.metric, loss.callpath);
  if (worst && (!loss.metric->is_time || loss_at(&r, worst) <= 1.001 * loss.seconds)) {
    loss.at_callpath = loss_at(&r, worst);
    EARL_TRY(find_bearers(&r, worst, &loss.who));
  }
  if (worst) loss.callpath = worst->callpath;
  loss.is_useful = worst && line_of(loss.metric, worst->callpath) == EARL_LINE_USEFUL;
  if (!(loss.seconds > 0)) return NULL;
  if (s->explained && loss.metric->is_time) explain(s, &r, part);
  return earl_vec_push(s->losses, loss);
}

/* Whether a metric is a kind of wait that no finding stands for, nor its parent. */
static bool is_unlisted_wait(const earl_metric *metric) {
  if (!metric->has_waits || !metric->is_time || !metric->rows.count) return false;
  EARL_EACH (finding, metric->result->findings) {
    if (finding->metric && finding->metric->parent == metric) return false;
  }
  return !(metric->parent && metric->parent->has_waits) && !has_finding(metric);
}

bool earl_is_wait_for_device(const earl_metric *metric) {
  return metric->has_waits && metric->parent && !strcmp(metric->parent->name, "gpu_calls");
}

double earl_main_total(const earl_result *result) {
  const earl_account *account = result->account;
  const double threads = earl_account_seconds(account, EARL_SIDE_HOST, EARL_EVERY, EARL_LINE_TOTAL);
  return threads > 0 ? threads : earl_result_total_time(result);
}

static int by_rank(const void *a, const void *b) {
  const earl_loss *first = a, *second = b;
  int order = EARL_ORDER(second->seconds, first->seconds);
  return order ? order : EARL_ORDER(first->serial, second->serial);
}

earl_error *earl_list_losses(const earl_result *result, earl_losses *losses,
                             earl_explained *explained) {
  const lister s = {result, losses, explained, earl_dedicated_master(result)};
  const double total = earl_result_total_time(result);
  if (explained) EARL_TRY(earl_vec_fill(&explained->callpaths, result->trace->callpaths.count, 0));
  EARL_EACH (finding, result->findings) {
    EARL_TRY(add_loss(&s, (earl_loss){finding->metric ? finding->metric->title : finding->property,
                                      finding->text, finding->metric, finding->callpath,
                                      .seconds = finding->severity * total,
                                      .confidence = finding->confidence}));
  }
  EARL_EACH (metric, result->metrics) {
    if (is_unlisted_wait(*metric))
      EARL_TRY(
          add_loss(&s, (earl_loss){(*metric)->title, "", *metric, EARL_EVERY,
                                   .seconds = earl_metric_value(*metric, EARL_EVERY, EARL_EVERY),
                                   .confidence = 1}));
    if (explained && earl_is_wait_for_device(*metric))
      explain(&s, &(remainder_of){.whole = *metric, .like = EARL_EVERY, .master = EARL_NONE}, 1);
  }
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
  if (processes == 1 && earl_is_stream(trace, largest.location))
    who = earl_label_plural(earl_row_count(row), "stream", "streams");
  else if (processes == 1) who = earl_label_plural(earl_row_count(row), "thread", "threads");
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
