/* Finds, for both sides of each wait, where they last met. One sweep along a location serves its
 * own waits and those that it causes. */
#include "base/map.h"
#include "cause/contrast.h"

enum { LOOKAHEAD = 8 }; /* How far ahead the waits of other locations are loaded. */
enum { MEMBERS_PER_MISS = 4 };

/* A sync point that intervals may start at. */
typedef struct {
  uint32_t event, cut;
  uint32_t next_row; /* The location's first wait after the event. */
  uint32_t party, family;
  int64_t resume;
} meeting;

/* The latest sync point with one peer, in a family or in any. */
typedef struct {
  meeting met;
  uint32_t peer, family;
  uint32_t next; /* The peer's entry for another family, or EARL_NONE. */
} pair_entry;

/* The latest sync point of a party and family. The entries form a list, the newest first. */
typedef struct {
  meeting met;
  uint32_t newer, older; /* Or EARL_NONE. */
  uint32_t misses;       /* The searches that have passed it since. */
  bool is_listed;
} party_entry;

/* The cause's interval of another rank's wait. */
typedef struct {
  earl_id wait;
  earl_interval cause;
} crossing;

/* What a worker keeps from one location to the next. */
typedef struct {
  EARL_VEC(uint32_t) first_pair; /* By peer. It is stale unless that entry is the peer's. */
  EARL_VEC(pair_entry) pairs;
  EARL_VEC(party_entry) parties;
  earl_times times;
  earl_pace pace;
  EARL_VEC(crossing) crossings;
  char padding[64]; /* Neighbours share no cache line. */
} scratch;

typedef struct {
  earl_sync *sync;
  const earl_peers *peers;
  bool any_family;             /* Whether some wait may start at a sync point of any family. */
  EARL_VEC(scratch) scratches; /* By worker. */
} job;

static void job_deinit(job *j) {
  EARL_EACH (own, j->scratches) {
    earl_vec_free(&own->first_pair);
    earl_vec_free(&own->pairs);
    earl_vec_free(&own->parties);
    earl_times_deinit(&own->times);
    earl_vec_free(&own->crossings);
  }
  earl_vec_free(&j->scratches);
}

typedef struct {
  const job *job;
  earl_pace *pace;
  uint32_t location;
  const earl_location *l;
  scratch *own;
  earl_map party_index; /* From a party and a family to their entry. */
  uint32_t newest;      /* Of the parties' entries, or EARL_NONE. */
  uint64_t covered;     /* The events of all intervals together. */
} sweep;

static void sweep_deinit(sweep *s) { earl_map_free(&s->party_index); }

static bool party_has(const earl_peers *peers, uint32_t party, uint32_t location) {
  const earl_id *parts = peers->parts.at + peers->groups.at[party].first;
  uint32_t low = 0, high = peers->groups.at[party].count;
  if (location < high && earl_id_location(parts[location]) == location) return true;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2, found = earl_id_location(parts[middle]);
    if (found == location) return true;
    if (found < location) low = middle + 1;
    else high = middle;
  }
  return false;
}

static uint32_t first_pair(const scratch *own, uint32_t peer) {
  const uint32_t index = own->first_pair.at[peer];
  return index < own->pairs.count && own->pairs.at[index].peer == peer ? index : EARL_NONE;
}

static meeting *find_pair(const scratch *own, uint32_t peer, uint32_t family) {
  for (uint32_t i = first_pair(own, peer); i != EARL_NONE; i = own->pairs.at[i].next) {
    if (own->pairs.at[i].family == family) return &own->pairs.at[i].met;
  }
  return NULL;
}

static earl_error *note_pair_as(scratch *own, uint32_t peer, uint32_t family, const meeting *met) {
  meeting *known = find_pair(own, peer, family);
  if (known && known->event <= met->event) *known = *met;
  if (known) return NULL;
  EARL_TRY(earl_vec_push(&own->pairs, ((pair_entry){*met, peer, family, first_pair(own, peer)})));
  own->first_pair.at[peer] = (uint32_t)own->pairs.count - 1;
  return NULL;
}

static earl_error *note_pair(sweep *s, uint32_t peer, const meeting *met) {
  if (met->family) EARL_TRY(note_pair_as(s->own, peer, met->family, met));
  return s->job->any_family ? note_pair_as(s->own, peer, 0, met) : NULL;
}

static void unlist(sweep *s, party_entry *entry) {
  party_entry *all = s->own->parties.at;
  *(entry->newer == EARL_NONE ? &s->newest : &all[entry->newer].older) = entry->older;
  if (entry->older != EARL_NONE) all[entry->older].newer = entry->newer;
  entry->is_listed = false;
}

static earl_error *note_party(sweep *s, const meeting *met) {
  scratch *own = s->own;
  uint32_t index = s->newest;
  if (index == EARL_NONE || own->parties.at[index].met.party != met->party ||
      own->parties.at[index].met.family != met->family)
    index = earl_map_get(&s->party_index, met->party, met->family);
  if (index == EARL_NONE) {
    index = (uint32_t)own->parties.count;
    EARL_TRY(earl_map_put(&s->party_index, met->party, met->family, index));
    EARL_TRY(earl_vec_push(&own->parties, (party_entry){0}));
  }
  if (own->parties.at[index].is_listed) unlist(s, &own->parties.at[index]);
  own->parties.at[index] = (party_entry){*met, EARL_NONE, s->newest, 0, true};
  if (s->newest != EARL_NONE) own->parties.at[s->newest].newer = index;
  s->newest = index;
  return NULL;
}

/* Once passing a party has cost as much as noting each of its members would, it is dissolved into
 * pairs. So neither many communicators nor large ones make the search slow. */
static earl_error *pass_party(sweep *s, party_entry *entry) {
  const earl_peers *peers = s->job->peers;
  const earl_group *group = &peers->groups.at[entry->met.party];
  if (++entry->misses * MEMBERS_PER_MISS < group->count) return NULL;
  unlist(s, entry);
  for (uint32_t i = 0; i < group->count; i++)
    EARL_TRY(note_pair(s, earl_id_location(peers->parts.at[group->first + i]), &entry->met));
  return NULL;
}

static earl_error *find_interval(sweep *s, uint32_t peer, const earl_wait *wait, uint32_t until,
                                 uint32_t end_row, earl_interval *ret) {
  const uint32_t family = s->job->sync->rules.at[wait->pattern].family;
  const meeting *pair = find_pair(s->own, peer, family);
  meeting met = pair ? *pair : (meeting){.resume = EARL_NIL};
  for (uint32_t i = s->newest; i != EARL_NONE; i = s->own->parties.at[i].older) {
    party_entry *entry = &s->own->parties.at[i];
    if (met.event > entry->met.event) break;
    if ((!family || entry->met.family == family) &&
        party_has(s->job->peers, entry->met.party, peer)) {
      met = entry->met;
      break;
    }
    EARL_TRY(pass_party(s, entry));
  }
  *ret = (earl_interval){met.cut, until, met.next_row, end_row, met.resume};
  s->covered += met.cut < until ? until - met.cut : 0;
  return NULL;
}

static earl_error *close_own(sweep *s, earl_id id, uint32_t end_row) {
  earl_sync *sync = s->job->sync;
  const earl_wait *wait = earl_wait_at(sync->result, id);
  if (!earl_sync_length(sync, wait)) return NULL;
  *earl_sync_callpath(sync, id) = earl_wait_callpath(s->l, wait);
  return find_interval(s, earl_id_location(wait->cause), wait,
                       earl_sync_waiter_start(sync, s->l, wait), end_row,
                       &earl_sync_sides(sync, id)->waiter);
}

EARL_INLINE void prefetch_caused(const earl_sync *sync, earl_id wait) {
  __builtin_prefetch(earl_wait_at(sync->result, wait));
  __builtin_prefetch(&earl_wait_at(sync->result, wait)->cause_resume);
  if (earl_cluster_owns(sync->result->cluster, earl_id_location(wait)))
    __builtin_prefetch(&earl_sync_sides(sync, wait)->cause, 1);
}

static earl_error *close_caused(sweep *s, const earl_cause_point *point, uint32_t end_row) {
  earl_sync *sync = s->job->sync;
  uint32_t count;
  const earl_id *ids = earl_peers_waits(s->job->peers, point, &(earl_id){0}, &count);
  for (uint32_t i = 0; i < count; i++) {
    if (i + LOOKAHEAD < count) prefetch_caused(sync, ids[i + LOOKAHEAD]);
    const earl_wait *wait = earl_wait_at(sync->result, ids[i]);
    if (!earl_sync_length(sync, wait)) continue;
    crossing found = {.wait = ids[i]};
    EARL_TRY(find_interval(s, earl_id_location(ids[i]), wait, earl_sync_cause_cut(sync, wait),
                           end_row, &found.cause));
    if (earl_cluster_owns(sync->result->cluster, earl_id_location(ids[i])))
      earl_sync_sides(sync, ids[i])->cause = found.cause;
    else EARL_TRY(earl_vec_push(&s->own->crossings, found));
    EARL_TRY(earl_pace_spend(s->pace, EARL_PACE_JUMP / 4));
  }
  return NULL;
}

static earl_error *note_own(sweep *s, earl_id id, uint32_t next_row) {
  const earl_sync *sync = s->job->sync;
  const earl_peers *peers = s->job->peers;
  const earl_wait *wait = earl_wait_at(sync->result, id);
  if (!earl_sync_follows(sync, wait)) return NULL;
  meeting met = {wait->event, earl_sync_waiter_cut(sync, s->l, wait), next_row,
                 .family = sync->rules.at[wait->pattern].family, .resume = wait->resume};
  if (!(wait->flags & EARL_WAIT_GROUP)) return note_pair(s, earl_id_location(wait->cause), &met);
  met.party = peers->groups.at[peers->group_of.at[earl_sync_number(sync, id)]].party;
  return note_party(s, &met);
}

static earl_error *note_caused(sweep *s, const earl_cause_point *point, uint32_t next_row) {
  if (point->location == EARL_NONE) return NULL; /* A group's cause has a part of its own. */
  const earl_sync *sync = s->job->sync;
  const earl_wait *wait = earl_wait_at(sync->result, earl_id_make(point->location, point->row));
  meeting met = {point->event, earl_sync_cause_cut(sync, wait), next_row,
                 .family = sync->rules.at[wait->pattern].family, .resume = wait->cause_resume};
  return note_pair(s, point->location, &met);
}

EARL_INLINE void prefetch_point(const sweep *s, const earl_cause_point *point) {
  earl_prefetch_event(s->l, point->event);
  if (point->location != EARL_NONE)
    prefetch_caused(s->job->sync, earl_id_make(point->location, point->row));
}

/* All that happens at one event is one sync point: its intervals end before it starts any. */
static earl_error *sweep_points(sweep *s, const earl_cause_point *points, size_t count) {
  const earl_waits *waits = &s->job->sync->result->waits.at[s->location];
  uint32_t end_row = 0;
  for (size_t end = 0; end_row < waits->count || end < count;) {
    uint32_t row = end_row, event = row < waits->count ? waits->at[row].event : EARL_NONE;
    size_t first = end;
    if (first + LOOKAHEAD < count) prefetch_point(s, &points[first + LOOKAHEAD]);
    if (row + LOOKAHEAD < waits->count) earl_prefetch_event(s->l, waits->at[row + LOOKAHEAD].event);
    if (first < count && points[first].event < event) event = points[first].event;
    for (; end_row < waits->count && waits->at[end_row].event == event; end_row++)
      EARL_TRY(close_own(s, earl_id_make(s->location, end_row), row));
    for (; end < count && points[end].event == event; end++)
      EARL_TRY(close_caused(s, &points[end], row));
    for (size_t i = first; i < end; i++) EARL_TRY(note_caused(s, &points[i], end_row));
    for (; row < end_row; row++) EARL_TRY(note_own(s, earl_id_make(s->location, row), end_row));
    EARL_TRY(earl_pace_spend(s->pace, 16));
  }
  return NULL;
}

static earl_error *sweep_location(void *context, size_t task, earl_worker *worker) {
  const job *j = context;
  const uint32_t location = (uint32_t)task;
  const earl_trace *trace = j->sync->trace;
  scratch *own = &j->scratches.at[worker->index];
  earl_pace *pace = &own->pace;
  pace->worker = worker;
  if (!own->first_pair.at) EARL_TRY(earl_vec_fill(&own->first_pair, trace->locations.count, 0));
  own->pairs.count = own->parties.count = 0;
  EARL_CLEANUP(sweep_deinit)
  sweep s = {j, pace, location, &trace->locations.at[location], own, .newest = EARL_NONE};
  const size_t *first = &j->peers->first_point.at[location], count = first[1] - first[0];
  EARL_TRY(sweep_points(&s, count ? j->peers->points.at + *first : NULL, count));
  const uint64_t walks_worth_checkpoints = 12;
  if (s.covered <= walks_worth_checkpoints * earl_event_count(s.l)) return NULL;
  if (!own->times.ticks) EARL_TRY(earl_times_init(&own->times, trace));
  return earl_checkpoints_fill(j->sync, location, &own->times, pace);
}

static earl_error *make_own_rows(earl_sync *sync) {
  EARL_TRY(earl_vec_fill(&sync->rows, sync->trace->locations.count, 0));
  for (uint32_t i = 0; i < sync->rows.count; i++) {
    earl_sync_rows *rows = &sync->rows.at[i];
    if (!earl_cluster_owns(sync->result->cluster, i)) continue;
    rows->sides.space = rows->callpaths.space = sync->trace->job.space;
    EARL_TRY(earl_vec_resize(&rows->sides, sync->result->waits.at[i].count));
    EARL_TRY(earl_vec_resize(&rows->callpaths, rows->sides.count));
  }
  return NULL;
}

static earl_error *deliver_crossings(void *context, earl_pace *pace) {
  const job *j = context;
  earl_cluster *cluster = j->sync->result->cluster;
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, cluster, j->sync->trace->job.space));
  EARL_EACH (own, j->scratches) {
    EARL_EACH (one, own->crossings) {
      EARL_TRY(
          earl_mail_put(&mail, earl_cluster_owner(cluster, earl_id_location(one->wait)), one, 1));
      EARL_TRY(earl_pace_spend(pace, 1));
    }
    earl_vec_free(&own->crossings);
  }
  EARL_TRY(earl_mail_deliver(&mail));
  EARL_EACH (bytes, mail.in) {
    EARL_EACH_IN (crossing, one, bytes) {
      earl_sync_sides(j->sync, one->wait)->cause = one->cause;
      EARL_TRY(earl_pace_spend(pace, 8));
    }
  }
  return NULL;
}

static earl_error *pass_share(earl_segment *segment, unsigned rank, void *context) {
  earl_sync *sync = context;
  const earl_cluster *cluster = sync->result->cluster;
  const uint32_t end = earl_cluster_first(cluster, sync->trace, rank + 1);
  for (uint32_t i = earl_cluster_first(cluster, sync->trace, rank); i < end; i++) {
    EARL_TRY(earl_segment_pass(segment, &sync->rows.at[i].sides));
    EARL_TRY(earl_segment_pass(segment, &sync->rows.at[i].callpaths));
    EARL_TRY(earl_checkpoints_pass(segment, &sync->checkpoints.at[i]));
  }
  return NULL;
}

earl_error *earl_sync_find_intervals(earl_sync *sync, const earl_peers *peers) {
  const earl_trace *trace = sync->trace;
  EARL_CLEANUP(job_deinit) job j = {.sync = sync, .peers = peers};
  for (size_t i = 0; i < sync->rules.count; i++) {
    const earl_rule *rule = &sync->rules.at[i];
    j.any_family |= rule->followed && !rule->family && sync->result->patterns.at[i]->has_waits;
  }
  EARL_TRY(make_own_rows(sync));
  EARL_TRY(earl_vec_fill(&sync->checkpoints, trace->locations.count, 0));
  EARL_TRY(earl_vec_fill(&j.scratches, trace->job.threads, 0));
  EARL_EACH (own, j.scratches) own->crossings.space = trace->job.space;
  earl_cluster *cluster = sync->result->cluster;
  EARL_TRY(earl_cluster_each(cluster, trace, "finding intervals", sweep_location, &j));
  if (!cluster) return NULL;
  EARL_TRY(earl_run_paced(&trace->job, "finding intervals", deliver_crossings, &j));
  return earl_cluster_publish(cluster, trace, pass_share, sync);
}
