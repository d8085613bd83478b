#include "cause/activity.h"

#include <strings.h>

/* OTF2's numbers. */
enum { ROLE_CRITICAL = 12, ROLE_ATOMIC = 14, ROLE_ORDERED = 18, ROLE_TASK_WAIT = 22 };

static bool starts_with(const char *name, const char *start) {
  return strncasecmp(name, start, strlen(start)) == 0;
}

static bool is_thread_sync(const earl_region *region, const char *name) {
  if (starts_with(name, "pthread_") || (starts_with(name, "omp_") && strstr(name, "_lock")))
    return true;
  unsigned role = region->role;
  return region->paradigm == EARL_PARADIGM_OPENMP &&
         (role == EARL_ROLE_BARRIER || role == EARL_ROLE_IMPLICIT_BARRIER ||
          role == ROLE_CRITICAL || role == ROLE_ATOMIC || role == ROLE_ORDERED ||
          role == ROLE_TASK_WAIT);
}

static earl_activity activity_of(const earl_definitions *defs, const earl_region *region) {
  const char *name = earl_text(defs, region->name);
  if (!region->is_mpi)
    return is_thread_sync(region, name) ? EARL_ACTIVITY_THREAD_SYNC : EARL_ACTIVITY_WORK;
  if (starts_with(name, "MPI_Probe") || starts_with(name, "MPI_Mprobe")) return EARL_ACTIVITY_PROBE;
  bool is_other = starts_with(name, "MPI_Init") || starts_with(name, "MPI_Finalize") ||
                  starts_with(name, "MPI_File_");
  return is_other ? EARL_ACTIVITY_OTHER_MPI : EARL_ACTIVITY_COMMUNICATION;
}

earl_error *earl_find_activities(const earl_trace *trace, earl_activities *ret) {
  EARL_TRY(earl_vec_fill(ret, trace->callpaths.count, EARL_ACTIVITY_WORK));
  for (size_t i = 0; i < ret->count; i++) {
    const earl_callpath *path = &trace->callpaths.at[i];
    if (path->parent != EARL_NONE && EARL_ACTIVITIES_MPI >> ret->at[path->parent] & 1)
      ret->at[i] = ret->at[path->parent];
    else if (path->region != EARL_NONE)
      ret->at[i] = activity_of(&trace->defs, &trace->defs.regions.at[path->region]);
  }
  return NULL;
}
