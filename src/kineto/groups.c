/* Process groups, from the headers and else from the arguments of kernels. */
#include "kineto/arguments.h"
#include "kineto/run.h"

/* The process of a rank, or EARL_NONE. */
static uint32_t process_of(const earl_run_source *run, uint32_t rank) {
  uint32_t low = 0, high = (uint32_t)run->processes.count;
  while (low < high && rank != EARL_NONE) {
    const uint32_t middle = low + (high - low) / 2, found = run->processes.at[middle].rank;
    if (found == rank) return middle;
    if (found < rank) low = middle + 1;
    else high = middle;
  }
  return EARL_NONE;
}

static earl_error *add_member(earl_run_source *run, uint32_t name, uint32_t rank,
                              uint32_t process) {
  const uint32_t number = (uint32_t)run->groups.count - 1;
  earl_process_group *group = &run->groups.at[number];
  EARL_TRY(earl_map_put(&run->positions, number, rank, (uint32_t)group->members.count));
  EARL_TRY(earl_map_put(&run->named_groups, name, process, number));
  return earl_vec_push(&group->members, process);
}

/* Without `ranks`, the group has all. A process keeps the first group that it has by a name. */
static earl_error *add_group(earl_run_source *run, const char *text, const uint32_t *ranks,
                             size_t count) {
  uint32_t name = 0;
  EARL_TRY(earl_run_string(run, text, &name));
  EARL_TRY(earl_vec_push(&run->groups, (earl_process_group){0}));
  for (uint32_t i = 0; i < (count ? count : run->processes.count); i++) {
    const uint32_t process = count ? process_of(run, ranks[i]) : i;
    if (process == EARL_NONE) continue;
    if (earl_map_get(&run->named_groups, name, process) == EARL_NONE)
      EARL_TRY(add_member(run, name, count ? i : run->processes.at[i].rank, process));
    else if (!run->groups.at[run->groups.count - 1].members.count) break;
  }
  const uint32_t id = (uint32_t)run->groups.count - 1;
  const earl_process_group *group = &run->groups.at[id];
  if (!group->members.count) return run->groups.count--, NULL;
  EARL_AUTOVEC(uint64_t) members = {0};
  EARL_EACH (process, group->members) EARL_TRY(earl_vec_push(&members, *process));
  EARL_TRY(earl_def_add(&run->source.trace->defs, EARL_DEF_GROUP, id + 1,
                        (const uint64_t[]){name, EARL_GROUP_COMM_GROUP, EARL_PARADIGM_NONE, 0},
                        members.at, members.count));
  return EARL_DEFINE(run, COMM, id, name, id + 1, EARL_NONE, 0, EARL_NONE);
}

/* A long list is abbreviated with dots, and then says nothing. */
static earl_error *add_group_of(earl_run_source *run, const earl_recording *r, uint32_t set) {
  const char *name = earl_argument_text(r, set, "Process Group Name");
  const char *list = name ? earl_argument_text(r, set, "Process Group Ranks") : NULL;
  if (!list || strchr(list, '.')) return NULL;
  EARL_AUTOVEC(uint32_t) ranks = {0};
  while (*(list += strcspn(list, "0123456789"))) {
    EARL_TRY(earl_vec_push(&ranks, (uint32_t)earl_leading_number(list)));
    list += strspn(list, "0123456789");
  }
  return ranks.count ? add_group(run, name, ranks.at, ranks.count) : NULL;
}

earl_error *earl_run_define_groups(earl_run_source *run) {
  EARL_AUTOVEC(uint64_t) locations = {0};
  bool is_pytorch = false;
  EARL_EACH (p, run->processes) {
    EARL_TRY(earl_vec_push(&locations, p->first_location));
    is_pytorch |= p->recording->is_pytorch;
  }
  if (!is_pytorch) return NULL;
  EARL_TRY(earl_def_add(&run->source.trace->defs, EARL_DEF_GROUP, 0,
                        (const uint64_t[]){0, EARL_GROUP_COMM_LOCATIONS, EARL_PARADIGM_NONE, 0},
                        locations.at, locations.count));
  EARL_TRY(add_group(run, "all ranks", NULL, 0));
  EARL_EACH (r, run->recordings) {
    EARL_EACH (listed, r->groups) {
      if (listed->name == EARL_NONE) continue;
      EARL_TRY(add_group(run, earl_interner_at(&r->labels, listed->name),
                         listed->count ? r->group_ranks.at + listed->first : NULL, listed->count));
    }
  }
  EARL_EACH (r, run->recordings) {
    for (uint32_t set = 0; set < earl_interner_count(&r->argument_sets); set++)
      EARL_TRY(add_group_of(run, r, set));
  }
  return NULL;
}
