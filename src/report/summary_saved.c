/* Summarises a result that was saved as JSON. Its long arrays are read an item at a time, and its
 * members may stand in any order, so references between them are checked at the end. */
#include "kineto/json.h"
#include "report/json_reader.h"
#include "report/summary.h"

#include <math.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

/* The waits within "execution" of release 0.1.0, whose results lack "has_waits". */
static const char first_waits[] =
    " gpu_sync_wait gpu_copy_wait mpi_io_wait mpi_barrier_wait mpi_earlyreduce mpi_earlyscan"
    " mpi_finalize_wait mpi_alltoallv_wait mpi_latebroadcast mpi_latereceiver mpi_latesender"
    " mpi_wait_nxn mpi_icollective_wait mpi_probe_wait omp_ebarrier_wait omp_ibarrier_wait"
    " omp_taskwait_wait mpi_rma_wait_at_create mpi_rma_wait_at_free mpi_rma_wait_at_fence"
    " mpi_rma_early_wait mpi_rma_sync_late_post mpi_rma_comm_late_post"
    " mpi_rma_sync_lock_competition mpi_rma_comm_lock_competition shmem_wait_at_create"
    " shmem_wait_at_free shmem_wait_at_barrier shmem_wait_nxn shmem_lock_competition"
    " pthread_join_wait omp_lock_contention_critical omp_lock_contention_api"
    " pthread_lock_contention_mutex_lock pthread_lock_contention_conditional ";

typedef struct loader loader;
typedef earl_error *(*item_reader)(loader *l, const json_t *item);

struct loader {
  earl_json_reader reader;
  earl_summary *summary;
  json_t *head;       /* The document, with its long arrays left empty. */
  json_t *metric;     /* The metric that is being read, without its rows. */
  earl_quantity rows; /* The range of those rows, and their peak. */
  item_reader read_item;
  earl_error *damage; /* The first; it waits until the format and the version are known. */
  size_t callpaths_needed, locations_needed;
  earl_region_parts parts; /* Their cells lie one after another in `cells`. */
  earl_runs cells;
  EARL_VEC(bool) is_thread; /* By location, as far as the metrics tell. */
};

static void loader_free(loader *l) {
  earl_summary_destroy(l->summary);
  json_decref(l->head);
  json_decref(l->metric);
  earl_error_destroy(l->damage);
  earl_vec_free(&l->parts);
  earl_vec_free(&l->cells);
  earl_vec_free(&l->is_thread);
}

/* Values */

static earl_error *damaged(const char *key) {
  return earl_error_create(EARL_ERR_FORMAT,
                           "the saved result is damaged: \"%s\" is missing or wrong", key);
}

static earl_error *get_text(const json_t *object, const char *key, const char **ret) {
  *ret = json_string_value(json_object_get(object, key));
  return *ret ? NULL : damaged(key);
}

static earl_error *get_number(const json_t *object, const char *key, double *ret) {
  const json_t *value = json_object_get(object, key);
  *ret = json_number_value(value);
  return json_is_number(value) ? NULL : damaged(key);
}

static earl_error *as_index(const json_t *value, const char *key, size_t end, uint32_t *ret) {
  double number = json_is_number(value) ? json_number_value(value) : -1;
  if (number < 0 || number >= (double)end || number != floor(number)) return damaged(key);
  *ret = (uint32_t)number;
  return NULL;
}

static earl_error *get_index(const json_t *object, const char *key, size_t end, uint32_t *ret) {
  return as_index(json_object_get(object, key), key, end, ret);
}

static earl_error *get_names(const json_t *item, earl_quantity *quantity) {
  EARL_TRY(get_text(item, "name", &quantity->name));
  EARL_TRY(get_text(item, "title", &quantity->title));
  return get_text(item, "unit", &quantity->unit);
}

/* The items of the long arrays */

static earl_error *read_callpath(loader *l, const json_t *item) {
  earl_named_path path = {.parent = EARL_NONE};
  EARL_TRY(get_text(item, "name", &path.name));
  EARL_TRY(earl_summary_keep(l->summary, &path.name));
  if (!json_is_null(json_object_get(item, "parent")))
    EARL_TRY(get_index(item, "parent", l->summary->callpaths.count, &path.parent));
  return earl_vec_push(&l->summary->callpaths, path);
}

static earl_error *read_location(loader *l, const json_t *item) {
  earl_summary_place place = {0};
  EARL_TRY(get_index(item, "process", EARL_NONE, &place.process));
  EARL_TRY(get_index(item, "thread", EARL_NONE, &place.thread));
  return earl_vec_push(&l->summary->places, place);
}

/* A row that was stripped of its cells is known by its largest. */
static earl_error *read_cells(loader *l, const json_t *row, const earl_peak *peak) {
  const json_t *locations = json_object_get(row, "locations");
  const json_t *values = json_object_get(row, "values");
  size_t first = l->cells.count;
  for (size_t i = 0; i < json_array_size(locations); i++) {
    const json_t *value = json_array_get(values, i);
    earl_run cell = {json_number_value(value), .count = 1, .stride = 1};
    if (!json_is_number(value)) return damaged("values");
    EARL_TRY(as_index(json_array_get(locations, i), "locations", EARL_NONE, &cell.location));
    EARL_TRY(earl_vec_push(&l->cells, cell));
  }
  if (l->cells.count == first)
    EARL_TRY(earl_vec_push(&l->cells, ((earl_run){peak->max, peak->location, 1, 1})));
  earl_region_part part = {
      .row = {peak->callpath, .run_count = (uint32_t)(l->cells.count - first)}};
  return earl_vec_push(&l->parts, part);
}

static earl_error *read_row(loader *l, const json_t *item) {
  earl_peak row = {0};
  EARL_TRY(get_index(item, "callpath", EARL_NONE, &row.callpath));
  EARL_TRY(get_number(item, "sum", &row.sum));
  EARL_TRY(get_number(item, "max", &row.max));
  EARL_TRY(get_index(item, "max_location", EARL_NONE, &row.location));
  l->callpaths_needed = earl_max((int64_t)l->callpaths_needed, row.callpath + 1);
  l->locations_needed = earl_max((int64_t)l->locations_needed, row.location + 1);
  EARL_TRY(earl_vec_push(&l->summary->rows, ((earl_summary_row){row.callpath, row.sum})));
  if (!l->rows.row_count++ || row.sum > l->rows.peak.sum) l->rows.peak = row;
  // The cells of a metric that is known by now to be no wait can go at once.
  const char *name = json_string_value(json_object_get(l->metric, "name"));
  const json_t *has_waits = json_object_get(l->metric, "has_waits");
  bool is_spared = name && strcmp(name, "execution") != 0 && json_is_false(has_waits);
  return is_spared ? NULL : read_cells(l, item, &row);
}

/* Sums of 15 digits agree far better than this, unless a value was changed or a row was lost. */
static bool adds_up(const earl_summary *s, const earl_quantity *metric) {
  double sum = 0, size = 0;
  for (size_t i = metric->first_row; i < metric->first_row + metric->row_count; i++) {
    sum += s->rows.at[i].sum;
    size += fabs(s->rows.at[i].sum);
  }
  return fabs(sum - metric->total) <= 1e-9 * size;
}

/* Adds the metric whose parts and cells start at these. Those that tell nothing are dropped. */
static earl_error *finish_metric(loader *l, size_t first_part, size_t first_cell) {
  earl_summary *s = l->summary;
  earl_quantity metric = l->rows;
  EARL_TRY(get_names(l->metric, &metric));
  EARL_TRY(get_number(l->metric, "total", &metric.total));
  if (!json_is_array(json_object_get(l->metric, "rows"))) return damaged("rows");
  if (!adds_up(s, &metric)) return damaged("total");
  if (earl_summary_find(s, metric.name, false)) return damaged("name");
  if (!json_is_null(json_object_get(l->metric, "parent"))) {
    const char *parent;
    EARL_TRY(get_text(l->metric, "parent", &parent));
    metric.parent = earl_lexicon_find(&s->by_name, false, parent);
    if (metric.parent == EARL_NONE) return damaged("parent");
  }
  const json_t *has_waits = json_object_get(l->metric, "has_waits");
  metric.has_waits = has_waits
                         ? json_is_true(has_waits)
                         : strstr(first_waits, earl_label_format(" %s ", metric.name).text) != NULL;
  int sign = earl_summary_sign(s, &metric);
  for (size_t i = first_part; i < l->parts.count; i++) l->parts.at[i].factor = sign;
  if (!sign && strcmp(metric.name, "gpu_kernel") != 0) {
    l->parts.count = first_part;
    l->cells.count = first_cell;
  }
  return earl_summary_add(s, metric);
}

/* Walking */

static earl_error *defer(loader *l, earl_error *error) {
  if (!error || earl_error_get_code(error) != EARL_ERR_FORMAT) return error;
  if (l->damage) earl_error_destroy(error);
  else l->damage = error;
  return NULL;
}

static earl_error *visit_item(void *data, const char *key) {
  (void)key;
  loader *l = data;
  EARL_AUTOJSON *item = NULL;
  EARL_TRY(earl_json_read(&l->reader, &item));
  return l->read_item && !l->damage ? defer(l, l->read_item(l, item)) : NULL;
}

/* Puts a member into `object`. If there is a `visit` for its items, an empty array stands in. */
static earl_error *read_member(loader *l, json_t *object, const char *key,
                               earl_json_visitor visit) {
  json_t *value = NULL;
  bool is_walked = visit && earl_json_peek(&l->reader) == '[';
  EARL_TRY(is_walked ? earl_json_walk(&l->reader, visit, l) : earl_json_read(&l->reader, &value));
  return json_object_set_new(object, key, is_walked ? json_array() : value) ? &earl_error_nomem
                                                                            : NULL;
}

static earl_error *visit_metric_member(void *data, const char *key) {
  loader *l = data;
  l->read_item = read_row;
  return read_member(l, l->metric, key, strcmp(key, "rows") ? NULL : visit_item);
}

static earl_error *visit_metric(void *data, const char *key) {
  loader *l = data;
  size_t first_part = l->parts.count, first_cell = l->cells.count;
  l->rows = (earl_quantity){.parent = EARL_NONE, .first_row = l->summary->rows.count};
  l->read_item = NULL;
  json_object_clear(l->metric);
  bool is_object = earl_json_peek(&l->reader) == '{';
  EARL_TRY(is_object ? earl_json_walk(&l->reader, visit_metric_member, l) : visit_item(l, key));
  return l->damage ? NULL : defer(l, finish_metric(l, first_part, first_cell));
}

static earl_error *visit_member(void *data, const char *key) {
  static const struct {
    const char *key;
    earl_json_visitor visit;
    item_reader read_item;
  } long_arrays[] = {{"metrics", visit_metric, NULL},
                     {"callpaths", visit_item, read_callpath},
                     {"locations", visit_item, read_location},
                     {"origins", visit_item, NULL},
                     {"traceEvents", visit_item, NULL}};
  loader *l = data;
  for (size_t i = 0; i < EARL_COUNT(long_arrays); i++) {
    if (strcmp(key, long_arrays[i].key) != 0) continue;
    l->read_item = long_arrays[i].read_item;
    return read_member(l, l->head, key, long_arrays[i].visit);
  }
  return read_member(l, l->head, key, NULL);
}

/* The rest of the document */

static earl_error *check_version(const json_t *head) {
  const char *format = json_string_value(json_object_get(head, "format"));
  if (!format || strcmp(format, EARL_RESULT_FORMAT) != 0)
    return earl_error_create(EARL_ERR_FORMAT,
                             "it is JSON, but not a result of `earl analyze --format json`");
  uint32_t version = 0;
  EARL_TRY(get_index(head, "version", EARL_NONE, &version));
  if (!version) return damaged("version");
  if (version <= EARL_JSON_VERSION) return NULL;
  return earl_error_create(EARL_ERR_FORMAT,
                           "it was saved by a newer earl, in version %u of the format; this one "
                           "reads up to version %d",
                           version, EARL_JSON_VERSION);
}

static earl_error *check_references(const loader *l) {
  static const char *const arrays[] = {"figures", "locations", "callpaths", "metrics"};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++)
    if (!json_is_array(json_object_get(l->head, arrays[i]))) return damaged(arrays[i]);
  if (l->callpaths_needed > l->summary->callpaths.count) return damaged("callpath");
  if (l->locations_needed > l->summary->places.count) return damaged("max_location");
  EARL_EACH (cell, l->cells)
    if (cell->location >= l->summary->places.count) return damaged("locations");
  return NULL;
}

static earl_error *read_scope(earl_summary *s, const json_t *head) {
  const json_t *trace = json_object_get(head, "trace");
  EARL_TRY(get_text(trace, "path", &s->path));
  EARL_TRY(get_text(trace, "program", &s->program));
  EARL_TRY(get_index(trace, "processes", EARL_NONE, &s->processes));
  EARL_TRY(get_index(trace, "locations", EARL_NONE, &s->locations));
  EARL_TRY(get_number(trace, "duration", &s->duration));
  EARL_TRY(get_number(head, "total_time", &s->total_time));
  EARL_TRY(get_number(head, "from", &s->from));
  EARL_TRY(get_number(head, "to", &s->to));
  const char *phase = json_string_value(json_object_get(head, "phase"));
  s->is_main_phase = phase && !strcmp(phase, "main");
  s->loss = json_string_value(json_array_get(json_object_get(trace, "partial"), 0));
  s->within = json_string_value(json_object_get(head, "within"));
  const char **texts[] = {&s->program, &s->path, &s->loss, &s->within};
  for (size_t i = 0; i < EARL_COUNT(texts); i++) EARL_TRY(earl_summary_keep(s, texts[i]));
  return earl_summary_add_duration(s);
}

static earl_error *read_figures(earl_summary *s, const json_t *figures) {
  for (size_t i = 0; i < json_array_size(figures); i++) {
    earl_quantity figure = {.is_figure = true, .parent = EARL_NONE};
    EARL_TRY(get_names(json_array_get(figures, i), &figure));
    EARL_TRY(get_number(json_array_get(figures, i), "value", &figure.total));
    if (!earl_summary_find(s, figure.name, true)) EARL_TRY(earl_summary_add(s, figure));
    else if (strcmp(figure.name, "duration") != 0) return damaged("name");
  }
  return NULL;
}

/* Release 0.1.0 had no account. */
static earl_error *read_account(earl_summary *s, const json_t *head, bool is_within) {
  const json_t *account = json_object_get(head, is_within ? "within_account" : "account");
  for (earl_side side = EARL_SIDE_HOST; account && side <= EARL_SIDE_DEVICE; side++) {
    const json_t *lines = json_object_get(account, side == EARL_SIDE_HOST ? "host" : "device");
    if (side == EARL_SIDE_DEVICE && !json_is_object(lines)) continue;
    double seconds[EARL_LINE_TOTAL + 1] = {[EARL_LINE_WAITING] = NAN};
    for (earl_account_line line = 0; line <= EARL_LINE_TOTAL; line++) {
      if (side == EARL_SIDE_DEVICE && !earl_devices_have(line)) continue;
      if (line != EARL_LINE_WAITING || json_is_number(json_object_get(lines, "waiting")))
        EARL_TRY(get_number(lines, earl_line_name(line), &seconds[line]));
    }
    EARL_TRY(earl_summary_add_lines(s, is_within, side, seconds));
  }
  return NULL;
}

/* Release 0.1.0 gave the main phase only as the efficiencies' window of a whole run. */
static earl_error *read_main_phase(earl_summary *s, const json_t *head) {
  if (json_object_get(head, "phase")) {
    EARL_TRY(get_number(head, "main_from", &s->main_from));
    return get_number(head, "main_to", &s->main_to);
  }
  bool is_whole = s->from <= 0 && s->to >= s->duration;
  s->main_from = is_whole ? earl_summary_value(s, "efficiency_from", true) : NAN;
  s->main_to = is_whole ? earl_summary_value(s, "efficiency_to", true) : NAN;
  return NULL;
}

/* Release 0.1.0 did not count the threads: they are the locations with time but no kernels. */
static earl_error *read_threads(loader *l) {
  earl_summary *s = l->summary;
  if (json_object_get(l->head, "threads"))
    return get_index(l->head, "threads", EARL_NONE, &s->threads);
  EARL_TRY(earl_vec_fill(&l->is_thread, s->places.count, 0));
  EARL_EACH (part, l->parts) {
    if (part->factor < 0) continue;
    EARL_EACH_CELL (cell, &part->row) l->is_thread.at[cell.location] = part->factor > 0;
  }
  EARL_EACH (is_thread, l->is_thread) s->threads += *is_thread;
  if (!s->threads) s->threads = s->locations;
  return NULL;
}

static earl_error *read_document(loader *l) {
  FILE *stream = l->reader.stream;
  for (const char *mark = byte_order_mark; *mark; mark++)
    if (earl_json_peek(&l->reader) == (unsigned char)*mark) getc(stream);
  int first = earl_json_peek(&l->reader);
  if (first == EOF && !ferror(stream))
    return earl_error_create(EARL_ERR_FORMAT, "the saved result is empty");
  EARL_TRY(earl_json_walk(&l->reader, first == '{' ? visit_member : visit_item, l));
  EARL_TRY(earl_json_read_end(&l->reader));
  EARL_TRY(check_version(l->head));
  if (l->damage) return EARL_TAKE(l->damage);
  EARL_TRY(check_references(l));
  const earl_run *cells = l->cells.at;
  EARL_EACH (part, l->parts) {
    part->row.runs = cells;
    cells += part->row.run_count;
  }
  EARL_TRY(read_scope(l->summary, l->head));
  EARL_TRY(read_figures(l->summary, json_object_get(l->head, "figures")));
  EARL_TRY(read_account(l->summary, l->head, false));
  EARL_TRY(read_account(l->summary, l->head, true));
  const json_t *unmeasured = json_object_get(l->head, "unmeasured");
  for (size_t i = 0; i < json_array_size(unmeasured); i++) {
    const char *name = json_string_value(json_array_get(unmeasured, i));
    if (!name) return damaged("unmeasured");
    earl_summary_mark_unmeasured(l->summary, name);
  }
  EARL_TRY(read_main_phase(l->summary, l->head));
  EARL_TRY(read_threads(l));
  return earl_summary_add_regions(l->summary, &l->parts);
}

static void closep(FILE **file) {
  if (*file) fclose(*file);
}

static earl_error *load(FILE *stream, earl_summary **ret) {
  EARL_USE_C_LOCALE;
  EARL_CLEANUP(loader_free)
  loader l = {.reader.stream = stream, .head = json_object(), .metric = json_object()};
  if (!l.head || !l.metric || !(l.summary = calloc(1, sizeof *l.summary))) return &earl_error_nomem;
  EARL_TRY(read_document(&l));
  *ret = EARL_TAKE(l.summary);
  return NULL;
}

earl_error *earl_summary_parse(const char *json, size_t size, earl_summary **ret) {
  EARL_CLEANUP(closep) FILE *stream = fmemopen((char *)(size ? json : " "), size ? size : 1, "r");
  return stream ? load(stream, ret) : &earl_error_nomem;
}

earl_error *earl_summary_read(const char *path, earl_summary **ret) {
  EARL_CLEANUP(closep) FILE *file = fopen(path, "re");
  if (!file) return earl_error_errno("cannot read '%s'", path);
  earl_error *error = load(file, ret);
  return error ? earl_error_wrap(error, "reading '%s'", path) : NULL;
}

bool earl_summary_is_saved(const char *path) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) return S_ISFIFO(status.st_mode);
  const earl_json_kind kind = earl_json_kind_of(path);
  if (kind != EARL_JSON_NONE) return kind == EARL_JSON_OTHER;
  return earl_format_of_path(path, EARL_FORMAT_TEXT) == EARL_FORMAT_JSON;
}
