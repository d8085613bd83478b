/* A part of the page's timeline: event by event if that fits its budget, and else in bins. Times
 * are fractions of the scene's length, in 32 bits. */
#include "query/message.h"
#include "report/page.h"

#include <earl/timeline.h>
#include <math.h>

enum { MOST_ROWS = 128, MOST_COLUMNS = 16384, SAMPLED_MESSAGES = 5000, NO_NODE = 0xFFFF };

typedef struct {
  earl_page *page;
  const earl_scene *scene;
  size_t rows;
  bool is_exact;
  EARL_VEC(uint32_t) words; /* The array in hand. */
} canvas;

static void canvas_free(canvas *c) { earl_vec_free(&c->words); }

#define ADD(c, ...)                                                                                \
  add((c), (const uint32_t[]){__VA_ARGS__}, EARL_COUNT(((const uint32_t[]){__VA_ARGS__})))

static earl_error *add(canvas *c, const uint32_t *words, size_t count) {
  for (size_t i = 0; i < count; i++) EARL_TRY(earl_vec_push(&c->words, words[i]));
  return NULL;
}

static void put_words(canvas *c, const char *key) {
  earl_page_array(c->page, key, &c->words);
  c->words.count = 0;
}

static uint32_t fraction(const canvas *c, int64_t ticks) {
  double part = (double)(ticks - c->scene->from) / (double)(c->scene->to - c->scene->from);
  return (uint32_t)(fmin(1, fmax(0, part)) * UINT32_MAX);
}

static size_t row_start(const canvas *c, size_t row) { return row * c->scene->count / c->rows; }

/* The row that shows a location, or EARL_NONE. */
static uint32_t row_of(const canvas *c, uint32_t location) {
  const earl_scene *s = c->scene;
  size_t at = earl_row_find_raw(s->locations, sizeof *s->locations, (uint32_t)s->count, location,
                                &(uint32_t){EARL_NONE});
  return at == EARL_NONE ? EARL_NONE : (uint32_t)(((at + 1) * c->rows - 1) / s->count);
}

/* A segment is its start, and then a node with the shares of time that are busy and waiting. It
 * lasts until the next. */
static earl_error *add_segment(canvas *c, uint32_t start, uint32_t callpath, float busy,
                               float waiting) {
  uint32_t node = callpath == EARL_NONE ? NO_NODE : earl_page_node(c->page, callpath);
  uint32_t content =
      node << 16 | (uint32_t)lroundf(255 * busy) << 8 | (uint32_t)lroundf(255 * waiting);
  if (c->words.count && c->words.at[c->words.count - 1] == content) return NULL;
  return ADD(c, start, content);
}

static earl_error *add_walk(canvas *c, uint32_t location) {
  const earl_trace *trace = c->page->trace;
  const earl_location *l = &trace->locations.at[location];
  int64_t reached = c->scene->from;
  if (!earl_event_count(l)) return NULL;
  for (earl_walk w = earl_walk_from(trace, l, reached);
       earl_walk_next(&w) && w.from < c->scene->to;) {
    if (w.to <= reached) continue;
    if (w.from > reached) EARL_TRY(add_segment(c, fraction(c, reached), EARL_NONE, 0, 0));
    EARL_TRY(add_segment(c, fraction(c, earl_max(w.from, reached)), l->callpaths.at[w.node], 1, 0));
    reached = w.to;
  }
  return add_segment(c, fraction(c, reached), EARL_NONE, 0, 0);
}

static earl_error *write_rows(canvas *c) {
  const earl_scene *s = c->scene;
  const earl_trace *trace = c->page->trace;
  size_t columns =
      c->is_exact ? 0 : earl_min(MOST_COLUMNS, (int64_t)earl_divide_up(s->budget, c->rows));
  EARL_AUTOVEC(earl_bin) bins = {0};
  EARL_TRY(earl_vec_resize(&bins, c->rows * columns));
  if (columns)
    EARL_TRY(earl_trace_timeline(trace, c->page->result, earl_time_at(trace, s->from),
                                 earl_time_at(trace, s->to), s->locations, (uint32_t)s->count,
                                 (uint32_t)c->rows, (uint32_t)columns, bins.at));
  earl_json *json = &c->page->json;
  earl_json_number(json, "bins", (double)columns);
  earl_json_list(json, "rows");
  for (size_t row = 0; row < c->rows; row++) {
    uint32_t first = s->locations[row_start(c, row)],
             last = s->locations[row_start(c, row + 1) - 1];
    if (c->is_exact) EARL_TRY(add_walk(c, first));
    for (size_t i = 0; i < columns; i++) {
      const earl_bin *bin = &bins.at[row * columns + i];
      EARL_TRY(add_segment(c, (uint32_t)(i * UINT32_MAX / columns), bin->callpath, bin->busy,
                           bin->waiting));
    }
    earl_json_record(json, NULL);
    earl_json_text(json, "label", earl_page_range_label(trace, first, last).text);
    earl_json_number(json, "first", first);
    earl_json_number(json, "last", last);
    put_words(c, "segments");
    earl_json_end(json);
  }
  earl_json_end(json);
  return NULL;
}

/* A wait is its row, start, end, and the index of its metric. */
static earl_error *write_waits(canvas *c) {
  const earl_result *result = c->page->result;
  EARL_AUTOVEC(uint32_t) indices = {0};
  EARL_TRY(earl_vec_fill(&indices, result->patterns.count, 0));
  for (uint32_t i = 0; i < result->metrics.count; i++)
    indices.at[result->metrics.at[i]->pattern] = i;
  for (uint32_t row = 0; c->is_exact && row < c->rows; row++) {
    EARL_EACH (wait, *earl_waits_on(result, c->scene->locations[row])) {
      if (earl_wait_is_shown(result, c->scene->locations[row], wait) && wait->to > c->scene->from &&
          wait->from < c->scene->to)
        EARL_TRY(
            ADD(c, row, fraction(c, wait->from), fraction(c, wait->to), indices.at[wait->pattern]));
    }
  }
  put_words(c, "waits");
  return NULL;
}

typedef struct {
  size_t first, end;
} span;

static span events_in(const earl_scene *s, const earl_location *l) {
  return (span){earl_clock_search(&l->clock, s->from), earl_clock_search(&l->clock, s->to + 1)};
}

static span receives_in(const earl_scene *s, const earl_location *l) {
  span events = events_in(s, l);
  return (span){earl_rows_before(&l->receives, events.first),
                earl_rows_before(&l->receives, events.end)};
}

static size_t count_in(const canvas *c, span (*find)(const earl_scene *, const earl_location *)) {
  size_t count = 0;
  for (size_t i = 0; i < c->scene->count; i++) {
    span found = find(c->scene, &c->page->trace->locations.at[c->scene->locations[i]]);
    count += found.end - found.first;
  }
  return count;
}

/* A message is the row and time of its send, and those of its receive. */
static earl_error *write_messages(canvas *c) {
  const earl_trace *trace = c->page->trace;
  size_t stride = 1, skip = 0;
  if (!c->is_exact)
    stride += count_in(c, receives_in) / earl_page_budget(c->page, SAMPLED_MESSAGES);
  for (size_t i = 0; i < c->scene->count; i++) {
    uint32_t location = c->scene->locations[i];
    const earl_location *l = &trace->locations.at[location];
    span rows = receives_in(c->scene, l);
    size_t row = rows.first + skip;
    for (; row < rows.end; row += stride) {
      earl_id send = earl_send_event(trace, l->receive_peers.at[row]);
      uint32_t sender = send == EARL_NIL ? EARL_NONE : row_of(c, earl_id_location(send));
      if (sender == EARL_NONE || earl_ticks_of(trace, send) < c->scene->from) continue;
      EARL_TRY(ADD(c, sender, fraction(c, earl_ticks_of(trace, send)), row_of(c, location),
                   fraction(c, earl_ticks(l, l->receives.at[row].event))));
    }
    skip = row - rows.end;
  }
  put_words(c, "messages");
  return NULL;
}

/* A leg of the critical path is its row, start and end. Those within one bin are left out. */
static earl_error *write_legs(canvas *c) {
  uint32_t location, bin = c->is_exact ? 1 : UINT32_MAX / MOST_COLUMNS;
  int64_t from, to;
  for (size_t i = 0; earl_result_critical_leg(c->page->result, i, &location, &from, &to); i++) {
    uint32_t start = fraction(c, from), end = fraction(c, to);
    if (start / bin < end / bin && row_of(c, location) != EARL_NONE)
      EARL_TRY(ADD(c, row_of(c, location), start, end));
  }
  put_words(c, "legs");
  return NULL;
}

earl_error *earl_page_scene(earl_page *page, const char *key, const earl_scene *scene,
                            bool *is_exact) {
  EARL_CLEANUP(canvas_free)
  canvas c = {page, scene, earl_min((int64_t)scene->count, MOST_ROWS), .is_exact = true};
  if (!scene->count ||
      !(earl_time_at(page->trace, scene->from) < earl_time_at(page->trace, scene->to))) {
    earl_json_text(&page->json, key, NULL);
    *is_exact = true;
    return NULL;
  }
  *is_exact = c.is_exact = c.rows == scene->count && count_in(&c, events_in) <= scene->budget;
  if (c.rows < scene->count)
    earl_page_note(page,
                   earl_label_format("Each row of the timeline stands for up to %zu locations.",
                                     earl_divide_up(scene->count, c.rows)));
  earl_json_record(&page->json, key);
  earl_json_number(&page->json, "from", earl_time_at(page->trace, scene->from));
  earl_json_number(&page->json, "to", earl_time_at(page->trace, scene->to));
  EARL_TRY(write_rows(&c));
  EARL_TRY(write_waits(&c));
  EARL_TRY(write_messages(&c));
  EARL_TRY(write_legs(&c));
  earl_json_end(&page->json);
  return NULL;
}
