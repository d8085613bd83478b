#include "kineto/recording.h"

#include "kineto/json.h"

void earl_recording_init(earl_recording *r, const char *path, earl_space *space) {
  *r = (earl_recording){path,
                        .base = EARL_NIL,
                        .rank = EARL_NONE,
                        .host = EARL_NONE,
                        .names = earl_interner_empty(space),
                        .argument_sets = earl_interner_empty(space),
                        .slices.space = space,
                        .syncs.space = space,
                        .flows.space = space};
}

void earl_recording_deinit(earl_recording *r) {
  earl_vec_free(&r->loss);
  earl_vec_free(&r->defects);
  earl_interner_free(&r->names);
  earl_interner_free(&r->argument_sets);
  earl_interner_free(&r->labels);
  earl_map_free(&r->titles);
  earl_vec_free(&r->tracks);
  earl_vec_free(&r->slices);
  earl_vec_free(&r->syncs);
  earl_vec_free(&r->flows);
  earl_vec_free(&r->groups);
  earl_vec_free(&r->group_ranks);
  earl_vec_free(&r->regions);
}

uint32_t earl_slices_by(const earl_recording *r, const earl_track *track, int64_t ticks) {
  uint32_t low = 0, high = track->count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (r->slices.at[track->first + middle].start <= ticks) low = middle + 1;
    else high = middle;
  }
  return low;
}

int64_t earl_stream_number(const earl_recording *r, const earl_track *track) {
  const char *tid = earl_interner_at(&r->labels, track->tid);
  tid += strcspn(tid, "0123456789");
  int64_t number = -1;
  return earl_json_decimal(tid, strlen(tid), 0, &number) ? number : -1;
}
