/* Decides which operations get records. The store pairs the n-th records of each group and kind, so
 * only those are written whose partners are all there and verified. */
#include "kineto/align.h"

/* With this many parts a series shows the clocks' offsets well, so it is matched before others. */
enum { LONG_SERIES = 8 };

typedef enum { LONG, SHORT, ROOTED } pass;

typedef struct {
  earl_run_source *run;
  earl_map pairs; /* From two processes, to their entry in `offsets`. */
  EARL_VEC(int64_t) offsets;
  earl_parts ours, theirs;
  EARL_VEC(earl_operation *) table; /* By member, and then by the first member's part. */
} matcher;

static void release(matcher *m) {
  earl_map_free(&m->pairs);
  earl_vec_free(&m->offsets);
  earl_vec_free(&m->ours);
  earl_vec_free(&m->theirs);
  earl_vec_free(&m->table);
}

static int by_series(const earl_operation *a, const earl_operation *b) {
  if (a->form != b->form) return EARL_ORDER(a->form, b->form);
  if (a->group != b->group) return EARL_ORDER(a->group, b->group);
  if (a->on_device != b->on_device) return EARL_ORDER(a->on_device, b->on_device);
  if (a->form == EARL_FORM_COLLECTIVE) return EARL_ORDER(a->collective, b->collective);
  return a->peer != b->peer ? EARL_ORDER(a->peer, b->peer) : EARL_ORDER(a->tag, b->tag);
}

static int by_series_then_start(const void *left, const void *right) {
  const earl_operation *a = left, *b = right;
  const int order = by_series(a, b);
  if (order) return order;
  return a->start != b->start ? EARL_ORDER(a->start, b->start) : EARL_ORDER(a->slice, b->slice);
}

/* The number of the process's operations that precede the series of `key`, or also belong to it. */
static size_t count_before(const earl_traced_process *p, const earl_operation *key, bool with_own) {
  size_t low = 0, high = p->operations.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (by_series(&p->operations.at[middle], key) < with_own) low = middle + 1;
    else high = middle;
  }
  return low;
}

static earl_error *list_unmatched(const earl_traced_process *p, const earl_operation *key,
                                  earl_parts *ret) {
  ret->count = 0;
  for (size_t i = count_before(p, key, false), end = count_before(p, key, true); i < end; i++) {
    if (p->operations.at[i].matched == EARL_NONE)
      EARL_TRY(earl_vec_push(ret, &p->operations.at[i]));
  }
  return NULL;
}

/* Collective operations */

static earl_error *find_offset(matcher *m, uint32_t ours, uint32_t theirs, int64_t **ret) {
  if (earl_map_get(&m->pairs, ours, theirs) == EARL_NONE) {
    EARL_TRY(earl_map_put(&m->pairs, ours, theirs, (uint32_t)m->offsets.count));
    EARL_TRY(earl_vec_push(&m->offsets, EARL_NIL));
  }
  *ret = &m->offsets.at[earl_map_get(&m->pairs, ours, theirs)];
  return NULL;
}

static bool is_whole(const matcher *m, size_t instance) {
  for (size_t at = instance; at < m->table.count; at += m->ours.count) {
    if (!m->table.at[at]) return false;
  }
  return true;
}

/* Without shapes no root is recorded. That of a broadcast is the last to arrive before any member
 * ends; that of a reduction is taken to be the last to end. */
static uint32_t likely_root(const matcher *m, size_t instance) {
  const unsigned operation = m->table.at[instance]->collective;
  const bool sends = operation == EARL_OP_BCAST || operation == EARL_OP_SCATTER;
  int64_t first_end = INT64_MAX, best = INT64_MIN;
  uint32_t root = EARL_NONE;
  for (size_t at = instance; at < m->table.count; at += m->ours.count)
    first_end = earl_min(first_end, m->table.at[at]->stop);
  for (size_t at = instance; at < m->table.count; at += m->ours.count) {
    const earl_operation *part = m->table.at[at];
    const int64_t merit = sends ? part->start : part->stop;
    if ((sends && part->start > first_end) || merit <= best) continue;
    best = merit;
    root = (uint32_t)(at / m->ours.count);
  }
  return root;
}

static void accept(matcher *m, size_t instance, uint32_t group) {
  uint32_t root = EARL_NONE;
  for (size_t at = instance; at < m->table.count && root == EARL_NONE; at += m->ours.count)
    root = m->table.at[at]->peer;
  uint32_t position = root == EARL_NONE ? root : earl_map_get(&m->run->positions, group, root);
  if (root != EARL_NONE && position == EARL_NONE) return; /* Nobody else was waited for. */
  if (root == EARL_NONE && !earl_op_synchronises(m->table.at[instance]->collective))
    position = likely_root(m, instance);
  for (size_t at = instance; at < m->table.count; at += m->ours.count) {
    m->table.at[at]->matched = group;
    m->table.at[at]->member = position;
  }
}

/* Matches the series of `key` among the members of a group. If fewer than half of its operations
 * agree, those that do are taken for chance. */
static earl_error *match_series(matcher *m, const earl_operation *key, uint32_t group, pass now) {
  const __auto_type members = &m->run->groups.at[group].members;
  const earl_traced_process *processes = m->run->processes.at;
  EARL_TRY(list_unmatched(&processes[members->at[0]], key, &m->ours));
  const size_t count = m->ours.count;
  const pass own = !earl_op_synchronises(key->collective) ? ROOTED
                   : count < LONG_SERIES                  ? SHORT
                                                          : LONG;
  if (!count || own != now) return NULL;
  size_t most = count, whole = 0;
  EARL_TRY(earl_vec_resize(&m->table, count * members->count));
  memcpy(m->table.at, m->ours.at, count * sizeof *m->ours.at);
  for (size_t i = 1; i < members->count; i++) {
    int64_t *offset = NULL;
    EARL_TRY(list_unmatched(&processes[members->at[i]], key, &m->theirs));
    if (!m->theirs.count) return NULL;
    EARL_TRY(find_offset(m, members->at[0], members->at[i], &offset));
    earl_align_parts(&m->ours, &m->theirs, offset, m->table.at + i * count);
    if (m->theirs.count > most) most = m->theirs.count;
  }
  for (size_t i = 0; i < count; i++) whole += is_whole(m, i);
  for (size_t i = 0; i < count && 2 * whole >= most; i++) {
    if (is_whole(m, i)) accept(m, i, group);
  }
  return NULL;
}

/* Operations that name no group are tried with all ranks, and then with each group. */
static earl_error *match_collectives(matcher *m, earl_worker *worker) {
  const earl_run_source *run = m->run;
  for (uint32_t group = 0; group < run->groups.count; group++) {
    const __auto_type members = &run->groups.at[group].members;
    const earl_traced_process *first = &run->processes.at[members->at[0]];
    for (pass now = LONG; now <= ROOTED && members->count > 1; now++) {
      for (size_t i = 0; i < first->operations.count;) {
        const earl_operation *key = &first->operations.at[i];
        i = count_before(first, key, true);
        if (key->form == EARL_FORM_COLLECTIVE && (key->group == group || key->group == EARL_NONE))
          EARL_TRY(match_series(m, key, group, now));
      }
    }
    EARL_TRY(earl_worker_poll(worker, (double)group / (double)run->groups.count));
  }
  return NULL;
}

/* Messages */

static uint32_t group_or_world(const earl_operation *operation) {
  return operation->group == EARL_NONE ? EARL_WORLD : operation->group;
}

/* Sets `member`. In a group of two, the peer need not be named. */
static void find_peer(const earl_run_source *run, uint32_t process, earl_operation *message) {
  const uint32_t group = group_or_world(message);
  const __auto_type members = &run->groups.at[group].members;
  if (message->peer == EARL_NONE && members->count == 2 &&
      run->processes.at[process].recording->world_size == 2)
    message->peer = run->processes.at[members->at[members->at[0] == process]].rank;
  message->member =
      message->peer == EARL_NONE ? EARL_NONE : earl_map_get(&run->positions, group, message->peer);
}

/* A channel is matched in order, provided that both ends have as many messages. */
static earl_error *match_messages(earl_run_source *run) {
  EARL_AUTOMAP balances = {0}; /* By channel: the sends less the receives. */
  for (int round = 0; round < 2; round++) {
    EARL_EACH (p, run->processes) {
      const uint32_t process = (uint32_t)(p - run->processes.at);
      EARL_EACH (message, p->operations) {
        if (message->form == EARL_FORM_COLLECTIVE) continue;
        if (!round) find_peer(run, process, message);
        if (message->member == EARL_NONE) continue;
        const uint32_t group = group_or_world(message);
        const uint64_t own = process, peer = run->groups.at[group].members.at[message->member];
        const bool sends = message->form == EARL_FORM_SEND;
        const uint64_t ends = sends ? own << 32 | peer : peer << 32 | own,
                       channel = (uint64_t)group << 32 | message->tag;
        /* An absent key reads as EARL_NONE, which therefore stands for 0. */
        const uint32_t balance = earl_map_get(&balances, ends, channel);
        if (!round)
          EARL_TRY(earl_map_put(&balances, ends, channel, sends ? balance + 1 : balance - 1));
        else if (balance == EARL_NONE) message->matched = group;
      }
    }
  }
  return NULL;
}

/* What is left */

static earl_error *count_unmatched(earl_run_source *run) {
  uint64_t counts[EARL_DEFECT_COUNT] = {0}, world_size = 0, all = 0;
  EARL_EACH (p, run->processes)
    world_size = (uint64_t)earl_max((int64_t)world_size, p->recording->world_size);
  const bool lacks_ranks = world_size > run->processes.count;
  EARL_EACH (p, run->processes) {
    all += p->operations.count;
    EARL_EACH (operation, p->operations) {
      if (operation->matched != EARL_NONE) continue;
      const bool is_alone = run->groups.at[group_or_world(operation)].members.count < 2;
      const bool lacks_peer = operation->peer != EARL_NONE && operation->member == EARL_NONE;
      if (operation->form == EARL_FORM_COLLECTIVE)
        counts[EARL_DEFECT_UNMATCHED_COLLECTIVE] += !is_alone;
      else counts[EARL_DEFECT_UNMATCHED_MESSAGE] += !is_alone && !(lacks_peer && lacks_ranks);
    }
  }
  if (all && lacks_ranks) counts[EARL_DEFECT_ABSENT_RANK] = world_size - run->processes.count;
  else if (all && !world_size && run->processes.count == 1) counts[EARL_DEFECT_ABSENT_RANK] = 1;
  for (earl_defect_kind kind = 0; kind < EARL_DEFECT_COUNT; kind++) {
    if (!counts[kind]) continue;
    EARL_TRY(earl_defects_add(&run->source.trace->definition_defects,
                              (earl_defect){counts[kind], EARL_NIL, 0, kind}));
  }
  return NULL;
}

earl_error *earl_match_operations(earl_run_source *run, earl_worker *worker) {
  EARL_CLEANUP(release) matcher m = {run, .table.space = run->source.trace->job.space};
  EARL_EACH (p, run->processes) earl_vec_sort(&p->operations, by_series_then_start);
  EARL_TRY(match_collectives(&m, worker));
  EARL_TRY(match_messages(run));
  return count_unmatched(run);
}
