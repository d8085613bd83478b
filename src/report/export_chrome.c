/* The Trace Event Format, for Perfetto. Viewers treat the ids 0 specially and take thread ids to be
 * unique, so a process's pid is its number + 1, and a location's tid is its number + 1. */
#include "query/message.h"
#include "report/export.h"

#include <earl/timeline.h>
#include <math.h>

typedef struct {
  uint32_t pid, tid;
} track;

typedef struct {
  const earl_export *e;
  earl_json json;
  double flows; /* The number written so far. */
  earl_chars path;
} chrome;

static void chrome_free(chrome *c) { earl_vec_free(&c->path); }

static track track_of(const earl_trace *trace, uint32_t location) {
  return (track){earl_process_of(trace, location) + 1, location + 1};
}

static track wait_track(const earl_trace *trace, uint32_t location) {
  return (track){earl_process_of(trace, location) + 1,
                 (uint32_t)trace->locations.count + location + 1};
}

static track critical_track(const earl_trace *trace) {
  return (track){(uint32_t)trace->defs.processes.count + 1,
                 2 * (uint32_t)trace->locations.count + 1};
}

/* Viewers round to nanoseconds. Doing so first keeps each slice within its caller. */
static double nanoseconds(const chrome *c, int64_t ticks) {
  return round(1e9 * earl_time_at(c->e->trace, earl_min(earl_max(ticks, c->e->from), c->e->to)));
}

static void start_event(chrome *c, const char *phase, track t, const char *name) {
  earl_json_record(&c->json, NULL);
  earl_json_text(&c->json, "ph", phase);
  earl_json_number(&c->json, "pid", t.pid);
  earl_json_number(&c->json, "tid", t.tid);
  earl_json_text(&c->json, "name", name);
}

static void start_timed(chrome *c, const char *phase, track t, const char *name,
                        const char *category, int64_t ticks) {
  start_event(c, phase, t, name);
  earl_json_text(&c->json, "cat", category);
  earl_json_number(&c->json, "ts", nanoseconds(c, ticks) / 1000);
}

/* Writes a complete event, with one argument unless `key` is NULL. */
static void put_slice(chrome *c, track t, const char *name, const char *category, int64_t from,
                      int64_t to, const char *key, const char *text) {
  start_timed(c, "X", t, name, category, from);
  earl_json_number(&c->json, "dur", (nanoseconds(c, to) - nanoseconds(c, from)) / 1000);
  if (key) {
    earl_json_record(&c->json, "args");
    earl_json_text(&c->json, key, text);
    earl_json_end(&c->json);
  }
  earl_json_end(&c->json);
}

/* Names a process or a thread, as `what` says, and gives its place among the others. */
static void put_title(chrome *c, const char *what, track t, const char *name, double place) {
  for (int is_place = 0; is_place < 2; is_place++) {
    start_event(c, "M", t, earl_label_format("%s_%s", what, is_place ? "sort_index" : "name").text);
    earl_json_text(&c->json, "cat", "__metadata");
    earl_json_number(&c->json, "ts", 0);
    earl_json_record(&c->json, "args");
    if (is_place) earl_json_number(&c->json, "sort_index", place);
    else earl_json_text(&c->json, "name", name);
    earl_json_end(&c->json);
    earl_json_end(&c->json);
  }
}

static void put_visit(chrome *c, uint32_t location, uint32_t enter) {
  static const char *const categories[] = {"none", "compute", "mpi", "threads", "io", "device"};
  const earl_trace *trace = c->e->trace;
  const earl_location *l = &trace->locations.at[location];
  put_slice(c, track_of(trace, location), earl_region_name_at(trace, l, enter),
            categories[earl_callpath_activity(trace, earl_callpath_of(l, enter))],
            earl_ticks(l, enter), earl_ticks(l, earl_end_of(l, enter)), NULL, NULL);
}

static void put_counters(chrome *c, earl_id event) {
  const earl_trace *trace = c->e->trace;
  uint32_t location = earl_id_location(event), thread = trace->defs.places.at[location].thread;
  const char *name;
  double value;
  for (size_t i = 0; earl_counter_at(trace, event, i, &name, &value); i++) {
    if (!isfinite(value)) continue;
    start_timed(c, "C", track_of(trace, location), name, "counter", earl_ticks_of(trace, event));
    earl_json_record(&c->json, "args");
    earl_json_number(&c->json, earl_label_format("thread %u", thread).text, value);
    earl_json_end(&c->json);
    earl_json_end(&c->json);
  }
}

/* A mark that is named for the innermost region, with the whole stack as its argument. */
static earl_error *put_sample(chrome *c, uint32_t location, uint32_t event) {
  const earl_trace *trace = c->e->trace;
  const earl_location *l = &trace->locations.at[location];
  EARL_TRY(earl_path_text(earl_tree_of(trace), earl_callpath_of(l, event), &c->path));
  start_timed(c, "I", track_of(trace, location), earl_region_name_at(trace, l, event), "sample",
              earl_ticks(l, event));
  earl_json_text(&c->json, "s", "t");
  earl_json_record(&c->json, "args");
  earl_json_text(&c->json, "callpath", c->path.at);
  earl_json_end(&c->json);
  earl_json_end(&c->json);
  return NULL;
}

static bool is_exported(const earl_export *e, earl_id event) {
  int64_t ticks = earl_ticks_of(e->trace, event);
  return earl_export_has(e, earl_id_location(event)) && ticks >= e->from && ticks <= e->to;
}

/* An arrow between two events. Each gets a mark, as some viewers bind a flow only to an event with
 * its very time and category. */
static void put_flow(chrome *c, earl_id send, earl_id receive) {
  const earl_trace *trace = c->e->trace;
  uint64_t bytes =
      earl_plain_field(earl_location_of(trace, send), earl_id_index(send), EARL_AT(MpiSend, bytes));
  c->flows++;
  for (int is_end = 0; is_end < 2; is_end++) {
    earl_id event = is_end ? receive : send;
    track t = track_of(trace, earl_id_location(event));
    start_timed(c, "I", t, is_end ? "receive" : "send", "message", earl_ticks_of(trace, event));
    earl_json_text(&c->json, "s", "t");
    earl_json_record(&c->json, "args");
    earl_json_number(&c->json, "bytes", (double)bytes);
    earl_json_end(&c->json);
    earl_json_end(&c->json);
    start_timed(c, is_end ? "f" : "s", t, "message", "message", earl_ticks_of(trace, event));
    earl_json_number(&c->json, "id", c->flows);
    if (is_end) earl_json_text(&c->json, "bp", "e");
    earl_json_end(&c->json);
  }
}

static earl_error *put_messages(chrome *c, const earl_excerpt *part) {
  const earl_location *l = &c->e->trace->locations.at[part->location];
  uint32_t end = earl_rows_before(&l->receives, part->end);
  for (uint32_t row = earl_rows_before(&l->receives, part->first); row < end; row++) {
    earl_id send = earl_send_event(c->e->trace, l->receive_peers.at[row]);
    if (send != EARL_NIL && is_exported(c->e, send))
      put_flow(c, send, earl_id_make(part->location, l->receives.at[row].event));
    EARL_TRY(earl_export_poll(c->e, part->location, row));
  }
  return NULL;
}

static earl_error *put_waits(chrome *c, uint32_t location) {
  const earl_export *e = c->e;
  const earl_waits *waits = earl_waits_on(e->result, location);
  track t = wait_track(e->trace, location);
  bool is_named = false;
  EARL_EACH (wait, *waits) {
    EARL_TRY(earl_export_poll(e, location, wait - waits->at));
    if (!earl_wait_is_shown(e->result, location, wait) || wait->to <= e->from ||
        wait->from >= e->to)
      continue;
    if (!is_named)
      put_title(
          c, "thread", t,
          earl_label_format("Waits of thread %u", e->trace->defs.places.at[location].thread).text,
          2.0 * location + 1);
    is_named = true;
    earl_label cause = {"unknown"};
    if (wait->cause != EARL_NIL)
      cause = earl_location_label(e->trace, earl_id_location(wait->cause));
    put_slice(c, t, earl_wait_metric(e->result, wait)->title, "wait", wait->from, wait->to,
              "waits_for", cause.text);
  }
  return NULL;
}

static earl_error *write_location(const earl_export *e, const earl_excerpt *part, void *data) {
  chrome *c = data;
  const earl_location *l = &e->trace->locations.at[part->location];
  put_title(c, "thread", track_of(e->trace, part->location),
            earl_location_name(e->trace, part->location), 2.0 * part->location);
  for (size_t i = part->open.count; i--;) put_visit(c, part->location, part->open.at[i]);
  for (uint32_t event = part->first; event < part->end; event++) {
    if (earl_kind_is_enter(l->kind.at[event])) put_visit(c, part->location, event);
    if (l->kind.at[event] == EARL_KIND_METRIC) put_counters(c, earl_id_make(part->location, event));
    if (l->kind.at[event] == EARL_KIND_CALLING_CONTEXT_SAMPLE)
      EARL_TRY(put_sample(c, part->location, event));
    EARL_TRY(earl_export_poll(e, part->location, event));
  }
  EARL_TRY(put_messages(c, part));
  return e->result ? put_waits(c, part->location) : NULL;
}

/* A leg of the critical path is a slice, and the regions that it runs through lie below it. */
static earl_error *put_leg(chrome *c, uint32_t location, int64_t from, int64_t to) {
  const earl_trace *trace = c->e->trace;
  const earl_location *l = &trace->locations.at[location];
  put_slice(c, critical_track(trace), earl_location_label(trace, location).text, "critical_path",
            from, to, NULL, NULL);
  for (earl_walk w = earl_walk_from(trace, l, from); earl_walk_next(&w) && w.from < to;) {
    uint32_t callpath = l->callpaths.at[w.node];
    if (w.to > from && callpath != EARL_NONE)
      put_slice(c, critical_track(trace), earl_callpath_name(trace, callpath), "critical_path",
                earl_max(w.from, from), earl_min(w.to, to), NULL, NULL);
    EARL_TRY(earl_export_poll(c->e, location, w.event));
  }
  return NULL;
}

static earl_error *put_critical_path(chrome *c) {
  const earl_export *e = c->e;
  uint32_t location;
  int64_t from, to, reached = e->from;
  for (size_t i = 0; earl_result_critical_leg(e->result, i, &location, &from, &to); i++) {
    if (!i) {
      put_title(c, "process", critical_track(e->trace), "Critical path", -1);
      put_title(c, "thread", critical_track(e->trace), "Critical path", 0);
    }
    from = earl_max(from, reached); // Legs overlap where clocks disagree, and slices must not.
    to = earl_min(to, e->to);
    if (from >= to || !earl_export_has(e, location)) continue;
    EARL_TRY(put_leg(c, location, from, to));
    reached = to;
  }
  return NULL;
}

static earl_label process_title(const earl_trace *trace, uint32_t process) {
  earl_label title = earl_process_label(trace, process);
  if (trace->defs.processes.at[process].rank != EARL_NONE) *title.text = 'R';
  return earl_label_format("%s%s", title.text, trace->losses.count ? " (partial)" : "");
}

earl_error *earl_export_chrome(const earl_export *e) {
  const earl_trace *trace = e->trace;
  EARL_CLEANUP(chrome_free) chrome c = {.e = e, .json.stream = e->stream};
  earl_json_object(&c.json, NULL);
  earl_json_array(&c.json, "traceEvents");
  for (uint32_t process = 0; process < e->chosen.count; process++)
    if (e->chosen.at[process])
      put_title(&c, "process", (track){process + 1, 0}, process_title(trace, process).text,
                process);
  EARL_TRY(earl_export_locations(e, write_location, &c));
  if (e->result) EARL_TRY(put_critical_path(&c));
  earl_json_end(&c.json);
  earl_json_text(&c.json, "displayTimeUnit", "ns");
  earl_json_object(&c.json, "otherData");
  earl_json_trace(&c.json, trace);
  earl_json_end(&c.json);
  earl_json_end(&c.json);
  return NULL;
}
