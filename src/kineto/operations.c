/* Finds a process's collective operations and messages, and what the slices around them tell. */
#include "kineto/arguments.h"
#include "kineto/run.h"

#include <ctype.h>

/* Whether `text` holds `word`, apart from case and underscores. */
static bool mentions(const char *text, const char *word) {
  for (; *text; text++) {
    const char *at = text, *wanted = word;
    for (; *wanted && (*at == '_' || tolower((unsigned char)*at) == *wanted); at++)
      wanted += *at != '_';
    if (!*wanted) return true;
  }
  return false;
}

/* Reads the operation from its name in any of PyTorch's layers. False if that says nothing. */
static bool take_name(earl_operation *operation, const char *name) {
  static const struct {
    const char *word;
    uint8_t form, collective;
  } words[] = {{"allreduce", EARL_FORM_COLLECTIVE, EARL_OP_ALLREDUCE},
               {"reducescatter", EARL_FORM_COLLECTIVE, EARL_OP_REDUCE_SCATTER},
               {"allgather", EARL_FORM_COLLECTIVE, EARL_OP_ALLGATHER},
               {"alltoall", EARL_FORM_COLLECTIVE, EARL_OP_ALLTOALL},
               {"sendrecv", EARL_FORM_COLLECTIVE, EARL_OP_ALLTOALLV},
               {"broadcast", EARL_FORM_COLLECTIVE, EARL_OP_BCAST},
               {"barrier", EARL_FORM_COLLECTIVE, EARL_OP_BARRIER},
               {"reduce", EARL_FORM_COLLECTIVE, EARL_OP_REDUCE},
               {"gather", EARL_FORM_COLLECTIVE, EARL_OP_GATHER},
               {"scatter", EARL_FORM_COLLECTIVE, EARL_OP_SCATTER},
               {"send", EARL_FORM_SEND, 0},
               {"recv", EARL_FORM_RECEIVE, 0}};
  for (size_t i = 0; name && i < EARL_COUNT(words); i++) {
    if (!mentions(name, words[i].word)) continue;
    operation->form = words[i].form;
    operation->collective = words[i].collective;
    return true;
  }
  return false;
}

static uint64_t element_bytes(const char *type) {
  static const struct {
    const char *word;
    uint64_t bytes;
  } types[] = {{"complexdouble", 16}, {"complex", 8}, {"double", 8}, {"long", 8},  {"float8", 1},
               {"float16", 2},        {"half", 2},    {"short", 2},  {"float", 4}, {"int", 4}};
  for (size_t i = 0; type && i < EARL_COUNT(types); i++) {
    if (mentions(type, types[i].word)) return types[i].bytes;
  }
  return type != NULL;
}

static uint32_t rank_or_none(int64_t number) {
  return number >= 0 && number < EARL_NONE ? (uint32_t)number : EARL_NONE;
}

/* The arguments of a c10d operator, if shapes were recorded. */
static void take_inputs(earl_operation *operation, const earl_recording *r,
                        const earl_slice *issue) {
  const char *inputs = earl_argument_text(r, issue->arguments, "Concrete Inputs");
  const bool is_message = operation->form != EARL_FORM_COLLECTIVE;
  if (is_message && !strstr(earl_name_of(r, issue), "any_source")) {
    operation->peer = rank_or_none(earl_leading_number(earl_list_item(inputs, -2)));
    operation->tag = (uint32_t)earl_leading_number(earl_list_item(inputs, -1));
  } else if (!is_message && operation->collective == EARL_OP_BCAST) {
    operation->peer = rank_or_none(earl_leading_number(earl_list_item(inputs, 2)));
  } else if (!is_message && !earl_op_synchronises(operation->collective)) {
    operation->peer = rank_or_none(earl_leading_number(earl_list_item(inputs, 3)));
  }
}

static earl_operation operation_of(const earl_recording *r, uint32_t index, bool on_device) {
  const earl_slice *slice = &r->slices.at[index];
  return (earl_operation){index,
                          .issue = EARL_NONE,
                          .group = EARL_NONE,
                          .on_device = on_device,
                          .peer = EARL_NONE,
                          .matched = EARL_NONE,
                          .member = EARL_NONE,
                          .sequence = EARL_NIL,
                          .start = slice->start,
                          .stop = slice->stop};
}

/* Kernels */

/* The arguments that a kernel shares with the operator record_param_comms. */
static void take_metadata(earl_operation *operation, const earl_run_source *run, uint32_t process,
                          uint32_t set) {
  const earl_recording *r = run->processes.at[process].recording;
  const char *group = earl_argument_text(r, set, "Process Group Name");
  const uint64_t bytes = element_bytes(earl_argument_text(r, set, "dtype"));
  if (group)
    operation->group = earl_map_get(&run->named_groups, earl_run_find_string(run, group), process);
  operation->sequence = earl_argument_number(r, set, "Seq");
  operation->bytes_sent =
      bytes * (uint64_t)earl_max(0, earl_argument_number(r, set, "In msg nelems"));
  operation->bytes_received =
      bytes * (uint64_t)earl_max(0, earl_argument_number(r, set, "Out msg nelems"));
  if (operation->form == EARL_FORM_COLLECTIVE) return;
  operation->peer = rank_or_none(
      earl_argument_number(r, set, operation->form == EARL_FORM_SEND ? "Dst Rank" : "Src Rank"));
}

/* A kernel's own name is the last resort: all-to-all runs as SendRecv, and ROCm has one name. */
static earl_operation describe_kernel(const earl_run_source *run, uint32_t process,
                                      uint32_t index) {
  enum { MOST_CALLERS = 8 };
  const earl_recording *r = run->processes.at[process].recording;
  const earl_slice *kernel = &r->slices.at[index], *issue = NULL;
  earl_operation operation = operation_of(r, index, true);
  uint32_t set = kernel->arguments, caller = kernel->launch;
  const char *name = earl_argument_text(r, set, "Collective name"), *range = NULL;
  for (int i = 0; caller != EARL_NONE && !issue && i < MOST_CALLERS; i++) {
    const earl_slice *slice = &r->slices.at[caller];
    if (!name && (name = earl_argument_text(r, slice->arguments, "Collective name")))
      set = slice->arguments;
    if (!range) range = earl_after(earl_name_of(r, slice), "nccl:");
    if (earl_after(earl_name_of(r, slice), "c10d::")) issue = slice;
    caller = slice->parent;
  }
  operation.collective = earl_slice_roles(run, r, kernel).collective;
  if (!take_name(&operation, name) && !take_name(&operation, range) &&
      operation.collective == EARL_OP_BARRIER && mentions(earl_name_of(r, kernel), "sendrecv"))
    operation.collective = EARL_OP_ALLTOALLV;
  take_metadata(&operation, run, process, set);
  if (issue && operation.peer == EARL_NONE) take_inputs(&operation, r, issue);
  return operation;
}

/* gloo */

static uint64_t tensor_bytes(const earl_recording *r, uint32_t set) {
  const char *dims = earl_argument_text(r, set, "Input Dims");
  uint64_t bytes = dims ? element_bytes(earl_argument_text(r, set, "Input type")) : 0;
  for (const char *at = dims; at && *(at += strspn(at, "[, ")) && isdigit((unsigned char)*at);) {
    bytes *= (uint64_t)earl_leading_number(at);
    at += strspn(at, "0123456789");
  }
  return bytes;
}

typedef EARL_VEC(earl_operation) operations;

static int by_start(const void *left, const void *right) {
  const earl_operation *a = left, *b = right;
  return a->start != b->start ? EARL_ORDER(a->start, b->start) : EARL_ORDER(a->slice, b->slice);
}

/* gloo takes up the operations of a kind in the order of their issue, and runs a reduce-scatter as
 * an all-reduce. */
static unsigned kind_of(const earl_operation *operation) {
  if (operation->form != EARL_FORM_COLLECTIVE) return EARL_OP_COUNT + operation->form;
  return operation->collective == EARL_OP_REDUCE_SCATTER ? EARL_OP_ALLREDUCE
                                                         : operation->collective;
}

static void pair_issues(const earl_recording *r, earl_operation *ranges, size_t count,
                        const operations *issues) {
  size_t next[EARL_OP_COUNT + EARL_FORM_RECEIVE + 1] = {0};
  for (earl_operation *range = ranges; range < ranges + count; range++) {
    size_t *at = &next[kind_of(range)];
    while (*at < issues->count && kind_of(&issues->at[*at]) != kind_of(range)) ++*at;
    if (*at == issues->count || issues->at[*at].start > range->start) continue;
    range->issue = issues->at[(*at)++].slice;
    take_inputs(range, r, &r->slices.at[range->issue]);
  }
}

/* Whether a c10d operator goes to NCCL, whose range then lies inside it. */
static bool goes_to_device(const earl_recording *r, const earl_track *track, uint32_t issue) {
  for (uint32_t i = issue + 1;
       i < track->first + track->count && r->slices.at[i].start < r->slices.at[issue].stop; i++) {
    if (earl_after(earl_name_of(r, &r->slices.at[i]), "nccl:")) return true;
    if (earl_after(earl_name_of(r, &r->slices.at[i]), "c10d::")) break;
  }
  return false;
}

static earl_error *list_gloo(const earl_run_source *run, earl_traced_process *p) {
  const earl_recording *r = p->recording;
  EARL_CLEANUP(earl_vec_free) operations issues = {.space = p->operations.space};
  for (uint32_t t = 0; t < p->threads && run->gloo_pause != EARL_NONE; t++) {
    const earl_track *track = earl_track_at(p, t);
    for (uint32_t i = track->first; i < track->first + track->count; i++) {
      const char *name = earl_name_of(r, &r->slices.at[i]);
      const char *range = earl_after(name, "gloo:"), *issue = earl_after(name, "c10d::");
      earl_operation operation = operation_of(r, i, false);
      if (!take_name(&operation, range ? range : issue) || (issue && goes_to_device(r, track, i)))
        continue;
      operation.bytes_sent = operation.bytes_received = tensor_bytes(r, r->slices.at[i].arguments);
      EARL_TRY(range ? earl_vec_push(&p->operations, operation)
                     : earl_vec_push(&issues, operation));
    }
  }
  if (!p->operations.count) return NULL;
  earl_vec_sort(&p->operations, by_start);
  earl_vec_sort(&issues, by_start);
  pair_issues(r, p->operations.at, p->operations.count, &issues);
  return NULL;
}

earl_error *earl_list_operations(const earl_run_source *run, earl_traced_process *p) {
  const earl_recording *r = p->recording;
  if (!r->is_pytorch) return NULL;
  EARL_TRY(list_gloo(run, p));
  for (size_t t = p->threads; t < p->tracks.count; t++) {
    const earl_track *track = earl_track_at(p, t);
    for (uint32_t i = track->first; i < track->first + track->count; i++) {
      if (earl_slice_roles(run, r, &r->slices.at[i]).call != EARL_CALL_DEVICE_COLLECTIVE) continue;
      EARL_TRY(earl_vec_push(&p->operations,
                             describe_kernel(run, (uint32_t)(p - run->processes.at), i)));
    }
  }
  return NULL;
}
