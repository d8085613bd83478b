/* Finds the time that is not the program's: buffer flushes, and stretches with recording off. */
#include "link/steps.h"
#include "store/sieve.h"

/* Covers the time from the event `first` until the timestamp `stop`. */
static earl_error *add_gap(earl_location *l, uint32_t first, int64_t stop, earl_gap_kind kind) {
  if (l->gaps.count) first = (uint32_t)earl_max(first, l->gaps.at[l->gaps.count - 1].event + 1);
  for (uint32_t event = first; event + 1 < earl_event_count(l) && earl_ticks(l, event) < stop;
       event++) {
    const earl_gap gap = {event, kind,
                          earl_min(stop, earl_ticks(l, event + 1)) - earl_ticks(l, event)};
    if (gap.ticks) EARL_TRY(earl_vec_push(&l->gaps, gap));
  }
  return NULL;
}

static earl_sieve switches_from(const earl_location *l, uint32_t event) {
  return earl_sieve_start(l, event, earl_event_count(l), EARL_KIND_MEASUREMENT_ON_OFF,
                          EARL_KIND_MEASUREMENT_ON_OFF);
}

static bool switches_off(const earl_location *l, uint32_t event) {
  return earl_plain_field(l, event, EARL_AT(MeasurementOnOff, mode)) == EARL_MEASUREMENT_OFF;
}

/* The event that switches recording on again, or else the last. */
static uint32_t end_of_pause(const earl_location *l, uint32_t event) {
  for (earl_sieve s = switches_from(l, event); earl_sieve_next(&s);)
    if (!switches_off(l, s.event)) return s.event;
  return earl_event_count(l) - 1;
}

earl_error *earl_list_gaps(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  if (!earl_kind_count(l, EARL_KIND_BUFFER_FLUSH) &&
      !earl_kind_count(l, EARL_KIND_MEASUREMENT_ON_OFF))
    return NULL;
  for (uint32_t event = 0; event < earl_event_count(l); event++) {
    EARL_POLL_AT(worker, event, earl_event_count(l));
    if (l->kind.at[event] == EARL_KIND_BUFFER_FLUSH) {
      const int64_t stop = (int64_t)earl_plain_field(l, event, EARL_AT(BufferFlush, stop_ticks));
      EARL_TRY(add_gap(l, event, stop, EARL_GAP_FLUSH));
    } else if (l->kind.at[event] == EARL_KIND_MEASUREMENT_ON_OFF && switches_off(l, event)) {
      const uint32_t end = end_of_pause(l, event);
      EARL_TRY(add_gap(l, event, earl_ticks(l, end), EARL_GAP_OFF));
      event = end;
    }
  }
  return NULL;
}
