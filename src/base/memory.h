/* How much memory the process may use. */
#pragma once

#include <stdint.h>

/** The machine's memory in bytes, or the limit of the process's cgroup if that is lower. */
uint64_t earl_memory_limit(void);

/** The same from given files: the text of /proc/self/cgroup, and the root of the cgroup tree. */
uint64_t earl_cgroup_limit(const char *membership_file, const char *root);
