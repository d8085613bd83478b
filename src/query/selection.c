/* Making selections, and narrowing them. */
#include "query/selection.h"

#include "query/filter.h"
#include "query/measure.h"
#include "result/result.h"

#include <math.h>

static void release_gates(earl_gate *gate) {
  while (gate && !--gate->references) {
    earl_gate *next = gate->next;
    earl_matcher_destroy(gate->matcher);
    earl_field_destroy(gate->callpath);
    earl_vec_free(&gate->allowed);
    free(gate);
    gate = next;
  }
}

earl_selection *earl_selection_retain(const earl_selection *selection) {
  earl_selection *shared = (earl_selection *)selection;
  shared->references++;
  return shared;
}

void earl_selection_destroy(earl_selection *selection) {
  if (!selection || --selection->references) return;
  release_gates(selection->gates);
  earl_columns_release(selection->columns);
  earl_vec_free(&selection->ids);
  earl_field_destroy(selection->timing.time);
  earl_field_destroy(selection->timing.start);
  earl_field_destroy(selection->timing.stop);
  earl_scope_release(selection->scope);
  free(selection);
}

static earl_error *find_timing(earl_scope scope, const earl_type *type, earl_timing *timing) {
  static const char *const spans[][2] = {{"start_ticks", "stop_ticks"}, {"from_ticks", "to_ticks"}};
  if (!earl_member_find(type, "time")) return NULL;
  EARL_TRY(earl_field_open((earl_namespace){0}, scope, type, "time", &timing->time));
  for (size_t i = 0; i < EARL_COUNT(spans) && !timing->start; i++) {
    if (!earl_member_find(type, spans[i][0]) || !earl_member_find(type, spans[i][1])) continue;
    EARL_TRY(earl_field_open((earl_namespace){0}, scope, type, spans[i][0], &timing->start));
    EARL_TRY(earl_field_open((earl_namespace){0}, scope, type, spans[i][1], &timing->stop));
  }
  return NULL;
}

/* Sets `*ret` even if it fails. */
static earl_error *allocate(earl_scope scope, const earl_type *type, earl_selection **ret) {
  earl_selection *made = *ret = malloc(sizeof *made);
  if (!made) return &earl_error_nomem;
  *made = (earl_selection){.references = 1,
                           .scope = earl_scope_retain(scope),
                           .type = type,
                           .from = -EARL_TICKS_LIMIT,
                           .to = EARL_TICKS_LIMIT,
                           .is_list = true,
                           .ids.space = scope.trace->job.space};
  return find_timing(scope, type, &made->timing);
}

earl_error *earl_selection_empty_like(const earl_selection *model, earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(allocate(model->scope, model->type, &made));
  made->columns = earl_columns_retain(model->columns);
  made->from = model->from;
  made->to = model->to;
  *ret = EARL_TAKE(made);
  return NULL;
}

earl_error *earl_selection_from_stream(earl_scope scope, const earl_stream *stream,
                                       earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(allocate(scope, stream->type, &made));
  made->is_list = false;
  made->stream = *stream;
  made->in_step = made->type == &earl_type_event || made->type == &earl_type_visit ||
                  !strcmp(stream->name, "sent_message");
  *ret = EARL_TAKE(made);
  return NULL;
}

earl_error *earl_selection_create(earl_scope scope, const char *stream, earl_selection **ret) {
  earl_stream found;
  /* A message's time is that of its send. */
  EARL_TRY(earl_stream_find(strcmp(stream, "message") ? stream : "sent_message", &found));
  return earl_selection_from_stream(scope, &found, ret);
}

static earl_error *fill_list(earl_selection *list, const earl_id *ids, size_t count) {
  EARL_TRY(earl_vec_resize(&list->ids, count));
  for (size_t i = 0; i < count; i++) {
    if (!earl_type_has(list->type, list->scope, ids[i]))
      return earl_error_create(EARL_ERR_ARGUMENT, "item %zu of the list is no %s of this trace",
                               i + 1, earl_type_name(list->type));
    list->ids.at[i] = ids[i];
  }
  return NULL;
}

earl_error *earl_selection_create_list(earl_scope scope, const earl_type *type, const earl_id *ids,
                                       size_t count, earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(allocate(scope, type, &made));
  EARL_TRY(fill_list(made, ids, count));
  *ret = EARL_TAKE(made);
  return NULL;
}

earl_error *earl_selection_keep(const earl_selection *selection, const earl_id *ids, size_t count,
                                earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(earl_selection_empty_like(selection, &made));
  EARL_TRY(fill_list(made, ids, count));
  *ret = EARL_TAKE(made);
  return NULL;
}

const earl_type *earl_selection_type(const earl_selection *selection) { return selection->type; }

const earl_id *earl_selection_ids(const earl_selection *selection, size_t *count) {
  static const earl_id none;
  *count = selection->ids.count;
  return !selection->is_list ? NULL : *count ? selection->ids.at : &none;
}

/* Narrowing starts with a copy, adds a condition to it, and ends with settle(). */

static earl_error *copy(const earl_selection *original, earl_selection **ret) {
  EARL_TRY(earl_selection_empty_like(original, ret));
  earl_selection *made = *ret;
  made->is_list = original->is_list;
  made->stream = original->stream;
  made->in_step = original->in_step;
  made->gates = original->gates;
  if (made->gates) made->gates->references++;
  return NULL;
}

static earl_error *add_gate(earl_selection *selection) {
  earl_gate *gate = malloc(sizeof *gate);
  if (!gate) return &earl_error_nomem;
  *gate = (earl_gate){.references = 1, .next = selection->gates};
  selection->gates = gate;
  return NULL;
}

typedef struct {
  const earl_ids *ids;
  earl_selection *narrowed;
} list_pass;

static earl_error *sift_list(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const list_pass *pass = context;
  earl_ids *kept = &pass->narrowed->ids;
  for (size_t first = 0; first < pass->ids->count; first += EARL_BATCH) {
    size_t count = (size_t)earl_min(EARL_BATCH, (int64_t)(pass->ids->count - first));
    EARL_TRY(earl_worker_poll(worker, (double)first / (double)pass->ids->count));
    EARL_TRY(earl_vec_reserve(kept, count));
    memcpy(kept->at + kept->count, pass->ids->at + first, count * sizeof *kept->at);
    EARL_TRY(earl_selection_sift(pass->narrowed, kept->at + kept->count, &count));
    kept->count += count;
  }
  return NULL;
}

/* Applies the new condition at once if the original is a list, and hands the copy over. */
static earl_error *settle(const earl_selection *original, earl_selection **made,
                          earl_selection **ret) {
  if (original->is_list) {
    EARL_TRY(earl_parallel_for(&original->scope.trace->job, "selecting", 1, sift_list,
                               &(list_pass){&original->ids, *made}));
    release_gates(EARL_TAKE((*made)->gates));
  }
  *ret = EARL_TAKE(*made);
  return NULL;
}

earl_error *earl_selection_copy(const earl_selection *selection, const earl_added_column *columns,
                                earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(copy(selection, &made));
  earl_columns_release(made->columns);
  made->columns = earl_columns_retain(columns);
  return settle(selection, &made, ret);
}

earl_error *earl_selection_check_related(const earl_selection *a, const earl_selection *b) {
  if (a->scope.trace == b->scope.trace) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "the two selections are of different traces");
}

const char *earl_selection_idle_name(const earl_selection *selection) {
  const earl_gate *newest = selection->gates;
  return newest && newest->matcher ? earl_matcher_idle_name(newest->matcher) : NULL;
}

earl_error *earl_selection_filter(const earl_selection *selection, const earl_filter *filter,
                                  earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(copy(selection, &made));
  EARL_TRY(add_gate(made)); // NOLINT(clang-analyzer-unix.Malloc): it overlooks the guard.
  EARL_TRY(
      earl_matcher_compile(filter, made->columns, made->type, made->scope, &made->gates->matcher));
  if (!made->is_list) earl_matcher_narrow(made->gates->matcher, &made->stream);
  return settle(selection, &made, ret);
}

earl_error *earl_selection_window(const earl_selection *selection, double from, double to,
                                  earl_selection **ret) {
  if (!selection->timing.time)
    return earl_error_create(EARL_ERR_ARGUMENT, "a %s has no time to select it by",
                             earl_type_name(selection->type));
  if (isnan(from) || isnan(to) || from > to)
    return earl_error_create(EARL_ERR_ARGUMENT, "the window from %g to %g s ends before it starts",
                             from, to);
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(copy(selection, &made));
  const earl_trace *trace = made->scope.trace;
  int64_t start = earl_ticks_at(trace, from), end = earl_ticks_at(trace, to);
  if (start > trace->facts.first_ticks) made->from = earl_max(made->from, start);
  if (end < trace->facts.last_ticks) made->to = earl_min(made->to, end);
  return settle(selection, &made, ret);
}

/* Marks the call paths whose name matches, and their callees. */
static earl_error *mark_within(earl_scope scope, const earl_filter *by_name, earl_gate *gate) {
  const earl_trace *trace = scope.trace;
  EARL_TRY(earl_vec_fill(&gate->allowed, trace->callpaths.count, 0));
  earl_matcher *matcher;
  EARL_TRY(earl_matcher_create(by_name, &earl_type_callpath, scope, &matcher));
  earl_error *error = NULL;
  for (uint32_t i = 0; !error && i < trace->callpaths.count; i++) {
    uint32_t parent = trace->callpaths.at[i].parent;
    size_t passed = 1;
    if (parent == EARL_NONE || !gate->allowed.at[parent])
      error = earl_matcher_apply(matcher, &(earl_id){i}, &passed);
    gate->allowed.at[i] = passed;
  }
  earl_matcher_destroy(matcher);
  return error;
}

static earl_error *find_callpath(const earl_selection *selection, earl_field **ret) {
  static const char *const routes[][2] = {{"callpath", "callpath"},
                                          {"send", "send.callpath"},
                                          {"start", "start.callpath"},
                                          {"leader", "leader.start.callpath"}};
  for (size_t i = 0; i < EARL_COUNT(routes); i++)
    if (earl_member_find(selection->type, routes[i][0]))
      return earl_field_open((earl_namespace){0}, selection->scope, selection->type, routes[i][1],
                             ret);
  return earl_error_create(EARL_ERR_ARGUMENT, "a %s lies within no region",
                           earl_type_name(selection->type));
}

earl_error *earl_selection_within(const earl_selection *selection, const char *pattern,
                                  earl_selection **ret) {
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *by_name = NULL;
  EARL_TRY(earl_filter_create(&by_name));
  EARL_TRY(earl_filter_add_text(by_name, "name", pattern));
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(copy(selection, &made));
  EARL_TRY(add_gate(made)); // NOLINT(clang-analyzer-unix.Malloc): it overlooks the guard.
  EARL_TRY(find_callpath(made, &made->gates->callpath));
  EARL_TRY(mark_within(made->scope, by_name, made->gates));
  return settle(selection, &made, ret);
}
