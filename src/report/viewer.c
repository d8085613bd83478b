#include "report/viewer.h"

#include "query/filter.h"
#include "replay/whatif.h"

#include <inttypes.h>
#include <math.h>

/* Limits on a scene, which bound its work and its size. */
enum {
  MOST_LANES = 256,
  MOST_COLUMNS = 2048,
  MOST_BINS = 1 << 17,
  MOST_TRACKS = 256,
  MOST_LINKS = 1000
};

typedef struct {
  enum { SCALE, BALANCE, BALANCE_ITERATIONS } kind;
  int64_t callpath, has_callees;
  double factor;
} change;

/* A change to the run, and what the replay makes of it. */
typedef struct {
  change change;
  earl_result *result; /* NULL while there is no prediction. */
  earl_lane_index lanes;
} prediction;

struct earl_viewer {
  earl_analysis *analysis;
  earl_lane_index lanes;
  earl_chars page;
  pthread_mutex_t predicting; /* Held during any question on `latest`. */
  prediction latest;
};

static void prediction_clear(prediction *p) {
  earl_lane_index_deinit(&p->lanes);
  earl_result_destroy(p->result);
  *p = (prediction){0};
}

earl_error *earl_viewer_create(earl_analysis *analysis, const earl_result *result,
                               earl_viewer **ret) {
  EARL_USE_C_LOCALE;
  EARL_CLEANUP(earl_viewer_destroyp) earl_viewer *viewer = malloc(sizeof *viewer);
  if (!viewer) return &earl_error_nomem;
  *viewer = (earl_viewer){analysis, .predicting = PTHREAD_MUTEX_INITIALIZER};
  EARL_TRY(earl_lane_index_init(&viewer->lanes, result));
  FILE *stream;
  EARL_TRY(earl_memory_open(&viewer->page, &stream));
  EARL_TRY(earl_memory_close(stream, earl_write_page(&viewer->lanes, true, stream)));
  *ret = EARL_TAKE(viewer);
  return NULL;
}

void earl_viewer_destroy(earl_viewer *viewer) {
  if (!viewer) return;
  prediction_clear(&viewer->latest);
  earl_lane_index_deinit(&viewer->lanes);
  earl_vec_free(&viewer->page);
  free(viewer);
}

const earl_chars *earl_viewer_page(const earl_viewer *viewer) { return &viewer->page; }

/* Arguments */

static earl_error *refuse(const char *key, const char *expected) {
  return earl_error_create(EARL_ERR_ARGUMENT, "'%s' takes %s", key, expected);
}

static earl_error *read_number(const earl_question *question, const char *key, double least,
                               double most, double *ret) {
  const char *text = question->argument(question->data, key);
  char *end = NULL;
  *ret = text ? strtod(text, &end) : NAN;
  if (text && end != text && !*end && *ret >= least && *ret <= most) return NULL;
  return refuse(key, earl_label_format("a number from %g to %g", least, most).text);
}

earl_error *earl_question_integer(const earl_question *question, const char *key, int64_t least,
                                  int64_t most, int64_t *ret) {
  double number;
  EARL_TRY(read_number(question, key, (double)least, (double)most, &number));
  *ret = (int64_t)number;
  return number == floor(number) ? NULL : refuse(key, "a whole number");
}

earl_error *earl_question_window(const earl_question *question, const earl_trace *trace,
                                 int64_t *from, int64_t *to) {
  double start, end, furthest = earl_seconds(trace, (double)EARL_TICKS_LIMIT);
  EARL_TRY(read_number(question, "from", 0, furthest, &start));
  EARL_TRY(read_number(question, "to", start, furthest, &end));
  *from = earl_ticks_at(trace, start);
  *to = earl_max(*from + 1, earl_ticks_at(trace, end));
  return NULL;
}

/* Reads the digits at `*text`, and moves past them. */
static bool read_index(const char **text, uint32_t *ret) {
  size_t digits = strspn(*text, "0123456789");
  uint64_t number = strtoull(*text, NULL, 10);
  *ret = (uint32_t)number;
  *text += digits;
  return digits && number < EARL_NONE;
}

earl_error *earl_question_object(const earl_question *question, const char *key,
                                 const earl_result *result, const earl_type **type, earl_id *id) {
  static const char *const types[] = {"visit", "message", "wait", "event"};
  const char *text = question->argument(question->data, key);
  for (size_t i = 0; text && i < EARL_COUNT(types); i++) {
    size_t length = strlen(types[i]);
    if (strncmp(text, types[i], length) != 0 || text[length] != '.') continue;
    const char *rest = text + length + 1;
    uint32_t location, index;
    if (!read_index(&rest, &location) || *rest++ != '.' || !read_index(&rest, &index) || *rest)
      break;
    *type = earl_type_find(types[i]);
    *id = earl_id_make(location, index);
    if (earl_type_has(*type, (earl_scope){result->trace, result}, *id)) return NULL;
  }
  return refuse(key, "a visit, message, wait or event of this trace");
}

void earl_json_object_name(earl_json *json, const char *key, const earl_type *type, earl_id id) {
  earl_json_text(json, key,
                 earl_label_format("%s.%" PRIu32 ".%" PRIu32, earl_type_name(type),
                                   earl_id_location(id), earl_id_index(id))
                     .text);
}

/* Reads the argument "lanes", as in "0,4*,8". A star marks an open one. */
static earl_error *read_lanes(const earl_question *question, const earl_trace *trace,
                              uint32_t locations[MOST_LANES], bool is_open[MOST_LANES],
                              size_t *count) {
  const char *text = question->argument(question->data, "lanes");
  bool is_sound = text != NULL;
  for (*count = 0; is_sound; text++) {
    size_t lane = (*count)++;
    is_sound = lane < MOST_LANES && read_index(&text, &locations[lane]) &&
               locations[lane] < trace->locations.count;
    for (size_t i = 0; is_sound && i < lane; i++) is_sound = locations[i] != locations[lane];
    if (!is_sound) break;
    text += is_open[lane] = *text == '*';
    if (!*text) return NULL;
    is_sound = *text == ',';
  }
  return refuse("lanes", earl_label_format("up to %d different locations", MOST_LANES).text);
}

/* Answers */

static earl_error *answer_scene(const earl_lane_index *lanes, const earl_question *question,
                                earl_json *json) {
  uint32_t locations[MOST_LANES] = {0};
  bool is_open[MOST_LANES] = {0};
  earl_scene scene = {.locations = locations,
                      .is_open = is_open,
                      .most_tracks = MOST_TRACKS,
                      .most_links = MOST_LINKS};
  int64_t columns;
  EARL_TRY(earl_question_window(question, lanes->trace, &scene.from, &scene.to));
  EARL_TRY(read_lanes(question, lanes->trace, locations, is_open, &scene.count));
  EARL_TRY(earl_question_integer(question, "columns", 1, MOST_COLUMNS, &columns));
  size_t rows = scene.count;
  for (size_t i = 0; i < scene.count; i++) rows += earl_scene_tracks(&scene, lanes, i);
  scene.columns = earl_min(columns, (int64_t)earl_divide_up(MOST_BINS, rows ? rows : 1));
  scene.most_events = 4 * scene.columns;
  return earl_json_scene(json, lanes, &scene, &(bool){false});
}

static earl_error *answer_runtime(const earl_lane_index *lanes, const earl_question *question,
                                  earl_json *json) {
  (void)question;
  earl_json_number(json, "runtime", earl_time_at(lanes->trace, lanes->trace->facts.last_ticks));
  return NULL;
}

static earl_answer_fn *find_answer(const char *name) {
  static const struct {
    const char *name;
    earl_answer_fn *answer;
  } answers[] = {{"scene", answer_scene},
                 {"details", earl_answer_details},
                 {"range", earl_answer_range},
                 {"search", earl_answer_search},
                 {"runtime", answer_runtime}};
  for (size_t i = 0; i < EARL_COUNT(answers); i++)
    if (!strcmp(name, answers[i].name)) return answers[i].answer;
  return NULL;
}

bool earl_viewer_knows(const char *name) { return find_answer(name); }

/* Predictions. With the arguments "callpath" and "change", any question is about the run that a
 * replay predicts. */

static earl_error *replay(const earl_viewer *viewer, prediction *p) {
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *callpaths = NULL;
  EARL_CLEANUP(earl_whatif_destroyp) earl_whatif *whatif = NULL;
  EARL_CLEANUP(earl_trace_closep) earl_trace *view = NULL;
  EARL_TRY(earl_filter_create(&callpaths));
  const change *c = &p->change;
  EARL_TRY(earl_filter_add_integer(callpaths, "number", EARL_EQ, c->callpath));
  EARL_TRY(earl_whatif_create(viewer->lanes.trace, &whatif));
  earl_whatif_set_callees(whatif, c->has_callees);
  EARL_TRY(c->kind == SCALE     ? earl_whatif_scale(whatif, callpaths, NULL, c->factor)
           : c->kind == BALANCE ? earl_whatif_balance(whatif, callpaths, NULL)
                                : earl_whatif_balance_iterations(whatif, callpaths, NULL));
  EARL_TRY(earl_whatif_run(whatif, &(double){0}, &view));
  EARL_TRY(earl_analysis_run(viewer->analysis, view, &p->result));
  return earl_lane_index_init(&p->lanes, p->result);
}

/* "change" is "balance", "iterations" or a factor. "callees" may be 0. */
static earl_error *read_change(const earl_question *question, const earl_trace *trace, change *c) {
  enum { MOST_FACTOR = 1000 };
  const char *kind = question->argument(question->data, "change");
  *c = (change){!strcmp(kind, "balance")      ? BALANCE
                : !strcmp(kind, "iterations") ? BALANCE_ITERATIONS
                                              : SCALE,
                .has_callees = true};
  EARL_TRY(earl_question_integer(question, "callpath", 0, (int64_t)trace->callpaths.count - 1,
                                 &c->callpath));
  if (question->argument(question->data, "callees"))
    EARL_TRY(earl_question_integer(question, "callees", 0, 1, &c->has_callees));
  return c->kind == SCALE ? read_number(question, "change", 0, MOST_FACTOR, &c->factor) : NULL;
}

static bool is_same(const change *a, const change *b) {
  return a->kind == b->kind && a->callpath == b->callpath && a->has_callees == b->has_callees &&
         a->factor == b->factor;
}

static earl_error *predict(earl_viewer *viewer, const earl_question *question) {
  change asked;
  EARL_TRY(read_change(question, viewer->lanes.trace, &asked));
  prediction *p = &viewer->latest;
  if (p->result && is_same(&p->change, &asked)) return NULL;
  prediction_clear(p);
  p->change = asked;
  earl_error *error = replay(viewer, p);
  if (error) prediction_clear(p);
  return error;
}

static earl_error *answer(earl_viewer *viewer, const earl_question *question, earl_json *json) {
  earl_answer_fn *respond = find_answer(question->name);
  if (!respond) return earl_error_create(EARL_ERR_ARGUMENT, "there is no such question");
  if (!question->argument(question->data, "change")) return respond(&viewer->lanes, question, json);
  pthread_mutex_lock(&viewer->predicting);
  earl_error *error = predict(viewer, question);
  if (!error) error = respond(&viewer->latest.lanes, question, json);
  pthread_mutex_unlock(&viewer->predicting);
  return error;
}

earl_error *earl_viewer_answer(earl_viewer *viewer, const earl_question *question,
                               earl_chars *text) {
  EARL_USE_C_LOCALE;
  earl_json json = {.compact = true};
  EARL_TRY(earl_memory_open(text, &json.stream));
  earl_json_record(&json, NULL);
  earl_error *error = answer(viewer, question, &json);
  if (!error) earl_json_end(&json);
  return earl_memory_close(json.stream, error);
}
