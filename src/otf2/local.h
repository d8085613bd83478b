/* A location's own definitions, which turn its ids and timestamps into those of the trace. */
#pragma once

#include "base/map.h"
#include "otf2/file.h"
#include "store/trace.h"

#include <math.h>

typedef struct {
  uint64_t time;
  int64_t offset;
  double slope; /* Towards the next offset. */
} earl_clock_offset;

/** All zeros changes nothing. */
typedef struct {
  struct {
    size_t first, count; /* A dense map's entries in `ids`. */
    bool is_sparse, exists;
  } maps[EARL_DEF_COUNT];
  EARL_VEC(uint64_t) ids;
  earl_map sparse; /* From a kind and a local id to a place in `ids`. */
  EARL_VEC(earl_clock_offset) offsets;
  size_t interval; /* The pair of offsets last used. */
} earl_local;

/** Replaces the definitions with those of an open file, as far as it is sound. */
EARL_NODISCARD earl_error *earl_local_read(earl_local *local, earl_file *file);

void earl_local_free(earl_local *local);

/** The trace's id for one of the location's. */
EARL_INLINE uint64_t earl_local_id(const earl_local *local, earl_def_kind kind, uint64_t id) {
  if (id < local->maps[kind].count) return local->ids.at[local->maps[kind].first + id];
  if (EARL_LIKELY(!local->maps[kind].is_sparse)) return id;
  uint32_t place = earl_map_get(&local->sparse, kind, id);
  return place == EARL_NONE ? id : local->ids.at[place];
}

/** Sets `interval` to the first that ends at or after `time`, or else to the last. */
void earl_local_seek(earl_local *local, uint64_t time);

/** The trace's time for one of the location's, rounded as libotf2 does. */
EARL_INLINE int64_t earl_local_time(earl_local *local, uint64_t time) {
  if (local->offsets.count < 2) return (int64_t)time;
  const earl_clock_offset *from = &local->offsets.at[local->interval];
  if (EARL_UNLIKELY(time <= from[0].time || time > from[1].time)) {
    earl_local_seek(local, time);
    from = &local->offsets.at[local->interval];
  }
  double drift = from->slope * (double)(int64_t)(time - from->time);
  if (EARL_UNLIKELY(!(fabs(drift) < (double)EARL_TICKS_LIMIT))) return EARL_TICKS_LIMIT;
  return (int64_t)time + from->offset + llrint(drift);
}

/** The times from `start` + 1 to `start` + `length`, which one formula turns into ticks that fit.
 */
typedef struct {
  uint64_t start, length;
  int64_t offset;
  double slope;
} earl_clock_piece;

/** That of the pair of offsets last used. It may be empty. */
earl_clock_piece earl_local_piece(const earl_local *local);

/** Does what earl_local_time() would, or returns false if the time is not in the piece. */
EARL_INLINE bool earl_piece_time(const earl_clock_piece *piece, uint64_t time, int64_t *ret) {
  if (EARL_UNLIKELY(time - piece->start - 1 >= piece->length)) return false;
  *ret =
      (int64_t)time + piece->offset + llrint(piece->slope * (double)(int64_t)(time - piece->start));
  return true;
}
