#include "base/memory.h"

#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* The lowest limit on a group and its ancestors. A missing file, or "max", sets none. */
static uint64_t lowest_limit(const char *root, const char *tree, char *group, const char *name) {
  uint64_t lowest = UINT64_MAX;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char path[2 * PATH_MAX], text[32] = "";
    snprintf(path, sizeof path, "%s%s%s/%s", root, tree, group, name);
    FILE *file = fopen(path, "re");
    uint64_t limit = file && fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    if (limit && limit < lowest) lowest = limit;
    if (file) fclose(file);
  }
  return lowest;
}

uint64_t earl_cgroup_limit(const char *membership_file, const char *root) {
  uint64_t lowest = UINT64_MAX;
  FILE *file = fopen(membership_file, "re");
  for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
    line[strcspn(line, "\n")] = '\0';
    char *version1 = strstr(line, ":memory:");
    uint64_t limit = UINT64_MAX;
    if (!strncmp(line, "0::", 3)) limit = lowest_limit(root, "", line + 3, "memory.max");
    else if (version1) limit = lowest_limit(root, "/memory", version1 + 8, "memory.limit_in_bytes");
    if (limit < lowest) lowest = limit;
  }
  if (file) fclose(file);
  return lowest;
}

uint64_t earl_memory_limit(void) {
  uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  uint64_t cgroup = earl_cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup");
  return cgroup < machine ? cgroup : machine;
}
