/* A scene: some lanes in a window of time, as the page draws them. The file holds a few, and `earl
 * view` makes one for each view. page/data.js describes the members. */
#pragma once

#include "report/json_writer.h"
#include "report/lanes.h"

typedef struct {
  int64_t from, to;
  const uint32_t *locations; /* No two alike. */
  size_t count;
  size_t columns;      /* The number of bins; positive. */
  size_t most_events;  /* A lane with more in the window is binned. */
  const bool *is_open; /* By lane, or NULL if all are. A closed lane has at most one track. */
  size_t most_tracks;  /* Of an open lane. */
  size_t most_links;   /* With more messages, or legs of the critical path, it shows none. */
  bool cuts_names;
} earl_scene;

/** How many tracks the lane at `index` has in the scene. */
static inline size_t earl_scene_tracks(const earl_scene *scene, const earl_lane_index *lanes,
                                       size_t index) {
  size_t most = !scene->is_open || scene->is_open[index] ? scene->most_tracks : 1,
         count = lanes->lanes.at[scene->locations[index]].tracks.count;
  return count < most ? count : most;
}

/** Adds a scene's members to an open object. `is_exact` tells whether no lane is binned. */
EARL_NODISCARD earl_error *earl_json_scene(earl_json *json, const earl_lane_index *lanes,
                                           const earl_scene *scene, bool *is_exact);

/** Adds the members "messages" and "legs", for earl_json_scene(). */
EARL_NODISCARD earl_error *earl_json_scene_links(earl_json *json, const earl_lane_index *lanes,
                                                 const earl_scene *scene);

/** Adds the members "name", "source" and "activity" of a call path. */
void earl_json_callpath(earl_json *json, const earl_lane_index *lanes, uint32_t callpath,
                        bool cuts_name);

/** Adds numbers to an open list. */
#define earl_json_numbers(json, ...)                                                               \
  earl_json_integers(json, (const int64_t[]){__VA_ARGS__},                                         \
                     EARL_COUNT(((const int64_t[]){__VA_ARGS__})))
void earl_json_integers(earl_json *json, const int64_t *items, size_t count);

/** Adds what a bin holds to `row`: its waiting and then each activity, in thousandths of `whole`.
 */
void earl_bin_shares(const int64_t ticks[1 + EARL_USE_COUNT], double whole,
                     int64_t row[1 + EARL_USE_COUNT]);

/** Scenes give times in ticks since the first event. */
static inline int64_t earl_since_first(const earl_trace *trace, int64_t ticks) {
  return ticks - trace->facts.first_ticks;
}
