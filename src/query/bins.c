#include "query/bins.h"

#include <float.h>
#include <math.h>

enum { MOST_BINS = 1000000 };

/* The finite values of a measure; `low` is above `high` without any. */
typedef struct {
  double low, high, least_positive;
} extent;

static const extent nothing = {INFINITY, -INFINITY, INFINITY};

static void widen(extent *e, extent other) {
  if (other.low < e->low) e->low = other.low;
  if (other.high > e->high) e->high = other.high;
  if (other.least_positive < e->least_positive) e->least_positive = other.least_positive;
}

typedef struct {
  const earl_measure *measure;
  extent *by_worker;
} survey;

static earl_error *survey_lot(void *context, const earl_lot *lot) {
  const survey *self = context;
  int64_t cells[EARL_BATCH];
  earl_measure_read(self->measure, lot->ids, lot->count, cells);
  extent found = nothing;
  for (size_t i = 0; i < lot->count; i++) {
    double value = earl_cell_raw(self->measure->type, cells[i]);
    if (cells[i] != EARL_NIL && isfinite(value))
      widen(&found, (extent){value, value, value > 0 ? value : INFINITY});
  }
  widen(&self->by_worker[lot->worker], found);
  return NULL;
}

static bool is_own_time(const earl_measure *measure) {
  const earl_selection *s = measure->selection;
  return !strcmp(earl_field_name(measure->field), "time") &&
         !earl_column_find(s->columns, s->type, "time", strlen("time"));
}

static earl_error *find_extent(const earl_measure *measure, extent *ret) {
  const earl_selection *s = measure->selection;
  const earl_trace *trace = s->scope.trace;
  if (is_own_time(measure)) {
    int64_t origin = trace->facts.first_ticks, from = earl_max(s->from, origin) - origin;
    int64_t to = earl_min(s->to, trace->facts.last_ticks) - origin;
    *ret = (extent){(double)from, (double)to, (double)earl_max(from, 1)};
    return NULL;
  }
  EARL_AUTOVEC(extent) by_worker = {0};
  for (unsigned i = 0; i < trace->job.threads; i++) EARL_TRY(earl_vec_push(&by_worker, nothing));
  EARL_CLEANUP(earl_scan_deinit) earl_scan scan;
  EARL_TRY(earl_scan_init(&scan, s, false));
  scan.context = &(survey){measure, by_worker.at};
  scan.visit = survey_lot;
  EARL_TRY(earl_scan_run(&scan));
  *ret = nothing;
  EARL_EACH (part, by_worker) widen(ret, *part);
  return NULL;
}

typedef struct {
  earl_edges *edges;
  extent values;
  earl_cell_type type;
  double unit; /* The raw value of 1 as the user writes it: a second's ticks. */
} layout;

static bool is_integer(const layout *self) {
  return self->type != EARL_CELL_SECONDS && self->type != EARL_CELL_NUMBER;
}

/* Adds an edge, unless it is no further than the one before. An edge that misses a whole tick only
 * by the error of its computation is put on it. */
static earl_error *add_edge(const layout *self, double edge) {
  if (self->type != EARL_CELL_NUMBER && fabs(edge - round(edge)) <= 4 * DBL_EPSILON * fabs(edge))
    edge = round(edge);
  if (is_integer(self)) edge = ceil(edge);
  if (self->edges->count && edge <= self->edges->at[self->edges->count - 1]) return NULL;
  return earl_vec_push(self->edges, edge);
}

static earl_error *too_many(void) {
  return earl_error_create(EARL_ERR_LIMIT, "that takes more than the limit of %d bins", MOST_BINS);
}

static earl_error *lay_count(const layout *self, double count) {
  if (count > MOST_BINS) return too_many();
  double low = self->values.low, high = self->values.high, width = high / count - low / count;
  if (is_integer(self)) {
    width = ceil((high - low + 1) / count);
    count = ceil((high - low + 1) / width);
    high = low + count * width;
  }
  for (int i = 0; i < count; i++) EARL_TRY(add_edge(self, low + i * width));
  return add_edge(self, high);
}

static earl_error *lay_width(const layout *self, double width, bool is_window) {
  double first = floor(self->values.low / width), beyond = self->values.high / width - first;
  double count = is_window ? ceil(beyond - MOST_BINS * DBL_EPSILON) : floor(beyond) + 1;
  if (!(count <= MOST_BINS)) return too_many();
  for (int i = 0; i <= count || i < 2; i++) EARL_TRY(add_edge(self, (first + i) * width));
  return NULL;
}

/* The step of a logarithmic scale that has 1 at step 0. */
static double log_edge(const layout *self, int step) {
  static const double mantissas[] = {1, 2, 5};
  if (is_integer(self)) return ldexp(1, step);
  int decade = (int)floor(step / 3.0);
  double edge = mantissas[step - 3 * decade] * self->unit;
  return decade < 0 ? edge / pow(10, -decade) : edge * pow(10, decade);
}

static earl_error *lay_log(const layout *self) {
  extent values = self->values;
  if (values.low <= 0) EARL_TRY(add_edge(self, values.low));
  if (values.high <= 0) return add_edge(self, self->type == EARL_CELL_NUMBER ? DBL_MIN : 1);
  int step = 0;
  while (log_edge(self, step) <= values.least_positive) step++;
  while (log_edge(self, step) > values.least_positive) step--;
  for (; log_edge(self, step) <= values.high; step++)
    EARL_TRY(add_edge(self, log_edge(self, step)));
  return add_edge(self, log_edge(self, step));
}

earl_error *earl_bins_lay(const earl_measure *measure, earl_binning how, double size,
                          earl_edges *edges) {
  if (how != EARL_BINS_LOG && !(isfinite(size) && (how == EARL_BINS_COUNT ? size >= 1 : size > 0)))
    return earl_error_create(EARL_ERR_ARGUMENT, "the %s of bins must be positive",
                             how == EARL_BINS_COUNT ? "number" : "width");
  layout self = {edges, .type = measure->type, .unit = 1};
  if (self.type == EARL_CELL_SECONDS)
    self.unit = earl_trace_resolution(measure->selection->scope.trace);
  EARL_TRY(find_extent(measure, &self.values));
  if (self.values.low > self.values.high) self.values = (extent){0, 0, INFINITY};
  bool is_window = is_own_time(measure);
  EARL_TRY(how == EARL_BINS_COUNT   ? lay_count(&self, floor(size))
           : how == EARL_BINS_WIDTH ? lay_width(&self, size * self.unit, is_window)
                                    : lay_log(&self));
  return edges->count == 1 ? earl_vec_push(edges, edges->at[0]) : NULL;
}
