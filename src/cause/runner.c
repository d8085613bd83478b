/* Works out when an event is ready. */
#include "cause/runner.h"

#include "link/groups.h"
#include "store/columns.h"

enum { RECENT_MARKS = 16, LOCATIONS_AHEAD = 10 };

static const earl_moment never = {INT64_MIN, INT64_MIN};

static inline void postpone(earl_moment *moment, earl_moment other) {
  moment->recorded = earl_max(moment->recorded, other.recorded);
  moment->replayed = earl_max(moment->replayed, other.replayed);
}

/* The row of the first mark at or after an event. It is mostly among the latest. */
static inline uint32_t find_mark(const earl_runner *runner, uint32_t event) {
  const earl_mark *marks = runner->marks.at;
  uint32_t row = (uint32_t)runner->marks.count - 1;
  if (row >= RECENT_MARKS && marks[row - RECENT_MARKS].event >= event)
    return earl_rows_before(&runner->marks, event);
  while (row && marks[row - 1].event >= event) row--;
  return row;
}

/* Gets the times of an event that was recorded at `ticks`; `never` for one that is not replayed, or
 * would close a circle. False if its location must run first. */
EARL_INLINE bool look_up(earl_race *race, earl_id event, int64_t ticks, earl_moment *ret) {
  const earl_runner *other = &race->runners.at[earl_id_location(event)];
  const uint32_t index = earl_id_index(event), count = (uint32_t)other->marks.count;
  *ret = never;
  if (index < other->first || index >= other->end) return true;
  if (count && other->marks.at[count - 1].event >= index) {
    const earl_mark *mark = &other->marks.at[find_mark(other, index)];
    if (mark->event == index) *ret = (earl_moment){ticks, mark->ticks};
    return true;
  }
  bool is_circle = other->goal != EARL_NONE && race->running->next <= race->running->goal;
  if (index < other->next || is_circle) return true;
  race->awaited = event;
  return false;
}

/* The key is a leader, and 0 for the whole meeting or a number of its first members. */
static earl_error *find_gathering(earl_race *race, earl_id leader, uint64_t key,
                                  earl_gathering **ret) {
  uint32_t index = earl_map_get(&race->gathering_index, (uint64_t)leader, key);
  if (index == EARL_NONE) {
    if (race->free_gathering == EARL_NONE) {
      race->free_gathering = (uint32_t)race->gatherings.count;
      EARL_TRY(earl_vec_push(&race->gatherings, ((earl_gathering){.users = EARL_NONE})));
    }
    index = race->free_gathering;
    race->free_gathering = race->gatherings.at[index].users;
    race->gatherings.at[index] = (earl_gathering){never, 0, 0};
    EARL_TRY(earl_map_put(&race->gathering_index, (uint64_t)leader, key, index));
  }
  *ret = &race->gatherings.at[index];
  return NULL;
}

static earl_moment drop_gathering(earl_race *race, earl_id leader, uint64_t key) {
  uint32_t index = earl_map_take(&race->gathering_index, (uint64_t)leader, key);
  if (index == EARL_NONE) return never;
  race->gatherings.at[index].users = race->free_gathering;
  race->free_gathering = index;
  return race->gatherings.at[index].latest;
}

/* A thread that runs tasks in a barrier has arrived only when the last of them is done. */
static earl_id arrival_of(const earl_replay *replay, earl_id member) {
  const earl_meeting_part *part = earl_meeting_at(replay->trace, member);
  const earl_location *l = earl_location_of(replay->trace, member);
  uint32_t event =
      part->family == EARL_MEETING_BARRIER && !replay->repairs ? part->end : part->begin;
  while (event > part->begin && (event == part->end || l->kind.at[event] != EARL_KIND_LEAVE))
    event--;
  return earl_id_make(earl_id_location(member), event);
}

/* Takes in the begins of the members before `end`, until one sets `race->awaited`. The members
 * share this pass, which keeps a large meeting linear. For a scan it notes each member's share on
 * the way.
 */
static earl_error *gather(earl_race *race, const earl_need *need, earl_id leader, uint32_t end,
                          earl_gathering *all) {
  const earl_trace *trace = race->replay->trace;
  for (; all->position < end; all->position++) {
    earl_id member = earl_meeting_member(trace, leader, all->position);
    if (member == EARL_NIL) continue;
    earl_moment begun;
    const earl_id arrival = arrival_of(race->replay, member);
    if (!look_up(race, arrival, earl_ticks_of(trace, arrival), &begun)) break;
    earl_location_prefetch(trace, earl_id_location(member) + LOCATIONS_AHEAD);
    postpone(&all->latest, begun);
    all->users++;
    if (need->form != EARL_NEED_LOWER) continue;
    earl_gathering *lower;
    EARL_TRY(find_gathering(race, leader, all->position + 1, &lower));
    lower->latest = all->latest;
  }
  return NULL;
}

static earl_error *look_up_group(earl_race *race, const earl_need *need, earl_moment *ret) {
  const earl_trace *trace = race->replay->trace;
  const earl_id leader = earl_meeting_leader(trace, need->source);
  const uint32_t size = earl_meeting_size(trace, need->source);
  const uint32_t end =
      need->form == EARL_NEED_ALL ? size : earl_meeting_position(trace, need->source) + 1;
  earl_gathering *kept;
  EARL_TRY(find_gathering(race, leader, 0, &kept));
  const ptrdiff_t index = kept - race->gatherings.at;
  earl_gathering all = *kept; /* Others may be added meanwhile, which moves it. */
  EARL_TRY(gather(race, need, leader, end, &all));
  all.users -= race->awaited == EARL_NIL;
  race->gatherings.at[index] = all;
  if (race->awaited != EARL_NIL) return NULL;
  *ret = need->form == EARL_NEED_ALL ? all.latest : drop_gathering(race, leader, end);
  if (!all.users && all.position == size) drop_gathering(race, leader, 0);
  return NULL;
}

/* Meets one need of an event that was recorded at `ticks`, unless it sets `race->awaited`. */
EARL_INLINE earl_error *meet(earl_race *race, earl_runner *runner, const earl_need *need,
                             int64_t ticks) {
  const earl_replay *replay = race->replay;
  bool is_likely = need->strength == EARL_NEED_LIKELY;
  if (!need->strength || (is_likely && replay->repairs)) return NULL;
  earl_moment source = never;
  if (need->form != EARL_NEED_EVENT) EARL_TRY(look_up_group(race, need, &source));
  else if (!is_likely || need->ticks <= ticks) look_up(race, need->source, need->ticks, &source);
  if (race->awaited != EARL_NIL || source.recorded == never.recorded) return NULL;
  if (is_likely && source.recorded > ticks) return NULL;
  /* Where the recording has the event before its source, it may stay as far ahead. */
  bool overrules = replay->repairs && need->strength == EARL_NEED_STRICT;
  int64_t transit = overrules ? 0 : earl_min(need->transit, ticks - source.recorded);
  postpone(&runner->ready, (earl_moment){source.recorded + transit, source.replayed + transit});
  return NULL;
}

/* Whether a need of a later record of the same call is one that `ticks` had waited for too. */
static inline bool was_awaited(const earl_need *need, int64_t ticks) {
  return need->form == EARL_NEED_EVENT && (!need->strength || need->ticks <= ticks);
}

static earl_error *meet_blocker(earl_race *race, earl_runner *runner, int64_t ticks) {
  for (bool more = true; more; runner->blocker_need++) {
    earl_need need;
    more = earl_need_after(&runner->finder, runner->blocker, runner->blocker_need, &need);
    EARL_TRY(meet(race, runner, &need, ticks));
    if (race->awaited != EARL_NIL) return NULL;
  }
  runner->blocker = EARL_NONE;
  runner->blocker_need = 0;
  return NULL;
}

earl_error *earl_runner_meet_needs(earl_race *race, earl_runner *runner) {
  const uint8_t *kinds = runner->finder.l->kind.at;
  const uint32_t next = runner->next;
  const int64_t ticks = earl_ticks(runner->finder.l, next);
  if (runner->blocker != EARL_NONE) EARL_TRY(meet_blocker(race, runner, ticks));
  if (race->awaited != EARL_NIL) return NULL;
  const bool looks_ahead = !race->replay->repairs && earl_kind_completes(kinds[next]);
  if (runner->looked < next) runner->looked = next;
  while (runner->looked < runner->end) {
    const bool is_ahead = runner->looked > next;
    if (is_ahead && !(looks_ahead && earl_kind_completes(kinds[runner->looked]))) break;
    earl_need need;
    const bool more = earl_need_at(&runner->finder, runner->looked, runner->need, &need);
    if (is_ahead && !was_awaited(&need, ticks)) break;
    EARL_TRY(meet(race, runner, &need, ticks));
    if (race->awaited != EARL_NIL) break;
    runner->need = more ? runner->need + 1 : 0;
    runner->looked += !more;
  }
  return NULL;
}
