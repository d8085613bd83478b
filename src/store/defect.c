#include "store/defect.h"

#define AS_SCHEMA(KIND, name, doubtful, description, effect) {#name, doubtful, description, effect},
const earl_defect_schema earl_defect_schemas[] = {EARL_DEFECTS(AS_SCHEMA)};

earl_error *earl_defects_add(earl_defects *defects, earl_defect found) {
  if (!found.count) return NULL;
  EARL_EACH (known, *defects) {
    if (known->kind != found.kind) continue;
    known->count += found.count;
    known->first = earl_min(known->first, found.first);
    known->worst_ticks = earl_max(known->worst_ticks, found.worst_ticks);
    return NULL;
  }
  return earl_vec_push(defects, found);
}

void earl_defects_forget(earl_defects *defects, earl_defect_kind kind) {
  size_t kept = 0;
  EARL_EACH (defect, *defects) {
    if (defect->kind != kind) defects->at[kept++] = *defect;
  }
  defects->count = kept;
}
