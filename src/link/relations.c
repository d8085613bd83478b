/* Finds the rarer relations: within each process, and then between the processes of a window. */
#include "link/notes.h"

static bool is_own(const earl_trace *trace, uint32_t location) {
  return location >= trace->own_first && location < trace->own_end;
}

earl_error *earl_link_add(earl_trace *trace, earl_id from, earl_relation relation, earl_id to) {
  if (from == EARL_NIL || to == EARL_NIL || relation == EARL_LINK_NONE ||
      !is_own(trace, earl_id_location(from)))
    return NULL;
  return earl_vec_push(&trace->locations.at[earl_id_location(from)].links,
                       ((earl_link){earl_id_index(from), relation, to}));
}

earl_error *earl_link_in_turn(earl_trace *trace, earl_run run, earl_relation forth,
                              earl_relation back) {
  for (const earl_note *opens = run.first, *closes = run.first;; opens++, closes++) {
    while (opens < run.end && opens->role != EARL_OPENS) opens++;
    while (closes < run.end && closes->role != EARL_CLOSES) closes++;
    if (opens == run.end || closes == run.end) return NULL;
    EARL_TRY(earl_link_add(trace, opens->event, forth, closes->event));
    EARL_TRY(earl_link_add(trace, closes->event, back, opens->event));
  }
}

static int by_key(const earl_note *x, const earl_note *y) {
  if (x->topic != y->topic) return EARL_ORDER(x->topic, y->topic);
  return x->a != y->a ? EARL_ORDER(x->a, y->a) : EARL_ORDER(x->b, y->b);
}

/* A task or a thread may start on another location within the tick of its creation. */
static int by_key_then_time(const void *left, const void *right) {
  const earl_note *x = left, *y = right;
  int order = by_key(x, y);
  if (!order) order = EARL_ORDER(x->ticks, y->ticks);
  if (!order && x->topic <= EARL_TOPIC_THREAD_END) order = EARL_ORDER(x->role, y->role);
  return order ? order : EARL_ORDER(x->event, y->event);
}

static void note_keys(const void *item, uint64_t keys[EARL_SORT_KEYS]) {
  const earl_note *note = item;
  keys[0] = note->topic;
  keys[1] = note->a;
  keys[2] = note->b;
  keys[3] = earl_signed_key(note->ticks);
}

/* Moves on to the next run of sorted notes. Start with `{notes.at, notes.at}`. */
static bool next_run(const earl_notes *notes, earl_run *run) {
  if (!notes->count || run->end == notes->at + notes->count) return false;
  run->first = run->end;
  while (run->end < notes->at + notes->count && !by_key(run->first, run->end)) run->end++;
  return true;
}

static bool is_rma(unsigned kind) {
  return kind >= EARL_KIND_RMA_COLLECTIVE_END && kind <= EARL_KIND_RMA_OP_COMPLETE_REMOTE;
}

static bool takes_part(unsigned kind) {
  return is_rma(kind) ||
         (kind >= EARL_KIND_OMP_ACQUIRE_LOCK && kind <= EARL_KIND_OMP_TASK_COMPLETE) ||
         (kind >= EARL_KIND_THREAD_ACQUIRE_LOCK && kind <= EARL_KIND_THREAD_END) ||
         (kind >= EARL_KIND_IO_CREATE_HANDLE && kind <= EARL_KIND_IO_TRY_LOCK);
}

/* Of another's location, only the epochs matter, for the relations between processes. */
static earl_error *note_records(const earl_trace *trace, uint32_t location, earl_notes *notes,
                                earl_worker *worker) {
  const earl_location *l = &trace->locations.at[location];
  bool own = is_own(trace, location), any = false, wanted[EARL_KIND_COUNT] = {0};
  EARL_EACH (row, l->census)
    any |= wanted[row->event] = own ? takes_part(row->event) : is_rma(row->event);
  for (uint32_t i = 0; any && i < earl_event_count(l); i++) {
    EARL_POLL_AT(worker, i, earl_event_count(l));
    if (!wanted[l->kind.at[i]]) continue;
    if (own) EARL_TRY(earl_note_lifetime(trace, earl_id_make(location, i), notes));
    EARL_TRY(earl_note_window(trace, earl_id_make(location, i), notes));
  }
  return NULL;
}

static earl_error *note_process(earl_trace *trace, const earl_process *process, earl_notes *notes,
                                earl_worker *worker) {
  uint32_t end = process->first + process->count;
  bool has_device = false;
  for (uint32_t location = process->first; location < end; location++)
    has_device |= trace->defs.places.at[location].type == EARL_LOCATION_STREAM;
  size_t expected = 0;
  for (uint32_t location = process->first; location < end; location++) {
    EARL_EACH (row, trace->locations.at[location].census)
      expected +=
          takes_part(row->event) || (has_device && earl_kind_is_enter(row->event)) ? row->value : 0;
  }
  if (expected) EARL_TRY(earl_vec_reserve(notes, expected));
  for (uint32_t location = process->first; location < end; location++) {
    EARL_TRY(note_records(trace, location, notes, worker));
    if (!is_own(trace, location)) continue;
    EARL_TRY(earl_link_probes(trace, location, worker));
    if (has_device) EARL_TRY(earl_note_kernels(trace, location, notes, worker));
  }
  return NULL;
}

typedef struct {
  earl_trace *trace;
  EARL_VEC(earl_notes) shared; /* By process. */
} linking;

/* Every other switch is to an implicit task. Those have the generation 0, and no creation. */
static void drop_implicit_tasks(earl_notes *notes) {
  size_t kept = 0;
  EARL_EACH (note, *notes) {
    if (note->topic == EARL_TOPIC_TASK && note->role == EARL_OPENS && !note->b) return;
  }
  EARL_EACH (note, *notes) {
    if (note->topic != EARL_TOPIC_TASK || note->b) notes->at[kept++] = *note;
  }
  notes->count = kept;
  earl_vec_shrink(notes);
}

static earl_error *link_within(void *context, size_t task, earl_worker *worker) {
  const linking *all = context;
  earl_trace *trace = all->trace;
  const earl_process *process = &trace->defs.processes.at[task];
  EARL_CLEANUP(earl_vec_free) earl_notes notes = {.space = trace->job.space};
  EARL_TRY(note_process(trace, process, &notes, worker));
  if (trace->locations.count > trace->defs.processes.count) drop_implicit_tasks(&notes);
  if (!notes.count) return NULL;
  EARL_TRY(earl_vec_sort_by(&notes, note_keys, by_key_then_time));
  EARL_AUTOVEC(const earl_note *) opened = {0};
  EARL_TRY(earl_vec_fill(&opened, process->count, 0));
  size_t runs = 0;
  for (earl_run run = {notes.at, notes.at}, before = run; next_run(&notes, &run); before = run) {
    earl_topic topic = run.first->topic;
    if (topic <= EARL_TOPIC_IO_HANDLE) EARL_TRY(earl_link_lifetime(trace, run, opened.at));
    else if (topic <= EARL_TOPIC_IO_LOCK) EARL_TRY(earl_link_lock(trace, run, before));
    else if (topic == EARL_TOPIC_KERNEL) EARL_TRY(earl_link_kernels(trace, run));
    else EARL_TRY(earl_link_epochs(trace, run, &all->shared.at[task], worker));
    EARL_POLL_ROW(worker, runs, notes.count);
    runs++;
  }
  earl_vec_shrink(&all->shared.at[task]);
  return NULL;
}

static earl_error *link_between(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const linking *all = context;
  EARL_CLEANUP(earl_vec_free) earl_notes notes = {.space = all->trace->job.space};
  size_t count = 0;
  EARL_EACH (some, all->shared) count += some->count;
  EARL_TRY(earl_vec_reserve(&notes, count));
  EARL_EACH (some, all->shared) {
    EARL_TRY(earl_vec_append(&notes, some->at, some->count));
    if (some->count) EARL_TRY(earl_worker_poll(worker, 0));
    earl_vec_free(some);
  }
  EARL_TRY(earl_vec_sort_by(&notes, note_keys, by_key_then_time));
  size_t runs = 0;
  for (earl_run run = {notes.at, notes.at}; next_run(&notes, &run); runs++) {
    if (run.first->topic == EARL_TOPIC_RMA_LOCK) EARL_TRY(earl_link_rma_locks(all->trace, run));
    else EARL_TRY(earl_link_in_turn(all->trace, run, EARL_LINK_PARTNER, EARL_LINK_PARTNER));
    EARL_POLL_ROW(worker, runs, notes.count);
  }
  return NULL;
}

static int by_source(const void *left, const void *right) {
  const earl_link *x = left, *y = right;
  if (x->event != y->event) return EARL_ORDER(x->event, y->event);
  return x->relation != y->relation ? EARL_ORDER(x->relation, y->relation)
                                    : EARL_ORDER(x->target, y->target);
}

static earl_error *find_link_starts(earl_location *l) {
  EARL_TRY(earl_vec_fill(&l->link_starts, earl_event_count(l) / EARL_LINK_BLOCK + 2, 0));
  for (size_t i = 0; i < l->links.count; i++) {
    if (i % EARL_POLL_STRIDE == 0) earl_space_trim(l->links.space);
    l->link_starts.at[l->links.at[i].event / EARL_LINK_BLOCK + 1]++;
  }
  for (size_t i = 1; i < l->link_starts.count; i++)
    l->link_starts.at[i] += l->link_starts.at[i - 1];
  return NULL;
}

/* Sorts the links of one block, which are mostly few. */
static void sort_block(earl_link *links, size_t count, earl_space *space) {
  if (count > 64)
    return earl_vec_sort_raw(&(earl_vec){links, count, 0, space}, sizeof *links, by_source);
  for (size_t i = 1; i < count; i++) {
    const earl_link moved = links[i];
    size_t place = i;
    for (; place && by_source(&links[place - 1], &moved) > 0; place--)
      links[place] = links[place - 1];
    links[place] = moved;
  }
}

earl_error *earl_sort_links(earl_location *l) {
  const uint32_t *known =
      l->link_starts.count ? &l->link_starts.at[l->link_starts.count - 1] : NULL;
  if (known && *known == l->links.count) return earl_vec_sort(&l->links, by_source), NULL;
  earl_vec_free(&l->link_starts);
  if (l->links.count < 64 + earl_event_count(l) / 64 || l->links.count >= EARL_NONE)
    return earl_vec_sort(&l->links, by_source), NULL;
  EARL_TRY(find_link_starts(l));
  EARL_CLEANUP(earl_vec_free) __typeof__(l->links) unsorted = l->links;
  l->links = (__typeof__(l->links)){.space = unsorted.space};
  EARL_TRY(earl_vec_resize(&l->links, unsorted.count));
  uint32_t *starts = l->link_starts.at; /* Each moves to the end of its block, and then back. */
  for (size_t i = 0; i < unsorted.count; i++) {
    if (i % EARL_POLL_STRIDE == 0) earl_space_trim(unsorted.space);
    l->links.at[starts[unsorted.at[i].event / EARL_LINK_BLOCK]++] = unsorted.at[i];
  }
  for (uint32_t block = 0, first = 0; block < l->link_starts.count; block++) {
    const uint32_t end = starts[block];
    starts[block] = first;
    sort_block(l->links.at + first, end - first,
               earl_space_is_file(unsorted.space) ? unsorted.space : NULL);
    first = end;
  }
  return NULL;
}

static earl_error *sort_links(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  earl_trace *trace = context;
  earl_location *l = &trace->locations.at[trace->own_first + task];
  EARL_TRY(earl_sort_links(l));
  earl_vec_shrink(&l->links);
  return NULL;
}

static void release(linking *all) {
  EARL_EACH (notes, all->shared) earl_vec_free(notes);
  earl_vec_free(&all->shared);
}

earl_error *earl_link_relations(earl_trace *trace) {
  EARL_CLEANUP(release) linking all = {.trace = trace};
  EARL_TRY(earl_vec_resize(&all.shared, trace->defs.processes.count));
  EARL_EACH (notes, all.shared) *notes = (earl_notes){.space = trace->job.space};
  EARL_TRY(earl_parallel_for(&trace->job, "linking", all.shared.count, link_within, &all));
  EARL_TRY(earl_parallel_for(&trace->job, "linking", 1, link_between, &all));
  return earl_link_sort(trace);
}

static uint64_t count_links(void *context, size_t task) {
  const earl_trace *trace = context;
  return trace->locations.at[trace->own_first + task].links.count;
}

earl_error *earl_link_sort(earl_trace *trace) {
  return earl_parallel_each(&trace->job, "linking", trace->own_end - trace->own_first, count_links,
                            sort_links, trace);
}

enum { FEW_LINKS = 16 };

/* The first link from `low` on that is not before this event and relation. */
static size_t links_before(const earl_location *l, size_t low, uint32_t event, uint32_t relation) {
  for (size_t high = l->links.count; low < high;) {
    const size_t middle = (low + high) / 2;
    const earl_link *link = &l->links.at[middle];
    if (link->event == event && link->relation < relation) low = middle + 1;
    else high = middle;
  }
  return low;
}

static const earl_link *among_many(const earl_location *l, size_t first, uint32_t event,
                                   uint32_t relation, size_t *count) {
  first = links_before(l, first, event, relation);
  *count = links_before(l, first, event, relation + 1) - first;
  return *count ? &l->links.at[first] : NULL;
}

static inline size_t first_link(const earl_location *l, uint32_t event) {
  if (event / EARL_LINK_BLOCK + 1 >= l->link_starts.count)
    return earl_rows_before(&l->links, event);
  const uint32_t *block = &l->link_starts.at[event / EARL_LINK_BLOCK];
  uint32_t row = block[0];
  if (block[1] - row > 2 * FEW_LINKS)
    return row + earl_rows_search(l->links.at + row, sizeof *l->links.at, block[1] - row, event, 0);
  while (row < block[1] && l->links.at[row].event < event) row++;
  return row;
}

const earl_link *earl_links_from(const earl_trace *trace, earl_id event, earl_relation relation,
                                 size_t *count) {
  *count = 0;
  if (event == EARL_NIL) return NULL;
  const earl_location *l = earl_location_of(trace, event);
  const earl_link *links = l->links.at;
  const uint32_t index = earl_id_index(event);
  size_t first = first_link(l, index), end = first;
  for (; end < l->links.count && links[end].event == index && links[end].relation <= relation;
       end++) {
    if (end - first == FEW_LINKS) return among_many(l, first, index, relation, count);
  }
  while (first < end && links[first].relation < relation) first++;
  *count = end - first;
  return *count ? &links[first] : NULL;
}
