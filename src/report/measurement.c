/* What makes a measurement bad: tiny functions, flushes, and threads that share cores. It is a
 * section of the text report, the JSON member "measurement", and a filter file for Score-P. */
#include "report/crowding.h"
#include "report/formats.h"
#include "report/text.h"

#include <math.h>

/* Recording a call takes some tenths of a microsecond. */
static const double TINY_SECONDS = 2e-6;
enum { LEAST_CALLS = 100, LEAST_ALL_CALLS = 5000 };

typedef struct {
  uint32_t callpath; /* The first with its name. */
  double calls, ticks;
  bool is_needed; /* Somewhere it calls a runtime, or holds records. */
} function;

typedef struct {
  EARL_VEC(function) tiny; /* The most calls first. */
  double calls, all_calls; /* Both are 0 if the result does not count them. */
} tiny_functions;

static void tiny_deinit(tiny_functions *t) { earl_vec_free(&t->tiny); }

static int by_calls(const void *a, const void *b) {
  const function *x = a, *y = b;
  const int order = EARL_ORDER(y->calls, x->calls);
  return order ? order : EARL_ORDER(x->callpath, y->callpath);
}

static bool is_plain_function(const earl_callpath *path) {
  return path->region != EARL_NONE && !path->holds && path->roles.use == EARL_USE_WORK &&
         path->roles.runtime == EARL_RUNTIME_NONE && path->roles.call == EARL_CALL_OTHER;
}

/* Fills `paths`, by call path, with the ticks that include its callees'. */
static void measure_paths(const earl_result *result, const earl_metric *execution,
                          function *paths) {
  EARL_EACH (row, execution->rows) paths[row->callpath].ticks = row->sum;
  for (size_t i = result->trace->callpaths.count; i--;) {
    const earl_callpath *path = &result->trace->callpaths.at[i];
    paths[i].is_needed |= !is_plain_function(path);
    if (path->parent == EARL_NONE) continue;
    paths[path->parent].ticks += paths[i].ticks;
    paths[path->parent].is_needed |= paths[i].is_needed;
  }
}

static earl_error *find_tiny(const earl_result *result, tiny_functions *t) {
  const earl_trace *trace = result->trace;
  const earl_metric *visits = earl_result_find_pattern(result, "visits");
  const earl_metric *execution = earl_result_find_pattern(result, "execution");
  if (!visits || !execution) return NULL;
  EARL_AUTOVEC(function) paths = {0};
  EARL_AUTOMAP by_name = {0};
  EARL_TRY(earl_vec_fill(&paths, trace->callpaths.count, 0));
  measure_paths(result, execution, paths.at);
  EARL_EACH (row, visits->rows) {
    const uint64_t name = trace->callpaths.at[row->callpath].name;
    uint32_t index = earl_map_get(&by_name, name, 0);
    if (index == EARL_NONE) {
      EARL_TRY(earl_map_put(&by_name, name, 0, index = (uint32_t)t->tiny.count));
      EARL_TRY(earl_vec_push(&t->tiny, ((function){.callpath = row->callpath})));
    }
    t->tiny.at[index].calls += row->sum;
    t->tiny.at[index].ticks += paths.at[row->callpath].ticks;
    t->tiny.at[index].is_needed |= paths.at[row->callpath].is_needed;
    t->all_calls += row->sum;
  }
  size_t kept = 0;
  EARL_EACH (f, t->tiny) {
    if (f->is_needed || f->calls < LEAST_CALLS ||
        earl_seconds(trace, f->ticks) > TINY_SECONDS * f->calls)
      continue;
    t->calls += f->calls;
    t->tiny.at[kept++] = *f;
  }
  t->tiny.count = kept;
  earl_vec_sort(&t->tiny, by_calls);
  return NULL;
}

static bool are_most(const tiny_functions *t) {
  return t->calls >= LEAST_ALL_CALLS && 2 * t->calls > t->all_calls;
}

/* The filter */

static bool may_be_scorep(const earl_trace *trace) {
  return *earl_text(&trace->defs, trace->facts.otf2_version);
}

/* The linker's name, which is the one that Score-P matches after MANGLED. */
static const char *symbol_of(const earl_trace *trace, const function *f) {
  const char *symbol =
      earl_def_name(trace, EARL_DEF_REGION, trace->callpaths.at[f->callpath].region,
                    EARL_AT(REGION, canonical_name));
  return *symbol ? symbol : earl_callpath_name(trace, f->callpath);
}

/* Writes a name as a wildcard pattern that is one word, and no keyword of a filter. */
static void put_pattern(FILE *stream, const char *name) {
  bool may_be_keyword = *name && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")];
  for (const char *at = name; *at; at++, may_be_keyword = false) {
    if (*at <= ' ' || *at > '~' || strchr("#\\", *at)) fputc('?', stream);
    else fprintf(stream, may_be_keyword || strchr("*?[", *at) ? "[%c]" : "%c", *at);
  }
}

static void put_filter(const earl_trace *trace, const tiny_functions *t, size_t count, int indent,
                       FILE *stream) {
  fprintf(stream, "%*sSCOREP_REGION_NAMES_BEGIN\n", indent, "");
  for (size_t i = 0; i < count; i++) {
    fprintf(stream, "%*s  EXCLUDE MANGLED ", indent, "");
    put_pattern(stream, symbol_of(trace, &t->tiny.at[i]));
    fputc('\n', stream);
  }
  fprintf(stream, "%*sSCOREP_REGION_NAMES_END\n", indent, "");
}

earl_error *earl_write_filter(const earl_result *result, FILE *stream) {
  EARL_CLEANUP(tiny_deinit) tiny_functions t = {0};
  EARL_TRY(find_tiny(result, &t));
  if (!t.all_calls)
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "a filter needs calls, and the metrics 'visits' and "
                             "'execution'; this result lacks them");
  fprintf(stream, "# For SCOREP_FILTERING_FILE. It drops %s, which make %s of all calls.\n",
          earl_label_plural((double)t.tiny.count, "tiny function", "tiny functions").text,
          earl_label_share(t.calls / t.all_calls).text);
  put_filter(result->trace, &t, t.tiny.count, 0, stream);
  return NULL;
}

/* Text */

static const char *node_name(const earl_trace *trace, const earl_crowding *crowding) {
  return earl_def_name(trace, EARL_DEF_SYSTEM_NODE, crowding->node, EARL_AT(SYSTEM_NODE, name));
}

static void say_tiny(const earl_report *r, const tiny_functions *t) {
  enum { MOST_SHOWN = 4 };
  earl_screen *screen = r->screen;
  earl_line(screen, 2);
  earl_say(screen, EARL_PLAIN, "%s of all calls go to %s, such as ",
           earl_label_share(t->calls / t->all_calls).text,
           earl_label_plural((double)t->tiny.count, "tiny function", "tiny functions").text);
  earl_say(screen, EARL_NAME, "%s",
           earl_label_cut(earl_callpath_name(r->trace, t->tiny.at->callpath), 40).text);
  earl_say(
      screen, EARL_PLAIN,
      " (%s calls of %s). Recording them inflates their callers' time. Record again without them",
      earl_label_count(t->tiny.at->calls).text,
      earl_label_seconds(earl_seconds(r->trace, t->tiny.at->ticks) / t->tiny.at->calls).text);
  if (!may_be_scorep(r->trace)) {
    earl_say(screen, EARL_PLAIN, ".");
    return;
  }
  size_t shown = 0;
  while (shown < MOST_SHOWN && shown < t->tiny.count &&
         strlen(symbol_of(r->trace, &t->tiny.at[shown])) + 24 <= screen->width)
    shown++;
  earl_say(screen, EARL_PLAIN, "; --format filter writes %s SCOREP_FILTERING_FILE%s",
           shown == t->tiny.count ? "this" : "the",
           !shown                  ? "."
           : shown < t->tiny.count ? ", which starts with these:"
                                   : ":");
  earl_line(screen, 0);
  if (shown) put_filter(r->trace, t, shown, 4, screen->stream);
}

earl_error *earl_say_measurement(const earl_report *r) {
  EARL_CLEANUP(tiny_deinit) tiny_functions t = {0};
  earl_crowding crowding;
  EARL_TRY(find_tiny(r->result, &t));
  EARL_TRY(earl_find_crowding(r->result, &crowding));
  const double flushing =
      earl_account_seconds(r->result->account, EARL_SIDE_HOST, EARL_EVERY, EARL_LINE_MEASUREMENT);
  const double total =
      earl_account_seconds(r->result->account, EARL_SIDE_HOST, EARL_EVERY, EARL_LINE_TOTAL);
  const bool flushes_much = flushing > 0.01 * total;
  if (!are_most(&t) && !crowding.threads && !flushes_much) return NULL;
  earl_heading(r->screen, "");
  earl_say(r->screen, EARL_BAD, "A bad measurement");
  if (flushes_much) {
    earl_line(r->screen, 2);
    earl_say(r->screen, EARL_PLAIN,
             "Flushing its buffers takes %s of the threads' time, and the waits around the flushes "
             "are not the program's.%s",
             earl_label_share(flushing / total).text,
             may_be_scorep(r->trace) ? " With Score-P, raise SCOREP_TOTAL_MEMORY." : "");
  }
  if (crowding.threads) {
    const char *node = node_name(r->trace, &crowding);
    earl_line(r->screen, 2);
    earl_say(r->screen, EARL_PLAIN,
             "Of the %u threads%s%s, %.1f are ready to run on average, but no more than %u %s seen "
             "running at once. They probably share cores, so the times hold their turns. Record "
             "again with a core for each, and check the binding.",
             crowding.threads, *node ? " on " : "", earl_label_cut(node, 40).text,
             crowding.runnable, crowding.running, crowding.running == 1 ? "is" : "are");
  }
  if (are_most(&t)) say_tiny(r, &t);
  return NULL;
}

/* JSON */

static earl_error *write_tiny(earl_json *json, const earl_trace *trace, const tiny_functions *t,
                              size_t most) {
  earl_json_object(json, "tiny_functions");
  earl_json_number(json, "calls", t->calls);
  earl_json_number(json, "share", t->calls / t->all_calls);
  earl_json_array(json, "functions");
  for (size_t i = 0; i < most && i < t->tiny.count; i++) {
    earl_json_record(json, NULL);
    earl_json_text(json, "name", earl_callpath_name(trace, t->tiny.at[i].callpath));
    earl_json_number(json, "calls", t->tiny.at[i].calls);
    earl_json_number(json, "seconds", earl_seconds(trace, t->tiny.at[i].ticks));
    earl_json_end(json);
  }
  earl_json_end(json);
  EARL_CLEANUP(earl_vec_free) earl_chars filter = {0};
  FILE *stream;
  EARL_TRY(earl_memory_open(&filter, &stream));
  put_filter(trace, t, t->tiny.count, 0, stream);
  const bool failed = fputc('\0', stream) == EOF || ferror(stream);
  if (fclose(stream) || failed) return &earl_error_nomem;
  earl_json_text(json, "filter", may_be_scorep(trace) ? filter.at : NULL);
  earl_json_end(json);
  return NULL;
}

earl_error *earl_json_measurement(earl_json *json, const earl_result *result, size_t most) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(tiny_deinit) tiny_functions t = {0};
  earl_crowding crowding;
  EARL_TRY(find_tiny(result, &t));
  EARL_TRY(earl_find_crowding(result, &crowding));
  if (!are_most(&t) && !crowding.threads && !trace->facts.flush_ticks) return NULL;
  earl_json_object(json, "measurement");
  if (trace->facts.flush_ticks)
    earl_json_number(json, "flushing", earl_seconds(trace, (double)trace->facts.flush_ticks));
  if (crowding.threads) {
    earl_json_record(json, "oversubscription");
    earl_json_text(json, "node", node_name(trace, &crowding));
    earl_json_number(json, "threads", crowding.threads);
    earl_json_number(json, "runnable", crowding.runnable);
    earl_json_number(json, "running", crowding.running);
    earl_json_end(json);
  }
  if (are_most(&t)) EARL_TRY(write_tiny(json, trace, &t, most));
  earl_json_end(json);
  return NULL;
}
