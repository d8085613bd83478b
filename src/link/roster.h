/* Rosters list a process's rows by key and in order, so that a peer finds "your n-th on this
 * channel" with one search, and no process ever waits for another. */
#pragma once

#include "base/map.h"
#include "store/trace.h"

typedef struct {
  earl_id row;
  uint32_t series;
  uint32_t event; /* On the row's location: the one that gives the order. */
} earl_roster_entry;

typedef struct {
  const earl_trace *trace;
  earl_roster *roster;
  earl_map series;
  EARL_VEC(earl_roster_entry) entries;
  earl_ids latest; /* By series: the event of its last entry. */
  bool disordered;
} earl_roster_builder;

void earl_roster_builder_free(earl_roster_builder *builder);

/** Declares a builder for the empty `list`, which is freed when it leaves its scope. */
#define EARL_ROSTER_BUILDER(name, owner, list)                                                     \
  EARL_CLEANUP(earl_roster_builder_free)                                                           \
  earl_roster_builder name = {.trace = (owner),                                                    \
                              .roster = (list),                                                    \
                              .series.slots.space = (owner)->job.space,                            \
                              .entries.space = (owner)->job.space}

/** Finds or adds the series with this key. */
EARL_NODISCARD earl_error *earl_roster_series(earl_roster_builder *builder, uint64_t a, uint64_t b,
                                              uint32_t *ret);

EARL_NODISCARD static inline earl_error *
earl_roster_extend(earl_roster_builder *builder, uint32_t series, earl_id row, uint32_t event) {
  const earl_id now = earl_id_make(earl_id_location(row), event),
                latest = builder->latest.at[series];
  if (EARL_UNLIKELY(latest > now || earl_id_location(latest) != earl_id_location(now)))
    builder->disordered |= latest != EARL_NIL;
  builder->latest.at[series] = now;
  builder->roster->series.at[series].count++;
  return earl_vec_push(&builder->entries, ((earl_roster_entry){row, series, event}));
}

EARL_NODISCARD static inline earl_error *earl_roster_add(earl_roster_builder *builder, uint64_t a,
                                                         uint64_t b, earl_id row, uint32_t event) {
  uint32_t series = 0;
  EARL_TRY(earl_roster_series(builder, a, b, &series));
  return earl_roster_extend(builder, series, row, event);
}

/** Fills the roster. Each series is in the time order of its entries' events. */
EARL_NODISCARD earl_error *earl_roster_finish(earl_roster_builder *builder);

/** The series with this key, or NULL. */
const earl_series *earl_roster_find(const earl_roster *roster, uint64_t a, uint64_t b);

/** The row that comes `number`-th in the series with this key, or EARL_NIL. */
static inline earl_id earl_roster_row(const earl_roster *roster, uint64_t a, uint64_t b,
                                      uint32_t number) {
  const earl_series *series = earl_roster_find(roster, a, b);
  return series && number < series->count ? roster->rows.at[series->first + number] : EARL_NIL;
}
