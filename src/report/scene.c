/* A lane with few events in the window shows them all. Any other shows the visits and waits that
 * are at least a bin long, and for each bin that holds more, how its time divides. So whatever is
 * drawn as a call is one. */
#include "report/scene.h"

#include "base/map.h"

#include <math.h>

enum {
  SHARES = 1 + EARL_USE_COUNT,
  VISIT_WIDTH = 5,
  SAMPLE_WIDTH = 3,
  WAIT_WIDTH = 5,
  NAME_WIDTH = 200
};

typedef EARL_VEC(int64_t) numbers;

typedef struct {
  bool is_exact;
  numbers visits, samples, waits, bins;
} drawing;

typedef struct {
  const earl_lane_index *lanes;
  const earl_scene *scene;
  EARL_VEC(drawing) drawings; /* By lane of the scene. */
} drawings;

static void drawings_free(drawings *all) {
  EARL_EACH (d, all->drawings) {
    earl_vec_free(&d->visits);
    earl_vec_free(&d->samples);
    earl_vec_free(&d->waits);
    earl_vec_free(&d->bins);
  }
  earl_vec_free(&all->drawings);
}

#define ADD(list, ...)                                                                             \
  add(list, (const int64_t[]){__VA_ARGS__}, EARL_COUNT(((const int64_t[]){__VA_ARGS__})))

static earl_error *add(numbers *list, const int64_t *items, size_t count) {
  EARL_TRY(earl_vec_reserve(list, count));
  memcpy(list->at + list->count, items, count * sizeof *items);
  list->count += count;
  return NULL;
}

/* Draws one lane. */
typedef struct {
  const earl_lane_index *lanes;
  const earl_scene *scene;
  uint32_t location;
  const earl_location *l;
  drawing *out;
  int64_t shortest;         /* What is shorter is left to the bins. */
  size_t room;              /* For further visits. */
  EARL_VEC(uint32_t) stack; /* The last visit that was drawn, after its callers. */
  EARL_VEC(uint32_t) fresh; /* Scratch. */
} pen;

static void pen_free(pen *p) {
  earl_vec_free(&p->stack);
  earl_vec_free(&p->fresh);
}

static int64_t time_of(const pen *p, uint32_t event) {
  return earl_since_first(p->lanes->trace, earl_ticks(p->l, event));
}

static bool is_long(const pen *p, uint32_t enter) {
  return time_of(p, earl_end_of(p->l, enter)) - time_of(p, enter) >= p->shortest;
}

/* Its caller has been drawn. */
static earl_error *draw_visit(pen *p, uint32_t enter) {
  uint32_t caller = earl_caller_of(p->l, enter);
  while (p->stack.count && p->stack.at[p->stack.count - 1] != caller) p->stack.count--;
  p->room--;
  EARL_TRY(ADD(&p->out->visits, time_of(p, enter),
               time_of(p, earl_end_of(p->l, enter)) - time_of(p, enter),
               earl_callpath_of(p->l, enter), (int64_t)p->stack.count, enter));
  return earl_vec_push(&p->stack, enter);
}

/* Draws the long visits that are open after `events` events, and are not entered before `first`. */
static earl_error *draw_stack(pen *p, uint32_t first, uint32_t events) {
  p->fresh.count = 0;
  for (uint32_t enter = earl_visit_after(p->l, events); enter != EARL_NONE && enter >= first;
       enter = earl_caller_of(p->l, enter))
    if (p->fresh.count || is_long(p, enter)) EARL_TRY(earl_vec_push(&p->fresh, enter));
  while (p->fresh.count && p->room) EARL_TRY(draw_visit(p, p->fresh.at[--p->fresh.count]));
  return NULL;
}

static earl_error *draw_sample(pen *p, uint32_t event) {
  uint32_t callpath = earl_callpath_of(p->l, event);
  return callpath == EARL_NONE ? NULL : ADD(&p->out->samples, time_of(p, event), callpath, event);
}

/* Draws the long waits, among those from `first` up to `end`, that last beyond `ticks`. */
static earl_error *draw_waits(pen *p, uint32_t first, uint32_t end, int64_t ticks) {
  const earl_result *result = p->lanes->result;
  const earl_lane_wait *waits = earl_lane_waits(p->lanes, p->location);
  if (first == end || waits[end - 1].reach <= ticks) return NULL;
  first = (uint32_t)earl_max(first, earl_lane_wait_reaching(p->lanes, p->location, ticks));
  end = (uint32_t)earl_min(end, first + (int64_t)p->scene->most_events);
  for (uint32_t i = first; i < end; i++) {
    const earl_wait *wait = earl_wait_at(result, earl_id_make(p->location, waits[i].row));
    if (wait->to > ticks && wait->to - wait->from >= p->shortest)
      EARL_TRY(ADD(&p->out->waits, earl_since_first(result->trace, wait->from),
                   wait->to - wait->from, wait->pattern, waits[i].row,
                   !!(wait->flags & EARL_WAIT_INFERRED)));
  }
  return NULL;
}

static earl_error *draw_events(pen *p, const earl_lane_cursor *start, const earl_lane_cursor *end) {
  EARL_TRY(draw_stack(p, 0, start->events));
  for (uint32_t event = start->events; event < end->events; event++) {
    unsigned kind = p->l->kind.at[event];
    if (earl_kind_is_enter(kind)) EARL_TRY(draw_visit(p, event));
    else if (kind == EARL_KIND_CALLING_CONTEXT_SAMPLE) EARL_TRY(draw_sample(p, event));
  }
  return draw_waits(p, 0, end->waits, p->scene->from);
}

void earl_bin_shares(const int64_t ticks[SHARES], double whole, int64_t row[SHARES]) {
  for (size_t i = 0; i < SHARES; i++) row[i] = (int64_t)(1000 * (double)ticks[i] / whole + 0.5);
}

static earl_error *draw_bin(pen *p, size_t column, int64_t width, int64_t hidden_visits,
                            const earl_lane_cursor *start, const earl_lane_cursor *end) {
  int64_t ticks[SHARES] = {end->waited - start->waited};
  for (size_t i = 1; i < SHARES; i++) ticks[i] = end->sums.ticks[i - 1] - start->sums.ticks[i - 1];
  int64_t row[2 + SHARES] = {(int64_t)column, hidden_visits};
  earl_bin_shares(ticks, (double)width, row + 2);
  return add(&p->out->bins, row, EARL_COUNT(row));
}

/* One sample stands for those of its bin. */
static earl_error *draw_first_sample(pen *p, uint32_t first, uint32_t end) {
  enum { FURTHEST = 64 };
  const uint8_t *found = memchr(p->l->kind.at + first, EARL_KIND_CALLING_CONTEXT_SAMPLE,
                                (size_t)earl_min(end - first, FURTHEST));
  return found ? draw_sample(p, (uint32_t)(found - p->l->kind.at)) : NULL;
}

static bool is_all_drawn(const pen *p, uint32_t events) {
  uint32_t innermost = earl_visit_after(p->l, events);
  return innermost == EARL_NONE || (p->room && is_long(p, innermost));
}

/* Whatever is a bin long is open at the edge of one. */
static earl_error *draw_bins(pen *p, earl_lane_cursor cursor, earl_worker *worker) {
  const earl_scene *s = p->scene;
  bool has_samples = earl_kind_count(p->l, EARL_KIND_CALLING_CONTEXT_SAMPLE);
  p->shortest = (s->to - s->from) / (int64_t)s->columns + 1;
  p->room = 8 * s->columns + 256;
  EARL_TRY(draw_stack(p, 0, cursor.events));
  EARL_TRY(draw_waits(p, 0, cursor.waits, s->from));
  int64_t from = s->from;
  for (size_t column = 0; column < s->columns; column++) {
    int64_t to = earl_bin_edge(s->from, s->to, column + 1, s->columns);
    EARL_POLL_EVERY(EARL_SEEKS_PER_POLL, worker, column, s->columns);
    if (from == to) continue;
    const earl_lane_cursor start = cursor;
    size_t room = p->room, waits = p->out->waits.count;
    bool is_drawn = is_all_drawn(p, start.events);
    earl_lane_seek(&cursor, to);
    EARL_TRY(draw_stack(p, start.events, cursor.events));
    EARL_TRY(draw_waits(p, start.waits, cursor.waits, to - 1));
    if (has_samples) EARL_TRY(draw_first_sample(p, start.events, cursor.events));
    int64_t hidden = cursor.sums.visits - start.sums.visits - (int64_t)(room - p->room);
    if (!is_drawn || hidden ||
        cursor.waits - start.waits > (p->out->waits.count - waits) / WAIT_WIDTH)
      EARL_TRY(draw_bin(p, column, to - from, hidden, &start, &cursor));
    from = to;
  }
  return NULL;
}

static earl_error *draw_lane(void *context, size_t index, earl_worker *worker) {
  const drawings *all = context;
  const earl_scene *s = all->scene;
  const earl_trace *trace = all->lanes->trace;
  uint32_t location = s->locations[index];
  EARL_CLEANUP(pen_free)
  pen p = {all->lanes,      s, location, &trace->locations.at[location], &all->drawings.at[index],
           .room = SIZE_MAX};
  earl_lane_cursor start = {.lanes = all->lanes, .location = location};
  earl_lane_seek(&start, s->from);
  earl_lane_cursor end = start;
  earl_lane_seek(&end, s->to + 1);
  uint32_t open = earl_visit_after(p.l, start.events);
  size_t depth = open == EARL_NONE ? 0 : trace->callpaths.at[earl_callpath_of(p.l, open)].depth;
  size_t waits =
      end.waits - earl_min(end.waits, earl_lane_wait_reaching(p.lanes, location, s->from));
  p.out->is_exact =
      (!end.sums.visits && !earl_kind_count(p.l, EARL_KIND_CALLING_CONTEXT_SAMPLE)) ||
      (depth + end.events - start.events <= s->most_events && waits <= s->most_events);
  if (!end.sums.visits && !p.l->nodes.count) return NULL;
  return p.out->is_exact ? draw_events(&p, &start, &end) : draw_bins(&p, start, worker);
}

void earl_json_integers(earl_json *json, const int64_t *items, size_t count) {
  for (size_t i = 0; i < count; i++) earl_json_number(json, NULL, (double)items[i]);
}

static void write_numbers(earl_json *json, const char *key, const numbers *list) {
  earl_json_list(json, key);
  earl_json_integers(json, list->at, list->count);
  earl_json_end(json);
}

/* The page shows three digits of a level, and further ones would only fill the file. */
static void write_step(earl_json *json, const earl_trace *trace, int64_t ticks, double level) {
  double unit = pow(10, floor(log10(fabs(level))) - 5);
  earl_json_number(json, NULL, (double)earl_since_first(trace, ticks));
  earl_json_number(json, NULL, unit > 0 ? round(level / unit) * unit : level);
}

static void write_track(earl_json *json, const earl_trace *trace, const earl_scene *s,
                        const earl_track *track) {
  size_t first = earl_track_search(track, s->from), end = earl_track_search(track, s->to);
  first -= first > 0;
  end += end < track->readings.count;
  bool is_exact = end - first <= s->columns;
  earl_json_record(json, NULL);
  earl_json_text(json, "name",
                 earl_def_name(trace, EARL_DEF_COUNTER, track->counter, EARL_AT(COUNTER, name)));
  earl_json_text(json, "unit",
                 earl_def_name(trace, EARL_DEF_COUNTER, track->counter, EARL_AT(COUNTER, unit)));
  earl_json_bool(json, "rate", track->is_rate);
  earl_json_bool(json, "exact", is_exact);
  earl_json_list(json, "steps");
  for (size_t i = first; is_exact && i < end; i++)
    write_step(json, trace, track->readings.at[i].ticks, track->readings.at[i].level);
  for (size_t i = 0; !is_exact && i <= s->columns; i++) {
    int64_t from = earl_bin_edge(s->from, s->to, i, s->columns),
            to = earl_bin_edge(s->from, s->to, i + 1, s->columns);
    write_step(json, trace, from, i < s->columns ? earl_track_mean(track, from, to) : NAN);
  }
  earl_json_end(json);
  earl_json_end(json);
}

static void write_lane(earl_json *json, const drawings *all, size_t index) {
  const earl_trace *trace = all->lanes->trace;
  const drawing *d = &all->drawings.at[index];
  uint32_t location = all->scene->locations[index];
  const earl_lane *lane = &all->lanes->lanes.at[location];
  earl_json_record(json, NULL);
  earl_json_number(json, "location", location);
  earl_json_text(json, "label", earl_location_label(trace, location).text);
  earl_json_text(json, "name", earl_label_cut(earl_location_name(trace, location), 80).text);
  earl_json_bool(json, "exact", d->is_exact);
  write_numbers(json, "visits", &d->visits);
  write_numbers(json, "samples", &d->samples);
  write_numbers(json, "waits", &d->waits);
  write_numbers(json, "bins", &d->bins);
  earl_json_number(json, "counters", (double)lane->tracks.count);
  earl_json_list(json, "tracks");
  for (size_t i = 0; i < earl_scene_tracks(all->scene, all->lanes, index); i++)
    write_track(json, trace, all->scene, &lane->tracks.at[i]);
  earl_json_end(json);
  earl_json_end(json);
}

void earl_json_callpath(earl_json *json, const earl_lane_index *lanes, uint32_t callpath,
                        bool cuts_name) {
  const char *name = earl_callpath_name(lanes->trace, callpath);
  earl_json_text(json, "name", cuts_name ? earl_label_cut(name, NAME_WIDTH).text : name);
  earl_json_text(json, "source", earl_source_label(lanes->trace, callpath).text);
  earl_json_number(json, "activity", lanes->activities.at[callpath]);
}

/* Describes the call paths in every `width`-th number, and their near callers, once each. */
static earl_error *write_callpaths(earl_json *json, const drawings *all, const numbers *list,
                                   size_t first, size_t width, earl_map *written) {
  enum { FURTHEST_CALLER = 64 };
  const earl_trace *trace = all->lanes->trace;
  for (size_t i = first; i < list->count; i += width) {
    uint32_t callpath = (uint32_t)list->at[i];
    for (int up = 0; up < FURTHEST_CALLER && callpath != EARL_NONE; up++) {
      if (earl_map_get(written, callpath, 0) != EARL_NONE) break;
      EARL_TRY(earl_map_put(written, callpath, 0, 0));
      earl_json_record(json, NULL);
      earl_json_number(json, "callpath", callpath);
      earl_json_callpath(json, all->lanes, callpath, all->scene->cuts_names);
      earl_json_index(json, "parent", callpath = trace->callpaths.at[callpath].parent);
      earl_json_end(json);
    }
  }
  return NULL;
}

earl_error *earl_json_scene(earl_json *json, const earl_lane_index *lanes, const earl_scene *scene,
                            bool *is_exact) {
  const earl_trace *trace = lanes->trace;
  EARL_CLEANUP(drawings_free) drawings all = {.lanes = lanes, .scene = scene};
  EARL_TRY(earl_vec_fill(&all.drawings, scene->count, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "drawing", scene->count, draw_lane, &all));
  earl_json_number(json, "from", (double)earl_since_first(trace, scene->from));
  earl_json_number(json, "to", (double)earl_since_first(trace, scene->to));
  earl_json_number(json, "columns", (double)scene->columns);
  *is_exact = true;
  earl_json_list(json, "lanes");
  for (size_t i = 0; i < scene->count; i++) {
    write_lane(json, &all, i);
    *is_exact &= all.drawings.at[i].is_exact;
    earl_space_trim(trace->job.space);
  }
  earl_json_end(json);
  EARL_AUTOMAP written = {0};
  earl_json_list(json, "callpaths");
  EARL_EACH (d, all.drawings) {
    EARL_TRY(write_callpaths(json, &all, &d->visits, 2, VISIT_WIDTH, &written));
    EARL_TRY(write_callpaths(json, &all, &d->samples, 1, SAMPLE_WIDTH, &written));
  }
  earl_json_end(json);
  earl_json_list(json, "patterns");
  EARL_EACH (metric, lanes->result->patterns)
    earl_json_text(json, NULL, (*metric)->has_waits ? (*metric)->title : NULL);
  earl_json_end(json);
  return earl_json_scene_links(json, lanes, scene);
}
