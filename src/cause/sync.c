/* Turns a result's waits around, so that each cause knows who waits for it. */
#include "cause/sync.h"

#include "link/relations.h"

#include "base/map.h"
#include "cause/pace.h"

typedef struct {
  earl_sync *sync;
  earl_peers *peers;
  earl_pace *pace;
} builder;

static uint32_t family_number(const earl_result *result, const char *family) {
  for (uint32_t i = 0; family && i < result->patterns.count; i++) {
    const char *other = result->patterns.at[i]->cause.family;
    if (other && strcmp(other, family) == 0) return i + 1;
  }
  return 0;
}

static earl_error *read_rules(earl_sync *sync, earl_causes causes) {
  EARL_EACH (pattern, sync->result->patterns) {
    const earl_cause_rule *given = &(*pattern)->cause;
    earl_rule rule = {family_number(sync->result, given->family),
                      given->followed && (given->scalasca || causes == EARL_CAUSES_ALL),
                      given->scalasca};
    EARL_TRY(earl_vec_push(&sync->rules, rule));
  }
  return NULL;
}

static earl_error *number_waits(earl_sync *sync) {
  size_t count = 0;
  EARL_EACH (waits, sync->result->waits) {
    EARL_TRY(earl_vec_push(&sync->first_number, count));
    count += waits->count;
  }
  return earl_vec_push(&sync->first_number, count);
}

/* Finds or adds the group of a part, and counts the part. */
static earl_error *join_group(earl_peers *peers, earl_map *known, const earl_wait *part,
                              uint32_t *ret) {
  *ret = earl_map_get(known, (uint64_t)part->cause, part->pattern);
  if (*ret == EARL_NONE) {
    *ret = (uint32_t)peers->groups.count;
    EARL_TRY(earl_map_put(known, (uint64_t)part->cause, part->pattern, *ret));
    EARL_TRY(earl_vec_push(&peers->groups, ((earl_group){.party = *ret})));
    peers->first_point.at[earl_id_location(part->cause) + 2]++;
  }
  peers->groups.at[*ret].count++;
  return NULL;
}

/* Leaves a location's number of cause points two places after its own in `first_point`. */
static earl_error *count_points(builder *b) {
  earl_peers *peers = b->peers;
  EARL_AUTOMAP known = {.slots.space = b->sync->trace->job.space};
  int64_t *waited = b->sync->waited.at;
  size_t number = 0;
  waited[0] = 0;
  EARL_EACH (waits, b->sync->result->waits) {
    EARL_EACH (wait, *waits) {
      waited[number + 1] = waited[number] + earl_sync_length(b->sync, wait);
      uint32_t *group = &peers->group_of.at[number++];
      EARL_TRY(earl_pace_spend(b->pace, 8));
      if (!earl_sync_follows(b->sync, wait)) continue;
      if (wait->flags & EARL_WAIT_GROUP) EARL_TRY(join_group(peers, &known, wait, group));
      else peers->first_point.at[earl_id_location(wait->cause) + 2]++;
    }
  }
  return NULL;
}

static earl_error *make_room(earl_peers *peers) {
  size_t parts = 0, *first = peers->first_point.at;
  EARL_EACH (group, peers->groups) {
    group->first = parts;
    parts += group->count;
    group->count = 0;
  }
  for (size_t i = 1; i < peers->first_point.count; i++) first[i] += first[i - 1];
  EARL_TRY(earl_vec_resize(&peers->parts, parts));
  return earl_vec_resize(&peers->points, first[--peers->first_point.count]);
}

/* Moves the cause's next entry of `first_point` on, which so arrives at its final value. */
static void place_point(builder *b, earl_id id, const earl_wait *wait) {
  earl_peers *peers = b->peers;
  earl_cause_point point = {earl_id_index(wait->cause), earl_id_location(id), earl_id_index(id)};
  if (wait->flags & EARL_WAIT_GROUP) {
    point.location = EARL_NONE;
    point.row = peers->group_of.at[earl_sync_number(b->sync, id)];
    earl_group *group = &peers->groups.at[point.row];
    peers->parts.at[group->first + group->count++] = id;
    if (group->count > 1) return;
  }
  peers->points.at[peers->first_point.at[earl_id_location(wait->cause) + 1]++] = point;
}

static earl_error *place_points(builder *b) {
  for (uint32_t location = 0; location < b->sync->result->waits.count; location++) {
    const earl_waits *waits = &b->sync->result->waits.at[location];
    for (uint32_t row = 0; row < waits->count; row++) {
      if (earl_sync_follows(b->sync, &waits->at[row]))
        place_point(b, earl_id_make(location, row), &waits->at[row]);
      EARL_TRY(earl_pace_spend(b->pace, 8));
    }
  }
  return NULL;
}

static bool same_locations(const earl_peers *peers, const earl_group *a, const earl_group *b) {
  const earl_id *of_a = peers->parts.at + a->first, *of_b = peers->parts.at + b->first;
  for (uint32_t i = 0; i < a->count; i++) {
    if (earl_id_location(of_a[i]) != earl_id_location(of_b[i])) return false;
  }
  return true;
}

/* Two parties with equal hashes only cost time: the second one's groups each stand alone. */
static earl_error *find_parties(builder *b) {
  earl_peers *peers = b->peers;
  EARL_AUTOMAP known = {.slots.space = b->sync->trace->job.space};
  EARL_EACH (group, peers->groups) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < group->count; i++)
      hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15U +
             earl_id_location(peers->parts.at[group->first + i]);
    uint32_t party = earl_map_get(&known, hash, group->count);
    if (party == EARL_NONE) EARL_TRY(earl_map_put(&known, hash, group->count, group->party));
    else if (same_locations(peers, group, &peers->groups.at[party])) group->party = party;
    EARL_TRY(earl_pace_spend(b->pace, group->count));
  }
  return NULL;
}

static earl_error *gather(void *context, earl_pace *pace) {
  builder *b = context;
  b->pace = pace;
  const size_t locations = b->sync->result->waits.count,
               count = b->sync->first_number.at[locations];
  EARL_TRY(earl_vec_resize(&b->sync->waited, count + 1));
  EARL_TRY(earl_vec_resize(&b->peers->group_of, count));
  EARL_TRY(earl_vec_fill(&b->peers->first_point, locations + 2, 0));
  EARL_TRY(count_points(b));
  EARL_TRY(make_room(b->peers));
  EARL_TRY(place_points(b));
  return find_parties(b);
}

static uint64_t count_of_points(void *context, size_t location) {
  const earl_peers *peers = context;
  return peers->first_point.at[location + 1] - peers->first_point.at[location];
}

static size_t run_end(const earl_cause_point *points, size_t first, size_t count) {
  size_t end = first + (first < count);
  while (end < count && points[end - 1].event <= points[end].event) end++;
  return end;
}

/* A stable merge of the runs that the points arrive in, which is about one for each peer. */
static earl_error *sort_points(void *context, size_t location, earl_worker *worker) {
  (void)worker;
  const earl_peers *peers = context;
  const size_t count = count_of_points(context, location);
  earl_cause_point *points = count ? peers->points.at + peers->first_point.at[location] : NULL;
  earl_space *space = peers->points.space;
  EARL_AUTOVEC(earl_cause_point) merged = {.space = space};
  while (run_end(points, 0, count) < count) {
    EARL_TRY(earl_vec_resize(&merged, count));
    for (size_t done = 0; done < count;) {
      size_t a = done, middle = run_end(points, a, count), b = middle;
      for (size_t end = run_end(points, b, count); done < end; done++) {
        bool from_a = b == end || (a < middle && points[a].event <= points[b].event);
        merged.at[done] = points[from_a ? a++ : b++];
      }
    }
    memcpy(points, merged.at, count * sizeof *points);
    earl_space_trim(space);
  }
  return NULL;
}

static earl_error *pass_peers(earl_segment *segment, unsigned rank, void *context) {
  const builder *b = context;
  if (rank) return NULL;
  EARL_TRY(earl_segment_pass(segment, &b->sync->waited));
  EARL_TRY(earl_segment_pass(segment, &b->peers->groups));
  EARL_TRY(earl_segment_pass(segment, &b->peers->parts));
  EARL_TRY(earl_segment_pass(segment, &b->peers->group_of));
  EARL_TRY(earl_segment_pass(segment, &b->peers->points));
  return earl_segment_pass(segment, &b->peers->first_point);
}

earl_error *earl_sync_init(earl_sync *sync, earl_peers *peers, const earl_result *result,
                           earl_causes causes) {
  earl_space *space = result->trace->job.space;
  *sync = (earl_sync){result, result->trace, .waited.space = space};
  *peers = (earl_peers){
      .groups.space = space, .parts.space = space, .group_of.space = space, .points.space = space};
  if (causes == EARL_CAUSES_SCALASCA) sync->ignored_flags = EARL_WAIT_INFERRED;
  EARL_EACH (path, sync->trace->callpaths) sync->has_idle_paths |= path->roles.use == EARL_USE_IDLE;
  EARL_TRY(read_rules(sync, causes));
  EARL_TRY(number_waits(sync));
  builder b = {.sync = sync, .peers = peers};
  const earl_job *job = &sync->trace->job;
  if (earl_cluster_rank(result->cluster) == 0) {
    EARL_TRY(earl_run_paced(job, "finding sync points", gather, &b));
    EARL_TRY(earl_parallel_each(job, "finding sync points", result->waits.count, count_of_points,
                                sort_points, peers));
  }
  return earl_cluster_publish(result->cluster, sync->trace, pass_peers, &b);
}

void earl_sync_deinit(earl_sync *sync) {
  EARL_EACH (checkpoints, sync->checkpoints) earl_checkpoints_deinit(checkpoints);
  earl_vec_free(&sync->checkpoints);
  EARL_EACH (rows, sync->rows) {
    earl_vec_free(&rows->sides);
    earl_vec_free(&rows->callpaths);
  }
  earl_vec_free(&sync->rows);
  earl_vec_free(&sync->waited);
  earl_vec_free(&sync->first_number);
  earl_vec_free(&sync->rules);
}

void earl_peers_deinit(earl_peers *peers) {
  earl_vec_free(&peers->groups);
  earl_vec_free(&peers->parts);
  earl_vec_free(&peers->group_of);
  earl_vec_free(&peers->points);
  earl_vec_free(&peers->first_point);
}

static uint32_t call_of(const earl_location *l, uint32_t event) {
  uint32_t enter = earl_enter_of(l, event);
  return enter == EARL_NONE ? event : enter;
}

/* A wait that Scalasca follows fills a call of its own. Any other may begin deep in a long visit,
 * and may be for the end of one, such as a kernel's. */

uint32_t earl_sync_waiter_cut(const earl_sync *sync, const earl_location *l,
                              const earl_wait *wait) {
  uint32_t call = call_of(l, wait->event);
  if (sync->rules.at[wait->pattern].scalasca || wait->from <= earl_ticks(l, call)) return call;
  return (uint32_t)earl_min(wait->event, earl_clock_search(&l->clock, wait->from + 1) - 1);
}

uint32_t earl_sync_waiter_start(const earl_sync *sync, const earl_location *l,
                                const earl_wait *wait) {
  const uint32_t cut = earl_sync_waiter_cut(sync, l, wait);
  if (EARL_LIKELY(!(wait->flags & EARL_WAIT_INFERRED))) return cut;
  const earl_id first =
      earl_related(sync->trace, earl_id_make((uint32_t)(l - sync->trace->locations.at), cut),
                   EARL_LINK_FIRST_POLL);
  return first == EARL_NIL ? cut : earl_id_index(first);
}

uint32_t earl_sync_cause_cut(const earl_sync *sync, const earl_wait *wait) {
  const earl_location *l = earl_location_of(sync->trace, wait->cause);
  uint32_t event = earl_id_index(wait->cause);
  bool awaited = !sync->rules.at[wait->pattern].scalasca && earl_ticks(l, event) <= wait->to;
  return awaited ? event : call_of(l, event);
}
