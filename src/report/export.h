/* Streams a part of a trace's events, one location after the other. */
#pragma once

#include "report/formats.h"
#include "report/instances.h"

typedef struct {
  const earl_trace *trace;
  const earl_result *result; /* Or NULL. */
  int64_t from, to;          /* Both are included. */
  EARL_VEC(bool) chosen;     /* By process. */
  FILE *stream;
  earl_worker *worker;
} earl_export;

/** Sets the trace, the window and the processes, as earl_trace_export() takes them. The caller
 * frees `chosen`, even if this fails. */
EARL_NODISCARD earl_error *earl_export_choose(earl_export *e, const earl_trace *trace, double from,
                                              double to, const uint32_t *processes, size_t count);

static inline bool earl_export_has(const earl_export *e, uint32_t location) {
  return e->chosen.at[earl_process_of(e->trace, location)];
}

/** The part of a location that lies in the window. */
typedef struct {
  uint32_t location;
  uint32_t first, end;     /* Its events. */
  EARL_VEC(uint32_t) open; /* The enters that are open before `first`, innermost first. */
} earl_excerpt;

typedef earl_error *(*earl_excerpt_fn)(const earl_export *e, const earl_excerpt *part, void *data);

/** Calls `write` for each chosen location that has begun, and not ended, by the window. */
EARL_NODISCARD earl_error *earl_export_locations(const earl_export *e, earl_excerpt_fn write,
                                                 void *data);

/** Call it for every event: it keeps the memory budget, and stops if writing fails. */
EARL_NODISCARD static inline earl_error *earl_export_poll(const earl_export *e, uint32_t location,
                                                          size_t step) {
  if (EARL_LIKELY(step % EARL_POLL_STRIDE)) return NULL;
  if (ferror(e->stream)) return earl_flush(e->stream);
  return earl_worker_poll(e->worker, (double)location / (double)e->trace->locations.count);
}

/** The name of the region that holds an event, or "". */
static inline const char *earl_region_name_at(const earl_trace *trace, const earl_location *l,
                                              uint32_t event) {
  uint32_t callpath = earl_callpath_of(l, event);
  return callpath == EARL_NONE ? "" : earl_callpath_name(trace, callpath);
}

/** Reads the value at `index` of a Metric record, as recorded. False past the last. */
bool earl_counter_at(const earl_trace *trace, earl_id event, size_t index, const char **name,
                     double *value);

EARL_NODISCARD earl_error *earl_export_csv(const earl_export *e);
EARL_NODISCARD earl_error *earl_export_chrome(const earl_export *e);
