/* Finds what threads wait for in taskwaits and barriers: the children of their task, the creation
 * of the task that they run next, or the task that this depends on. */
#include "graph/collectives.h"
#include "graph/infer.h"

/* A task that a thread has begun and not finished. */
typedef struct {
  earl_id creation; /* EARL_NIL for an implicit task. */
  uint32_t first_child;
  bool has_moved; /* Whether it was begun before, perhaps by another thread. */
} frame;

/* Of a task that was suspended: a child's completion, or the end of one of its taskwaits. */
typedef struct {
  earl_id task;
  int64_t ticks;
  bool is_wait;
  earl_id event;
} stray;

typedef struct {
  earl_finder *f;
  earl_timeds completions; /* Of all the process's tasks. */
  EARL_VEC(frame) stack;
  earl_ids children; /* The completions of the stack's children, frame by frame. */
  EARL_VEC(stray) strays;
} tracker;

static void tracker_deinit(tracker *t) {
  earl_vec_free(&t->completions);
  earl_vec_free(&t->stack);
  earl_vec_free(&t->children);
  earl_vec_free(&t->strays);
}

static bool is_kind(unsigned kind, earl_kind one, earl_kind other) {
  return kind == one || kind == other;
}

static frame *top(const tracker *t) { return &t->stack.at[t->stack.count - 1]; }

static earl_error *push(tracker *t, earl_id creation, bool has_moved) {
  return earl_vec_push(&t->stack, ((frame){creation, (uint32_t)t->children.count, has_moved}));
}

static void pop(tracker *t) {
  if (t->stack.count > 1) t->children.count = t->stack.at[--t->stack.count].first_child;
}

static earl_error *add_stray(tracker *t, earl_id event, bool is_wait) {
  return earl_vec_push(
      &t->strays, ((stray){top(t)->creation, earl_ticks_of(t->f->trace, event), is_wait, event}));
}

/* Another thread may go on with the current task, so its children are settled last. */
static earl_error *set_children_aside(tracker *t) {
  for (; t->children.count > top(t)->first_child; t->children.count--)
    EARL_TRY(add_stray(t, t->children.at[t->children.count - 1], false));
  return NULL;
}

static earl_error *suspend(tracker *t) {
  EARL_TRY(set_children_aside(t));
  pop(t);
  return NULL;
}

static earl_error *back_to_implicit(tracker *t) {
  while (top(t)->creation != EARL_NIL) EARL_TRY(suspend(t));
  return NULL;
}

/* A task that starts after a pause in a barrier or taskwait could not start sooner: it did not
 * exist, or it depends on the task that ended last in that pause. */
static earl_error *link_start(tracker *t, uint32_t event, earl_id creation) {
  earl_finder *f = t->f;
  const unsigned call = earl_roles_around(f->trace, f->l, event).call;
  const uint32_t before = earl_event_before(f->l, event);
  if ((call != EARL_CALL_TEAM_BARRIER && call != EARL_CALL_TASKWAIT) || before == EARL_NONE)
    return NULL;
  const int64_t from = earl_ticks(f->l, before), to = earl_ticks(f->l, event);
  earl_id awaited = earl_ticks_of(f->trace, creation) > from ? creation : EARL_NIL;
  const int64_t possible = awaited == EARL_NIL ? from : earl_ticks_of(f->trace, creation);
  if (to - possible > earl_least_pause(f->trace)) {
    const earl_timed *last = earl_timeds_until(&t->completions, to);
    if (last &&
        last->ticks - possible >= earl_max(earl_least_pause(f->trace) + 1, to - last->ticks))
      awaited = last->event;
  }
  return earl_found(f, event, EARL_LINK_AWAITED, awaited);
}

static earl_error *follow_switch(tracker *t, uint32_t event) {
  const earl_id own = earl_id_make(t->f->location, event),
                creation = earl_related(t->f->trace, own, EARL_LINK_CREATION);
  const size_t depth = t->stack.count;
  if (creation == EARL_NIL) return back_to_implicit(t);
  if (depth > 1 && t->stack.at[depth - 2].creation == creation)
    return top(t)->creation == EARL_NIL ? NULL : suspend(t);
  if (top(t)->creation == creation) return NULL;
  const bool has_moved = earl_related(t->f->trace, own, EARL_LINK_PREVIOUS_SWITCH) != EARL_NIL;
  EARL_TRY(push(t, creation, has_moved));
  return has_moved ? NULL : link_start(t, event, creation);
}

/* A taskwait ends when the children of its task, those from `first` on, are complete. */
static earl_error *link_children(tracker *t, uint32_t leave, size_t first) {
  earl_finder *f = t->f;
  const int64_t left = earl_ticks(f->l, leave);
  earl_id last = EARL_NIL;
  for (size_t i = first; i < t->children.count; i++)
    if (earl_ticks_of(f->trace, t->children.at[i]) <= left)
      last = earl_later_event(f->trace, last, t->children.at[i]);
  for (size_t i = first; i < t->children.count; i++) {
    const earl_id child = t->children.at[i];
    if (earl_id_location(child) != f->location && earl_ticks_of(f->trace, child) <= left)
      EARL_TRY(earl_found(f, leave, child == last ? EARL_LINK_AWAITED : EARL_LINK_NEEDS, child));
  }
  t->children.count = first;
  return NULL;
}

static earl_error *end_taskwait(tracker *t, uint32_t leave) {
  if (!top(t)->has_moved) return link_children(t, leave, top(t)->first_child);
  EARL_TRY(set_children_aside(t));
  return add_stray(t, earl_id_make(t->f->location, leave), true);
}

static int by_task_and_time(const void *a, const void *b) {
  const stray *x = a, *y = b;
  if (x->task != y->task) return EARL_ORDER(x->task, y->task);
  if (x->ticks != y->ticks) return EARL_ORDER(x->ticks, y->ticks);
  return x->is_wait != y->is_wait ? EARL_ORDER(x->is_wait, y->is_wait)
                                  : EARL_ORDER(x->event, y->event);
}

static earl_error *link_strays(tracker *t) {
  earl_vec_sort(&t->strays, by_task_and_time);
  EARL_EACH (own, t->strays) {
    if (own == t->strays.at || own[-1].task != own->task) t->children.count = 0;
    earl_finder_move(t->f, earl_id_location(own->event));
    EARL_TRY(own->is_wait ? link_children(t, earl_id_index(own->event), 0)
                          : earl_vec_push(&t->children, own->event));
  }
  return NULL;
}

static earl_error *follow_event(tracker *t, uint32_t event) {
  const earl_finder *f = t->f;
  const unsigned kind = f->l->kind.at[event];
  if (earl_kind_is_enter(kind)) return NULL;
  if (earl_kind_is_leave(kind)) {
    const bool has_children = t->children.count > top(t)->first_child || top(t)->has_moved;
    return has_children && earl_roles_around(f->trace, f->l, event).call == EARL_CALL_TASKWAIT
               ? end_taskwait(t, event)
               : NULL;
  }
  if (kind == EARL_KIND_THREAD_TEAM_BEGIN) return push(t, EARL_NIL, false);
  if (is_kind(kind, EARL_KIND_THREAD_TASK_SWITCH, EARL_KIND_OMP_TASK_SWITCH))
    return follow_switch(t, event);
  if (is_kind(kind, EARL_KIND_THREAD_TASK_CREATE, EARL_KIND_OMP_TASK_CREATE)) {
    const earl_id completion =
        earl_related(f->trace, earl_id_make(f->location, event), EARL_LINK_COMPLETION);
    return completion == EARL_NIL ? NULL : earl_vec_push(&t->children, completion);
  }
  if (kind == EARL_KIND_THREAD_TEAM_END) EARL_TRY(back_to_implicit(t));
  if (kind == EARL_KIND_THREAD_TEAM_END ||
      (is_kind(kind, EARL_KIND_THREAD_TASK_COMPLETE, EARL_KIND_OMP_TASK_COMPLETE) &&
       t->stack.at[t->stack.count - 1].creation != EARL_NIL))
    pop(t);
  return NULL;
}

/* A barrier ends when the last task in it is over. */
static earl_error *link_barrier(earl_finder *f, earl_id leader) {
  const earl_trace *trace = f->trace;
  const uint32_t size = earl_meeting_size(trace, leader);
  earl_id last = EARL_NIL;
  for (uint32_t position = 0; position < size; position++) {
    const earl_id member = earl_meeting_member(trace, leader, position);
    if (member != EARL_NIL) last = earl_later_event(trace, last, earl_ready_of(trace, member));
  }
  if (!earl_kind_is_leave(earl_location_of(trace, last)->kind.at[earl_id_index(last)])) return NULL;
  for (uint32_t position = 0; position < size; position++) {
    const earl_id member = earl_meeting_member(trace, leader, position);
    if (member == EARL_NIL || earl_id_location(member) == earl_id_location(last)) continue;
    const earl_id leave =
        earl_id_make(earl_id_location(member), earl_meeting_at(trace, member)->end);
    EARL_TRY(earl_vec_push(f->found, ((earl_found_link){leave, last, EARL_LINK_AWAITED})));
  }
  return NULL;
}

static earl_error *follow_thread(tracker *t) {
  earl_finder *f = t->f;
  t->stack.count = t->children.count = 0;
  EARL_TRY(push(t, EARL_NIL, false));
  for (uint32_t event = 0; event < earl_event_count(f->l); event++) {
    EARL_POLL_AT(f->worker, event, earl_event_count(f->l));
    EARL_TRY(follow_event(t, event));
  }
  for (uint32_t row = 0; row < f->l->meetings.count; row++) {
    const earl_id part = earl_id_make(f->location, row);
    if (f->l->meetings.at[row].family == EARL_MEETING_BARRIER &&
        earl_meeting_leader(f->trace, part) == part)
      EARL_TRY(link_barrier(f, part));
  }
  return NULL;
}

earl_error *earl_infer_tasks(earl_finder *f) {
  const earl_process *process = earl_finder_process(f);
  earl_space *space = f->trace->job.space;
  EARL_CLEANUP(tracker_deinit)
  tracker t = {f, .completions.space = space, .children.space = space, .strays.space = space};
  for (uint32_t location = process->first; location < process->first + process->count; location++) {
    const earl_location *l = &f->trace->locations.at[location];
    if (!earl_kind_count(l, EARL_KIND_THREAD_TASK_COMPLETE) &&
        !earl_kind_count(l, EARL_KIND_OMP_TASK_COMPLETE))
      continue;
    for (uint32_t event = 0; event < earl_event_count(l); event++) {
      EARL_POLL_AT(f->worker, event, earl_event_count(l));
      if (is_kind(l->kind.at[event], EARL_KIND_THREAD_TASK_COMPLETE, EARL_KIND_OMP_TASK_COMPLETE))
        EARL_TRY(earl_vec_push(
            &t.completions, ((earl_timed){earl_ticks(l, event), earl_id_make(location, event)})));
    }
  }
  earl_timeds_sort(&t.completions);
  for (uint32_t i = 0; t.completions.count && i < process->count; i++) {
    earl_finder_move(f, process->first + i);
    EARL_TRY(follow_thread(&t));
  }
  return link_strays(&t);
}
