/* Turns a location's counter readings into levels that change in steps, whatever their mode. */
#include "base/map.h"
#include "query/value.h"
#include "report/lanes.h"
#include "report/meters.h"

#include <math.h>

/* The low four bits of OTF2's mode say what a value is, and the high four which time it is for. */
enum {
  VALUE_BITS = 0x0F,
  ACCUMULATED = 0,
  ABSOLUTE = 1,
  TIME_BITS = 0xF0,
  LAST = 0x20,
  NEXT = 0x30
};

static uint64_t counter_field(const earl_trace *trace, uint32_t counter, unsigned field) {
  return earl_def_values(&trace->defs, EARL_DEF_COUNTER, counter)[field];
}

static bool is_running_total(const earl_track *track) {
  return (track->mode & VALUE_BITS) == ACCUMULATED && (track->mode & TIME_BITS) < LAST;
}

/* Producers declare levels, such as a power, as running totals too. */
static bool often_falls(const earl_track *track) {
  size_t rises = 0, falls = 0;
  for (size_t i = 1; i < track->readings.count; i++) {
    rises += track->readings.at[i].level > track->readings.at[i - 1].level;
    falls += track->readings.at[i].level < track->readings.at[i - 1].level;
  }
  return earl_is_mislabelled(rises, falls);
}

static earl_error *add_reading(earl_lane *lane, const earl_trace *trace, earl_map *tracks,
                               uint32_t counter, int64_t ticks, double value) {
  uint32_t index = earl_map_get(tracks, counter, 0);
  if (index == EARL_NONE) {
    index = (uint32_t)lane->tracks.count;
    uint32_t mode = (uint32_t)counter_field(trace, counter, EARL_AT(COUNTER, mode));
    earl_track track = {counter, mode, (mode & VALUE_BITS) != ABSOLUTE,
                        .readings.space = trace->job.space};
    EARL_TRY(earl_vec_push(&lane->tracks, track));
    EARL_TRY(earl_map_put(tracks, counter, 0, index));
  }
  earl_track *track = &lane->tracks.at[index];
  earl_reading_sum *last =
      track->readings.count ? &track->readings.at[track->readings.count - 1] : NULL;
  if (!last || last->ticks < ticks)
    return earl_vec_push(&track->readings, ((earl_reading_sum){ticks, .level = value}));
  // No time has passed, so the two readings are one.
  bool is_increment = track->is_rate && !is_running_total(track);
  last->level = is_increment ? last->level + value : value;
  return NULL;
}

/* The level between two readings, which still hold their recorded values. */
static double level_between(const earl_track *track, const earl_reading_sum *a,
                            const earl_reading_sum *b, double seconds) {
  unsigned time = track->mode & TIME_BITS;
  if (!track->is_rate) return time == LAST ? b->level : a->level;
  if (is_running_total(track)) // After a reset it counts from 0.
    return (b->level < a->level ? b->level : b->level - a->level) / seconds;
  return (time == NEXT ? a->level : b->level) / seconds;
}

static earl_error *integrate(earl_track *track, const earl_trace *trace, earl_worker *worker) {
  bool is_binary = !counter_field(trace, track->counter, EARL_AT(COUNTER, base));
  int64_t exponent = (int64_t)counter_field(trace, track->counter, EARL_AT(COUNTER, exponent));
  double scale = pow(is_binary ? 2 : 10, (double)exponent);
  if (is_running_total(track) && often_falls(track)) track->is_rate = false;
  earl_reading_sum *at = track->readings.at;
  for (size_t i = 0; i + 1 < track->readings.count; i++) {
    EARL_POLL_AT(worker, i, track->readings.count);
    double ticks = (double)(at[i + 1].ticks - at[i].ticks);
    at[i].level = scale * level_between(track, &at[i], &at[i + 1], earl_seconds(trace, ticks));
    at[i + 1].area = at[i].area + at[i].level * ticks;
  }
  earl_reading_sum *last = &at[track->readings.count - 1];
  last->level = track->is_rate ? NAN : scale * last->level;
  return NULL;
}

earl_error *earl_lane_add_tracks(earl_lane *lane, const earl_trace *trace, uint32_t location,
                                 earl_worker *worker) {
  const earl_location *l = &trace->locations.at[location];
  uint32_t count = earl_kind_count(l, EARL_KIND_METRIC) ? earl_event_count(l) : 0;
  EARL_AUTOMAP tracks = {0}; // By counter.
  for (uint32_t event = 0; event < count; event++) {
    EARL_POLL_AT(worker, event, count);
    if (l->kind.at[event] != EARL_KIND_METRIC) continue;
    uint64_t metric = earl_plain_field(l, event, EARL_AT(Metric, metric));
    uint64_t values = earl_plain_field(l, event, EARL_AT(Metric, value_count));
    for (size_t i = 0; i < values; i++) {
      uint32_t counter = earl_metric_counter(&trace->defs, metric, i);
      earl_value value = earl_metric_record_value(trace, l, event, i);
      double number = earl_cell_number(trace, value.type, value.cell);
      if (counter != EARL_NONE && isfinite(number))
        EARL_TRY(add_reading(lane, trace, &tracks, counter, earl_ticks(l, event), number));
    }
  }
  EARL_EACH (track, lane->tracks) EARL_TRY(integrate(track, trace, worker));
  return NULL;
}

size_t earl_track_search(const earl_track *track, int64_t ticks) {
  size_t low = 0;
  for (size_t high = track->readings.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (track->readings.at[middle].ticks <= ticks) low = middle + 1;
    else high = middle;
  }
  return low;
}

double earl_track_mean(const earl_track *track, int64_t from, int64_t to) {
  const earl_reading_sum *at = track->readings.at;
  from = earl_max(from, at[0].ticks);
  to = earl_min(to, at[track->readings.count - 1].ticks);
  if (from >= to) return NAN;
  const earl_reading_sum *first = &at[earl_track_search(track, from) - 1],
                         *last = &at[earl_track_search(track, to - 1) - 1];
  if (first == last) return first->level;
  double area = last->area - first->area + last->level * (double)(to - last->ticks) -
                first->level * (double)(from - first->ticks);
  return area / (double)(to - from);
}
