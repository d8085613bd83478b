/* Verifies the collectives that were inferred from calls without records, and finds their roots. It
 * also holds barriers against the clocks. Each instance is its leader's business. */
#include "graph/collectives.h"
#include "graph/infer.h"
#include "link/topology.h"

/* Most ticks by which a member of the instance ends before one that it needs arrives. */
static int64_t worst_lead(const earl_trace *trace, earl_id leader) {
  int64_t worst = 0;
  earl_awaited_memo memo = {0};
  const uint32_t size = earl_meeting_size(trace, leader);
  const bool is_inter = earl_comm_is_inter(&trace->defs, earl_meeting_comm(trace, leader));
  earl_id awaited = is_inter ? EARL_NIL : earl_latest_arrival(trace, leader, 0, size, EARL_NIL);
  for (uint32_t position = 0; position < size; position++) {
    const earl_id member = earl_meeting_member(trace, leader, position);
    if (member == EARL_NIL) continue;
    if (is_inter) awaited = earl_member_awaited(trace, leader, member, &memo);
    if (awaited != EARL_NIL)
      worst = earl_max(worst, earl_begin_ticks(trace, awaited) - earl_end_ticks(trace, member));
  }
  return worst;
}

earl_error *earl_check_barrier_clocks(earl_finder *f) {
  for (uint32_t row = 0; row < f->l->meetings.count; row++) {
    EARL_POLL_ROW(f->worker, row, f->l->meetings.count);
    const earl_meeting_part *own = &f->l->meetings.at[row];
    const earl_id part = earl_id_make(f->location, row);
    if ((own->family != EARL_MEETING_MPI && own->family != EARL_MEETING_BARRIER) ||
        own->operation != EARL_OP_BARRIER || earl_meeting_leader(f->trace, part) != part)
      continue;
    const int64_t lead = worst_lead(f->trace, part);
    if (lead)
      EARL_TRY(
          earl_defects_add(&f->l->defects, (earl_defect){1, earl_id_make(f->location, own->end),
                                                         lead, EARL_DEFECT_CLOCK_VIOLATION}));
  }
  return NULL;
}

/* Whether the program makes communicators, so that a call need not be on all ranks. */
static bool may_split(const earl_trace *trace) {
  EARL_EACH (path, trace->callpaths) {
    const char *operation = earl_text(&trace->defs, path->operation);
    if (path->roles.runtime == EARL_RUNTIME_MPI &&
        (!strncmp(operation, "MPI_Comm_split", strlen("MPI_Comm_split")) ||
         !strncmp(operation, "MPI_Comm_create", strlen("MPI_Comm_create")) ||
         !strcmp(operation, "MPI_Cart_sub")))
      return true;
  }
  return false;
}

/* Operations that need not make everybody wait cannot show by their times who took part. */
static bool always_synchronises(const earl_trace *trace, earl_id part) {
  const unsigned operation = earl_meeting_at(trace, part)->operation;
  return !earl_op_is_one_to_all(operation) && !earl_op_is_all_to_one(operation) &&
         operation != EARL_OP_SCAN && operation != EARL_OP_EXSCAN &&
         !earl_meeting_is_neighbourhood(trace, part);
}

/* Whether the series of which `leader` leads one instance is sound. Clocks that were synchronised
 * may still differ by some microseconds. */
static bool verify(const earl_trace *trace, earl_id leader, const earl_series *series,
                   const earl_id *parts) {
  for (uint32_t position = earl_meeting_size(trace, leader); position--;) {
    if (earl_meeting_count(trace, leader, position) != series->count) return false;
  }
  if (earl_meeting_at(trace, leader)->scope != EARL_NONE) return true;
  if (!always_synchronises(trace, leader)) return !may_split(trace);
  for (uint32_t i = 0; i < series->count; i++) {
    if (worst_lead(trace, parts[i]) > earl_least_pause(trace)) return false;
    if (i % 64 == 63) earl_space_trim(trace->job.space);
  }
  return true;
}

/* The root of a broadcast is the last to arrive before any member ends. That of a reduction is the
 * first to arrive among those that outlast all arrivals. */
static earl_id likely_root(const earl_trace *trace, earl_id leader) {
  const uint32_t size = earl_meeting_size(trace, leader);
  const bool sends = earl_op_is_one_to_all(earl_meeting_at(trace, leader)->operation);
  const int64_t last_begin =
      earl_begin_ticks(trace, earl_latest_arrival(trace, leader, 0, size, leader));
  int64_t first_end = INT64_MAX, best = INT64_MIN;
  for (uint32_t i = 0; i < size; i++)
    first_end = earl_min(first_end, earl_end_ticks(trace, earl_meeting_member(trace, leader, i)));
  earl_id root = EARL_NIL;
  for (uint32_t i = 0; i < size; i++) {
    const earl_id member = earl_meeting_member(trace, leader, i);
    const int64_t began = earl_begin_ticks(trace, member), merit = sends ? began : -began;
    if ((sends ? began > first_end : earl_end_ticks(trace, member) < last_begin) || merit <= best)
      continue;
    best = merit;
    root = member;
  }
  return root;
}

static earl_error *found_at(earl_finder *f, earl_id from, earl_relation relation, earl_id to) {
  return to == EARL_NIL ? NULL : earl_vec_push(f->found, ((earl_found_link){from, to, relation}));
}

static earl_error *withhold(earl_finder *f, earl_id leader) {
  const earl_trace *trace = f->trace;
  for (uint32_t position = earl_meeting_size(trace, leader); position--;) {
    const earl_id member = earl_meeting_member(trace, leader, position);
    if (member == EARL_NIL) continue;
    const uint32_t call =
        earl_enter_of(earl_location_of(trace, member), earl_meeting_at(trace, member)->end);
    EARL_TRY(earl_add_unseen(f, earl_id_or_nil(earl_id_location(member), call)));
  }
  return found_at(f, earl_begin_of(trace, leader), EARL_LINK_WITHHELD,
                  earl_begin_of(trace, leader));
}

static earl_error *judge_series(earl_finder *f, const earl_series *series) {
  const earl_trace *trace = f->trace;
  const earl_id *parts = f->l->meeting_roster.rows.at + series->first;
  if (earl_meeting_leader(trace, parts[series->count - 1]) != parts[series->count - 1]) return NULL;
  const bool is_sound = verify(trace, parts[series->count - 1], series, parts);
  const unsigned operation = earl_meeting_at(trace, *parts)->operation;
  for (uint32_t i = 0; i < series->count; i++) {
    EARL_POLL_ROW(f->worker, i, series->count);
    if (!is_sound && earl_meeting_leader(trace, parts[i]) == parts[i])
      EARL_TRY(withhold(f, parts[i]));
    if (is_sound && (earl_op_is_one_to_all(operation) || earl_op_is_all_to_one(operation)))
      EARL_TRY(found_at(f, earl_begin_of(trace, parts[i]), EARL_LINK_ROOT,
                        likely_root(trace, parts[i])));
  }
  return NULL;
}

static earl_error *order_arrivals(earl_finder *f, earl_id leader) {
  const earl_trace *trace = f->trace;
  uint32_t ranks[EARL_MOST_NEIGHBOURS];
  if (earl_neighbours(&trace->defs, earl_meeting_comm(trace, leader), 0, ranks) != EARL_NONE)
    return NULL;
  EARL_CLEANUP(earl_vec_free) earl_timeds arrivals = {0};
  for (uint32_t position = 0, size = earl_meeting_size(trace, leader); position < size;
       position++) {
    const earl_id member = earl_meeting_member(trace, leader, position);
    if (member != EARL_NIL)
      EARL_TRY(earl_vec_push(&arrivals, ((earl_timed){earl_begin_ticks(trace, member), position})));
  }
  earl_timeds_sort(&arrivals);
  for (uint32_t i = 0; i < arrivals.count; i++)
    EARL_TRY(found_at(f, earl_begin_of(trace, leader), EARL_LINK_ARRIVAL,
                      earl_id_make(i, (uint32_t)arrivals.at[i].event)));
  return NULL;
}

earl_error *earl_list_inferred_completions(const earl_finder *f, earl_keys *ret) {
  for (uint32_t row = 0; row < f->l->meetings.count; row++) {
    if (f->l->meetings.at[row].family == EARL_MEETING_CALL &&
        !earl_meeting_is_blocking(f->trace, earl_id_make(f->location, row)))
      EARL_TRY(earl_vec_push(ret, f->l->meetings.at[row].end));
  }
  return earl_keys_sort(ret);
}

earl_error *earl_infer_collectives(earl_finder *f) {
  EARL_EACH (series, f->l->meeting_roster.series) {
    if (series->a >> 32 == EARL_MEETING_CALL) EARL_TRY(judge_series(f, series));
  }
  bool has_neighbours = false;
  for (uint32_t node = 0; node < f->l->nodes.count; node++)
    has_neighbours |= earl_call_is_between(earl_node_roles(f->trace, f->l, node),
                                           EARL_CALL_NEIGHBOURS, EARL_CALL_NEIGHBOURS_START);
  for (uint32_t row = 0; row < f->l->meetings.count; row++) {
    const earl_meeting_part *own = &f->l->meetings.at[row];
    const earl_id part = earl_id_make(f->location, row);
    if (own->family == EARL_MEETING_CALL && !earl_meeting_is_blocking(f->trace, part))
      EARL_TRY(earl_found(f, own->end, EARL_LINK_POSTING, earl_begin_of(f->trace, part)));
    if (has_neighbours && earl_meeting_is_neighbourhood(f->trace, part) &&
        earl_meeting_leader(f->trace, part) == part)
      EARL_TRY(order_arrivals(f, part));
  }
  return NULL;
}
