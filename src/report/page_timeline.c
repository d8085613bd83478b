/* The page's overview of the whole run, and the scenes that the file holds. */
#include "report/page.h"

enum {
  MOST_EVENTS = 300000, // In a scene of the whole run that shows them all.
  MOST_BINS = 130000,   // In any other.
  MOST_EXACT_LANES = 4096,
  MOST_BINNED_LANES = 512,
  MOST_COLUMNS = 16384,
  MOST_TRACKS = 64,
  SHARES = 1 + EARL_USE_COUNT
};

/* The overview sums neighbouring lanes into rows. */
typedef struct {
  const earl_lane_index *lanes;
  int64_t from, to;
  size_t rows, columns;
  EARL_VEC(int64_t[SHARES]) bins; /* By row, then column: the mean ticks of a lane, in shares. */
} overview;

static void overview_free(overview *o) { earl_vec_free(&o->bins); }

static earl_error *sum_row(void *context, size_t row, earl_worker *worker) {
  const overview *o = context;
  size_t first = row * o->lanes->active / o->rows, end = (row + 1) * o->lanes->active / o->rows;
  EARL_AUTOVEC(int64_t) edges = {0};
  EARL_AUTOVEC(int64_t[SHARES]) sums = {0}; // Up to each edge. They may wrap.
  EARL_TRY(earl_vec_fill(&sums, o->columns + 1, 0));
  for (size_t i = 0; i <= o->columns; i++)
    EARL_TRY(earl_vec_push(&edges, earl_bin_edge(o->from, o->to, i, o->columns)));
  for (size_t lane = first; lane < end; lane++) {
    earl_lane_cursor cursor = {.lanes = o->lanes, .location = o->lanes->shown.at[lane]};
    for (size_t i = 0; i <= o->columns; i++) {
      EARL_POLL_EVERY(EARL_SEEKS_PER_POLL, worker, (lane - first) * o->columns + i,
                      (end - first) * o->columns);
      earl_lane_seek(&cursor, edges.at[i]);
      sums.at[i][0] += cursor.waited;
      for (size_t k = 1; k < SHARES; k++) sums.at[i][k] += cursor.sums.ticks[k - 1];
    }
  }
  for (size_t i = 0; i < o->columns; i++) {
    int64_t ticks[SHARES], width = earl_max(1, edges.at[i + 1] - edges.at[i]);
    for (size_t k = 0; k < SHARES; k++) ticks[k] = sums.at[i + 1][k] - sums.at[i][k];
    earl_bin_shares(ticks, (double)width * (double)(end - first), o->bins.at[row * o->columns + i]);
  }
  return NULL;
}

/* A few lanes are in sight anyway, and make one row. */
static earl_error *write_overview(earl_page *page, int64_t from, int64_t to) {
  enum { FEW_LANES = 24, MOST_ROWS = 24, MOST_SEEKS = 1 << 22, FEWEST = 64, MOST = 512 };
  const earl_lane_index *lanes = page->lanes;
  if (!lanes->active) return NULL;
  EARL_CLEANUP(overview_free)
  overview o = {lanes, from, to, lanes->active <= FEW_LANES ? 1 : MOST_ROWS,
                .columns = earl_max(FEWEST, earl_min(MOST, MOST_SEEKS / (int64_t)lanes->active))};
  o.columns = earl_min((int64_t)o.columns, to - from);
  EARL_TRY(earl_vec_resize(&o.bins, o.rows * o.columns));
  EARL_TRY(earl_parallel_for(&page->trace->job, "drawing", o.rows, sum_row, &o));
  earl_json_record(&page->json, "overview");
  earl_json_number(&page->json, "rows", (double)o.rows);
  earl_json_number(&page->json, "columns", (double)o.columns);
  earl_json_list(&page->json, "shares");
  EARL_EACH (bin, o.bins) earl_json_integers(&page->json, *bin, SHARES);
  earl_json_end(&page->json);
  earl_json_end(&page->json);
  return NULL;
}

earl_error *earl_page_scene(earl_page *page, earl_scene scene, size_t most_events, size_t most_bins,
                            bool *is_exact) {
  size_t events = 0, rows = scene.count ? scene.count : 1;
  for (size_t i = 0; i < scene.count; i++) {
    const earl_location *l = &page->trace->locations.at[scene.locations[i]];
    if (l->nodes.count)
      events +=
          earl_clock_search(&l->clock, scene.to + 1) - earl_clock_search(&l->clock, scene.from);
    rows += earl_min(MOST_TRACKS, (int64_t)page->lanes->lanes.at[scene.locations[i]].tracks.count);
  }
  most_events = earl_page_budget(page, most_events);
  scene.columns =
      earl_min(MOST_COLUMNS, (int64_t)earl_divide_up(earl_page_budget(page, most_bins), rows));
  scene.most_events = events <= most_events ? 2 * most_events : 2 * scene.columns;
  scene.most_tracks = earl_page_budget(page, MOST_TRACKS);
  scene.most_links = events <= most_events ? most_events : most_events / 16;
  scene.cuts_names = earl_page_cuts_names(page);
  earl_json_record(&page->json, "scene");
  EARL_TRY(earl_json_scene(&page->json, page->lanes, &scene, is_exact));
  earl_json_end(&page->json);
  return NULL;
}

/* Where the file cannot hold every lane, it holds an even spread of them. */
static earl_error *write_whole_scene(earl_page *page, int64_t from, int64_t to) {
  const earl_lane_index *lanes = page->lanes;
  bool is_small = page->trace->facts.event_count <= earl_page_budget(page, MOST_EVENTS);
  size_t count =
      earl_min((int64_t)lanes->shown.count,
               (int64_t)earl_page_budget(page, is_small ? MOST_EXACT_LANES : MOST_BINNED_LANES));
  EARL_AUTOVEC(uint32_t) locations = {0};
  for (size_t i = 0; i < count; i++)
    EARL_TRY(earl_vec_push(&locations, lanes->shown.at[i * lanes->shown.count / count]));
  EARL_TRY(earl_page_scene(page, (earl_scene){from, to, locations.at, .count = count}, MOST_EVENTS,
                           MOST_BINS, &page->is_exact));
  if (!page->is_exact)
    earl_page_note(page, earl_label_format("The timeline sums short calls into bins of time. The "
                                           "longest instance of each finding has a close-up of its "
                                           "own, and `earl view` shows every event."));
  if (count == lanes->shown.count) return NULL;
  page->is_exact = false;
  earl_page_note(page, earl_label_format("The timeline has %s of the %s lanes, evenly spread. Its "
                                         "overview sums them all, and `earl view` shows each.",
                                         earl_label_count((double)count).text,
                                         earl_label_count((double)lanes->shown.count).text));
  return NULL;
}

earl_error *earl_page_timeline(earl_page *page) {
  const earl_trace *trace = page->trace;
  earl_json *json = &page->json;
  int64_t from = earl_max(page->result->from, trace->facts.first_ticks),
          to = earl_min(page->result->to, trace->facts.last_ticks);
  page->is_exact = true;
  if (from >= to || !page->lanes->shown.count) return NULL;
  earl_json_record(json, "timeline");
  earl_json_number(json, "resolution", (double)trace->facts.resolution);
  earl_json_number(json, "from", earl_time_at(trace, from));
  earl_json_number(json, "to", earl_time_at(trace, to));
  earl_json_number(json, "active", (double)page->lanes->active);
  earl_page_array(page, "lanes", &page->lanes->shown);
  EARL_TRY(write_overview(page, from, to));
  if (!page->is_served) EARL_TRY(write_whole_scene(page, from, to));
  earl_json_end(json);
  return NULL;
}
