/* Reads saved results. A fresh result takes the same way, through its JSON, so that it compares
 * equal to its saved self. */
#include "report/summary.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static const char *step_in_paths(const void *data, uint32_t callpath, uint32_t *parent) {
  const earl_named_path *path = &((const earl_named_paths *)data)->at[callpath];
  *parent = path->parent;
  return path->name;
}

earl_tree earl_tree_of_paths(const earl_named_paths *paths) {
  return (earl_tree){paths, step_in_paths};
}

const earl_quantity *earl_summary_find(const earl_summary *summary, const char *name,
                                       bool is_figure) {
  uint32_t index = earl_lexicon_find(&summary->by_name, is_figure, name);
  return index == EARL_NONE ? NULL : &summary->quantities.at[index];
}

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

static earl_error *get_index(const json_t *object, const char *key, size_t end, uint32_t *ret) {
  double value;
  EARL_TRY(get_number(object, key, &value));
  if (value < 0 || value >= (double)end || value != floor(value)) return damaged(key);
  *ret = (uint32_t)value;
  return NULL;
}

typedef earl_error *(*item_reader)(earl_summary *s, const json_t *item);

static earl_error *read_each(earl_summary *s, const json_t *object, const char *key,
                             item_reader read_item) {
  const json_t *array = json_object_get(object, key);
  if (!json_is_array(array)) return damaged(key);
  for (size_t i = 0; i < json_array_size(array); i++)
    EARL_TRY(read_item(s, json_array_get(array, i)));
  return NULL;
}

static earl_error *read_callpath(earl_summary *s, const json_t *item) {
  earl_named_path path = {.parent = EARL_NONE};
  EARL_TRY(get_text(item, "name", &path.name));
  if (!json_is_null(json_object_get(item, "parent")))
    EARL_TRY(get_index(item, "parent", s->callpaths.count, &path.parent));
  return earl_vec_push(&s->callpaths, path);
}

static earl_error *read_row(earl_summary *s, const json_t *item) {
  const json_t *locations = json_object_get(s->document, "locations");
  earl_summary_row row = {0};
  uint32_t location = 0;
  EARL_TRY(get_index(item, "callpath", s->callpaths.count, &row.callpath));
  EARL_TRY(get_number(item, "sum", &row.sum));
  EARL_TRY(get_number(item, "max", &row.max));
  EARL_TRY(get_index(item, "max_location", json_array_size(locations), &location));
  EARL_TRY(get_index(json_array_get(locations, location), "process", EARL_NONE, &row.process));
  EARL_TRY(get_index(json_array_get(locations, location), "thread", EARL_NONE, &row.thread));
  return earl_vec_push(&s->rows, row);
}

static earl_error *add_quantity(earl_summary *s, earl_quantity quantity) {
  uint32_t index = (uint32_t)s->quantities.count;
  if (earl_lexicon_find(&s->by_name, quantity.is_figure, quantity.name) != EARL_NONE)
    return damaged("name");
  quantity.root = quantity.parent == EARL_NONE ? index : s->quantities.at[quantity.parent].root;
  EARL_TRY(earl_vec_push(&s->quantities, quantity));
  return earl_lexicon_add(&s->by_name, quantity.is_figure, quantity.name);
}

static earl_error *read_names(const json_t *item, earl_quantity *quantity) {
  EARL_TRY(get_text(item, "name", &quantity->name));
  EARL_TRY(get_text(item, "title", &quantity->title));
  return get_text(item, "unit", &quantity->unit);
}

static earl_error *read_figure(earl_summary *s, const json_t *item) {
  earl_quantity figure = {.is_figure = true, .parent = EARL_NONE};
  EARL_TRY(read_names(item, &figure));
  EARL_TRY(get_number(item, "value", &figure.total));
  return strcmp(figure.name, "duration") ? add_quantity(s, figure) : NULL;
}

static earl_error *read_metric(earl_summary *s, const json_t *item) {
  earl_quantity metric = {.parent = EARL_NONE, .first_row = s->rows.count};
  EARL_TRY(read_names(item, &metric));
  EARL_TRY(get_number(item, "total", &metric.total));
  if (!json_is_null(json_object_get(item, "parent"))) {
    const char *parent;
    EARL_TRY(get_text(item, "parent", &parent));
    metric.parent = earl_lexicon_find(&s->by_name, false, parent);
    if (metric.parent == EARL_NONE) return damaged("parent");
  }
  EARL_TRY(read_each(s, item, "rows", read_row));
  metric.row_count = s->rows.count - metric.first_row;
  // Sums of 15 digits agree far better than this, unless a value was changed or a row was lost.
  double sum = 0, size = 0;
  for (size_t i = metric.first_row; i < s->rows.count; i++) {
    sum += s->rows.at[i].sum;
    size += fabs(s->rows.at[i].sum);
  }
  if (!(fabs(sum - metric.total) <= 1e-9 * size)) return damaged("total");
  return add_quantity(s, metric);
}

static earl_error *read_trace(earl_summary *s, const json_t *trace) {
  earl_quantity duration = {"duration", "Run time", "seconds", true, .parent = EARL_NONE};
  EARL_TRY(get_text(trace, "path", &s->path));
  EARL_TRY(get_text(trace, "program", &s->program));
  EARL_TRY(get_index(trace, "processes", EARL_NONE, &s->processes));
  EARL_TRY(get_index(trace, "locations", EARL_NONE, &s->locations));
  EARL_TRY(get_number(trace, "duration", &duration.total));
  s->loss = json_string_value(json_array_get(json_object_get(trace, "partial"), 0));
  return add_quantity(s, duration);
}

static earl_error *read_document(earl_summary *s) {
  const char *format = json_string_value(json_object_get(s->document, "format"));
  if (!format || strcmp(format, EARL_RESULT_FORMAT) != 0)
    return earl_error_create(EARL_ERR_FORMAT,
                             "it is JSON, but not a result of `earl analyze --format json`");
  uint32_t version = 0;
  EARL_TRY(get_index(s->document, "version", EARL_NONE, &version));
  if (!version) return damaged("version");
  if (version > EARL_JSON_VERSION)
    return earl_error_create(EARL_ERR_FORMAT,
                             "it was saved by a newer earl, in version %u of the format; this one "
                             "reads up to version %d",
                             version, EARL_JSON_VERSION);
  EARL_TRY(read_trace(s, json_object_get(s->document, "trace")));
  EARL_TRY(get_number(s->document, "total_time", &s->total_time));
  EARL_TRY(read_each(s, s->document, "figures", read_figure));
  EARL_TRY(read_each(s, s->document, "callpaths", read_callpath));
  return read_each(s, s->document, "metrics", read_metric);
}

static earl_error *load_document(earl_summary *s, const char *json, size_t size) {
  EARL_USE_C_LOCALE;
  size_t mark = strlen(byte_order_mark);
  if (size < mark || memcmp(json, byte_order_mark, mark) != 0) mark = 0;
  if (size == mark) return earl_error_create(EARL_ERR_FORMAT, "the saved result is empty");
  json_error_t problem;
  errno = 0;
  s->document = json_loadb(json + mark, size - mark,
                           JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
  if (s->document) return read_document(s);
  if (errno == ENOMEM) return &earl_error_nomem;
  return earl_error_create(EARL_ERR_FORMAT,
                           "the saved result is damaged, or is no JSON: line %d: %s", problem.line,
                           problem.text);
}

earl_error *earl_summary_parse(const char *json, size_t size, earl_summary **ret) {
  earl_summary *summary = calloc(1, sizeof *summary);
  if (!summary) return &earl_error_nomem;
  earl_error *error = load_document(summary, json, size);
  if (error) earl_summary_destroy(summary);
  else *ret = summary;
  return error;
}

earl_error *earl_summary_create(const earl_result *result, earl_summary **ret) {
  EARL_USE_C_LOCALE;
  EARL_CLEANUP(earl_vec_free) earl_chars json = {0};
  FILE *stream;
  EARL_TRY(earl_memory_open(&json, &stream));
  EARL_TRY(earl_memory_close(stream, earl_write_json(result, false, stream)));
  return earl_summary_parse(json.at, json.count, ret);
}

static void closep(FILE **file) {
  if (*file) fclose(*file);
}

earl_error *earl_summary_read(const char *path, earl_summary **ret) {
  enum { BLOCK = 1 << 16 };
  EARL_CLEANUP(earl_vec_free) earl_chars json = {0};
  EARL_CLEANUP(closep) FILE *file = fopen(path, "re");
  if (!file) return earl_error_errno("cannot read '%s'", path);
  // JSON holds no NUL, so there is no need to read on through a binary file or a device.
  for (bool is_text = true; is_text && !feof(file);) {
    EARL_TRY(earl_vec_reserve(&json, BLOCK));
    size_t size = fread(json.at + json.count, 1, BLOCK, file);
    if (ferror(file)) return earl_error_errno("cannot read '%s'", path);
    is_text = !memchr(json.at + json.count, 0, size);
    json.count += size;
  }
  earl_error *error = earl_summary_parse(json.at, json.count, ret);
  return error ? earl_error_wrap(error, "reading '%s'", path) : NULL;
}

bool earl_summary_is_saved(const char *path) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) return S_ISFIFO(status.st_mode);
  if (earl_format_of_path(path, EARL_FORMAT_TEXT) == EARL_FORMAT_JSON) return true;
  EARL_CLEANUP(closep) FILE *file = fopen(path, "re");
  int first = file ? fgetc(file) : EOF;
  return first == '{' || first == (unsigned char)byte_order_mark[0];
}

void earl_summary_destroy(earl_summary *summary) {
  if (!summary) return;
  json_decref(summary->document);
  earl_vec_free(&summary->callpaths);
  earl_vec_free(&summary->quantities);
  earl_vec_free(&summary->rows);
  earl_lexicon_free(&summary->by_name);
  free(summary);
}

void earl_say_summary(earl_screen *screen, const char *role, const earl_summary *summary) {
  earl_line(screen, 0);
  earl_column(screen, EARL_FAINT, -8, role);
  earl_hang(screen);
  earl_say(screen, EARL_STRONG, "%s", summary->program);
  earl_say(screen, EARL_PLAIN, ": %s on %s ",
           earl_label_seconds(summary->quantities.at[0].total).text,
           earl_label_plural(summary->processes, "process", "processes").text);
  earl_say(screen, EARL_FAINT, "(%s)", summary->path);
  if (!summary->loss) return;
  earl_line(screen, screen->indent);
  earl_say(screen, EARL_BAD, "partial result: ");
  earl_say(screen, EARL_PLAIN, "%s", summary->loss);
}

void earl_json_summary(earl_json *json, const char *key, const earl_summary *summary) {
  earl_json_record(json, key);
  earl_json_text(json, "path", summary->path);
  earl_json_number(json, "processes", summary->processes);
  earl_json_number(json, "locations", summary->locations);
  if (summary->loss) {
    earl_json_array(json, "partial");
    earl_json_text(json, NULL, summary->loss);
    earl_json_end(json);
  }
  earl_json_end(json);
}
