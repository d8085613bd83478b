/* Times what `earl view` does with a trace, and prints the seconds of the analysis, of the
 * preparation, and of the median and the slowest of 100 random timeline queries. */
#include "report/viewer.h"

#include <earl/lua_patterns.h>
#include <math.h>
#include <time.h>

enum { QUERIES = 100, LANES = 50, OPEN_LANES = 2 }; // What a screen of 1,920 x 1,080 shows.

typedef struct {
  earl_label from, to;
  char lanes[LANES * 12];
} query;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static const char *argument(void *data, const char *key) {
  const query *q = data;
  if (!strcmp(key, "from")) return q->from.text;
  if (!strcmp(key, "to")) return q->to.text;
  if (!strcmp(key, "lanes")) return q->lanes;
  return strcmp(key, "columns") ? NULL : "1400";
}

/* A window of the whole run down to a millionth of it, on some neighbouring lanes. */
static query random_query(const earl_trace *trace) {
  double whole = earl_time_at(trace, trace->facts.last_ticks);
  double length = whole * pow(1e-6, drand48()), from = (whole - length) * drand48();
  query q = {earl_label_format("%.17g", from), earl_label_format("%.17g", from + length), ""};
  size_t count = (size_t)earl_min(LANES, (int64_t)trace->locations.count);
  size_t first = (size_t)lrand48() % (trace->locations.count - count + 1);
  for (size_t i = 0, at = 0; i < count; i++)
    at += (size_t)snprintf(q.lanes + at, sizeof q.lanes - at, "%s%zu%s", i ? "," : "", first + i,
                           i < OPEN_LANES ? "*" : "");
  return q;
}

static int ascending(const void *a, const void *b) {
  return EARL_ORDER(*(const double *)a, *(const double *)b);
}

static void analysis_destroyp(earl_analysis **analysis) { earl_analysis_destroy(*analysis); }

static earl_error *measure(const char *path) {
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  EARL_CLEANUP(analysis_destroyp) earl_analysis *analysis = NULL;
  EARL_CLEANUP(earl_result_destroyp) earl_result *result = NULL;
  EARL_CLEANUP(earl_viewer_destroyp) earl_viewer *viewer = NULL;
  double start = now(), seconds[QUERIES];
  EARL_TRY(earl_analysis_create(&analysis));
  EARL_TRY(earl_lua_add_patterns(analysis, NULL, NULL, NULL));
  EARL_TRY(earl_trace_open(path, NULL, &trace));
  EARL_TRY(earl_analysis_run(analysis, trace, &result));
  double analysed = now();
  EARL_TRY(earl_viewer_create(analysis, result, &viewer));
  double prepared = now();
  srand48(1);
  for (size_t i = 0; i < QUERIES; i++) {
    EARL_CLEANUP(earl_vec_free) earl_chars text = {0};
    query q = random_query(trace);
    double asked = now();
    EARL_TRY(earl_viewer_answer(viewer, &(earl_question){"scene", argument, &q}, &text));
    seconds[i] = now() - asked;
  }
  qsort(seconds, QUERIES, sizeof *seconds, ascending);
  printf("%f %f %f %f\n", analysed - start, prepared - analysed, seconds[QUERIES / 2],
         seconds[QUERIES - 1]);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  earl_error *error = measure(argv[1]);
  if (!error) return 0;
  fprintf(stderr, "%s\n", earl_error_message(error));
  earl_error_destroy(error);
  return 1;
}
