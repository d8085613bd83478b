#include "otf2/refusal.h"

#include "otf2/file.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_NAMED = 100 };

typedef struct {
  const earl_archive *archive;
  const char *told; /* The message so far. */
  char names[MOST_NAMED * sizeof ", 18446744073709551615.evt"];
  size_t count;
} roll;

static earl_error *call_roll(void *context, size_t task, earl_worker *worker) {
  (void)task;
  roll *r = context;
  const earl_trace *trace = r->archive->source.trace;
  for (uint32_t i = 0; i < trace->locations.count && r->count <= MOST_NAMED; i++) {
    EARL_TRY(earl_worker_poll(worker, i / (double)trace->locations.count));
    EARL_AUTOFREE char *path = NULL;
    const uint64_t id = *earl_location_id(trace, i);
    EARL_TRY(earl_archive_file(r->archive->anchor, &id, "evt", &path));
    if (earl_file_is_finished(path) || strstr(r->told, path) || ++r->count > MOST_NAMED) continue;
    const size_t used = strlen(r->names);
    snprintf(r->names + used, sizeof r->names - used, "%s%" PRIu64 ".evt", used ? ", " : "", id);
  }
  return NULL;
}

earl_error *earl_name_other_losses(const earl_archive *archive, earl_error *error) {
  roll r = {.archive = archive, .told = earl_error_message(error)};
  if (!archive->is_plain || !strstr(r.told, EARL_TRY_SALVAGE)) return error;
  /* If the search is interrupted, what it has found is still worth telling. */
  earl_error_destroy(earl_parallel_for(&archive->source.trace->job, "reading", 1, call_roll, &r));
  if (!r.count) return error;
  earl_error *longer = earl_error_create(
      earl_error_get_code(error), "%s; also missing or damaged: %s%s", r.told, r.names,
      r.count > MOST_NAMED ? " and more, which `earl info --salvage` lists" : "");
  earl_error_destroy(error);
  return longer;
}
