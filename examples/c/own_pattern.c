/* A host with a pattern in C and no Lua. It follows the progress, and Ctrl-C cancels the work.
 *
 *    cc own_pattern.c $(pkg-config --cflags --libs earl) -o own_pattern
 *    ./own_pattern TRACE [SECONDS]
 *
 * With SECONDS, it also gives up after that much CPU time.
 */
#include <earl/earl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile sig_atomic_t interrupted;

static void interrupt(int number) { interrupted = number; }

typedef struct {
  char phase[32];
  double allowed_seconds;
} progress;

static bool follow(void *data, const char *phase, double fraction) {
  (void)fraction;
  progress *state = data;
  if (strcmp(phase, state->phase) != 0) fprintf(stderr, "%s...\n", phase);
  snprintf(state->phase, sizeof state->phase, "%s", phase);
  return !interrupted && (double)clock() / CLOCKS_PER_SEC < state->allowed_seconds;
}

/* The fields that the detector asks for, in the order of their numbers. */
enum { RECEIPT, SEND, CALLED, SENT, RETURNED, FIELDS };
static const char *const paths[FIELDS] = {"recv", "send", "recv.enter.ticks", "send.enter.ticks",
                                          "recv.visit.stop_ticks"};

/* It runs on several threads at once, and needs no lock: each batch has its own reports. */
static earl_error *detect(void *data, earl_batch *batch) {
  (void)data;
  const int64_t *cells[FIELDS];
  for (size_t field = 0; field < FIELDS; field++) cells[field] = earl_batch_cells(batch, field);
  earl_error *error = NULL;
  for (size_t i = 0; i < earl_batch_count(batch) && !error; i++) {
    int64_t until = cells[SENT][i] < cells[RETURNED][i] ? cells[SENT][i] : cells[RETURNED][i];
    error = earl_report_wait(batch, cells[RECEIPT][i], cells[CALLED][i], until, cells[SEND][i],
                             EARL_NIL, EARL_NIL);
  }
  return error;
}

/* A filter spares the detector the messages that were sent in time. */
static earl_error *declare(earl_analysis *analysis) {
  earl_pattern *pattern = NULL;
  earl_filter *late = NULL;
  earl_error *error = earl_analysis_add(analysis, "late_send", &pattern);
  if (error) return error;
  earl_pattern_set_detector(pattern, detect, NULL);
  earl_pattern_set_flags(pattern, EARL_PATTERN_KEEP_FIRST); /* One wait for each MPI_Waitall. */
  error = earl_pattern_set(pattern, EARL_PATTERN_ON, "message");
  for (size_t field = 0; field < FIELDS && !error; field++)
    error = earl_pattern_add_field(pattern, paths[field]);
  if (!error) error = earl_filter_create(&late);
  if (!error) error = earl_filter_add_fields(late, paths[SENT], EARL_GT, paths[CALLED]);
  if (!error) error = earl_pattern_add_filter(pattern, late);
  earl_filter_destroy(late);
  return error;
}

static void print(const earl_result *result) {
  const earl_metric *metric = earl_result_find_metric(result, "late_send");
  printf("late_send: %.6f s\n", earl_metric_value(metric, EARL_EVERY, EARL_EVERY));
  for (uint32_t i = 0; i < earl_trace_location_count(earl_result_trace(result)); i++) {
    double seconds = earl_metric_value(metric, EARL_EVERY, i);
    if (seconds > 0) printf("  location %u: %.6f s\n", (unsigned)i, seconds);
  }
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) return fputs("usage: own_pattern TRACE [SECONDS]\n", stderr), 2;
  signal(SIGINT, interrupt); /* The library installs no handler of its own. */
  progress state = {"", argc > 2 ? strtod(argv[2], NULL) : 1e9};
  earl_options *options = NULL;
  earl_trace *trace = NULL;
  earl_analysis *analysis = NULL;
  earl_result *result = NULL;

  earl_error *error = earl_options_create(&options);
  if (!error) earl_options_set_progress(options, follow, &state);
  if (!error) error = earl_trace_open(argv[1], options, &trace);
  if (!error) error = earl_analysis_create(&analysis);
  if (!error) error = declare(analysis);
  if (!error) error = earl_analysis_run(analysis, trace, &result);
  if (!error) print(result);
  else if (earl_error_get_code(error) == EARL_ERR_CANCELLED) fputs("cancelled\n", stderr);
  else fprintf(stderr, "own_pattern: %s\n", earl_error_message(error));

  int status = error != NULL;
  earl_error_destroy(error);
  earl_result_destroy(result);
  earl_analysis_destroy(analysis);
  earl_trace_close(trace);
  earl_options_destroy(options);
  return status;
}
