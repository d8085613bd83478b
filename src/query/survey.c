#include "query/collective.h"
#include "store/cluster.h"

enum { LARGE = 6, AHEAD = 32 };

/* The members lie far apart, so each step loads for several what the next will read. */
static uint32_t load_members(earl_roll *roll, earl_id parts[AHEAD]) {
  uint32_t count = 0;
  while (count < AHEAD && earl_roll_next(roll)) {
    parts[count++] = roll->part;
    __builtin_prefetch(earl_meeting_at(roll->trace, roll->part));
  }
  for (uint32_t i = 0; i < count; i++) {
    const earl_location *l = earl_location_of(roll->trace, parts[i]);
    const earl_meeting_part *part = earl_meeting_at(roll->trace, parts[i]);
    __builtin_prefetch(&l->clock.low.at[part->begin]);
    __builtin_prefetch(&l->clock.high.at[part->begin / EARL_CLOCK_BLOCK]);
  }
  return count;
}

static earl_survey take_survey(const earl_trace *trace, earl_id leader) {
  earl_survey s = {.row = earl_id_index(leader)};
  int64_t last_arrival = 0;
  earl_roll roll = earl_roll_start(trace, leader);
  earl_id parts[AHEAD];
  for (uint32_t count; (count = load_members(&roll, parts));) {
    for (uint32_t i = 0; i < count; i++, s.present++) {
      const earl_meeting_part *part = earl_meeting_at(trace, parts[i]);
      uint32_t location = earl_id_location(parts[i]);
      earl_moment begin = earl_moment_of(trace, earl_id_make(location, part->begin));
      earl_moment end = earl_moment_of(trace, earl_id_make(location, part->end));
      if (!s.present || begin.ticks < s.from.ticks) s.first = parts[i];
      if (!s.present || begin.ticks > last_arrival) s.last = parts[i], last_arrival = begin.ticks;
      if (!s.present || earl_moment_before(begin, s.from)) s.from = begin;
      if (!s.present || earl_moment_before(s.to, end)) s.to = end;
    }
  }
  return s;
}

static int64_t add_bytes(const earl_trace *trace, earl_id leader) {
  int64_t sum = 0;
  for (earl_roll roll = earl_roll_start(trace, leader); earl_roll_next(&roll);) {
    const int64_t sent = earl_part_read(trace, roll.part, EARL_PART_SENT);
    if (sent != EARL_NIL) sum += sent;
  }
  return sum;
}

typedef struct {
  const earl_trace *trace;
  EARL_VEC(earl_survey) surveys;   /* Those of the large instances, by leader. */
  EARL_VEC(size_t) firsts;         /* By location, and one more. */
  EARL_VEC(_Atomic int64_t) bytes; /* By survey; EARL_NIL until someone asks. */
  earl_ids leaders;                /* By survey, while they are being taken. */
  size_t first_own;
} survey_table;

static void destroy_table(void *data) {
  survey_table *t = data;
  if (!t) return;
  earl_vec_free(&t->surveys);
  earl_vec_free(&t->firsts);
  earl_vec_free(&t->bytes);
  earl_vec_free(&t->leaders);
  free(t);
}

static void destroy_tablep(survey_table **t) { destroy_table(*t); }

/* The number of the leader's survey, or SIZE_MAX. */
static size_t find_survey(const survey_table *t, earl_id leader) {
  const size_t *first = t ? &t->firsts.at[earl_id_location(leader)] : NULL;
  if (!first || first[0] == first[1]) return SIZE_MAX;
  const uint32_t row = earl_row_find_raw(t->surveys.at + first[0], sizeof *t->surveys.at,
                                         (uint32_t)(first[1] - first[0]), earl_id_index(leader),
                                         &(uint32_t){EARL_NONE});
  return row == EARL_NONE ? SIZE_MAX : first[0] + row;
}

earl_survey earl_survey_of(const earl_trace *trace, earl_id leader) {
  const survey_table *t = trace->lazy[EARL_LAZY_SURVEYS].data;
  const size_t number = find_survey(t, leader);
  return number == SIZE_MAX ? take_survey(trace, leader) : t->surveys.at[number];
}

int64_t earl_collective_bytes(const earl_trace *trace, earl_id leader) {
  const survey_table *t = trace->lazy[EARL_LAZY_SURVEYS].data;
  const size_t number = find_survey(t, leader);
  if (number == SIZE_MAX) return add_bytes(trace, leader);
  if (t->bytes.at[number] == EARL_NIL) t->bytes.at[number] = add_bytes(trace, leader);
  return t->bytes.at[number];
}

static earl_error *list_leaders(void *context, size_t task, earl_worker *worker) {
  (void)task;
  survey_table *t = context;
  size_t seen = 0;
  for (uint32_t location = 0; location < t->trace->locations.count; location++) {
    const earl_location *l = &t->trace->locations.at[location];
    EARL_TRY(earl_vec_push(&t->firsts, t->leaders.count));
    for (uint32_t row = 0; row < l->meeting_firsts.count; row++) {
      if (++seen % EARL_POLL_STRIDE == 0) EARL_TRY(earl_worker_poll(worker, 0));
      const earl_id part = earl_id_make(location, row);
      if (l->meeting_firsts.at[row] == EARL_NONE || earl_meeting_size(t->trace, part) < LARGE)
        continue;
      EARL_TRY(earl_vec_push(&t->leaders, part));
      EARL_TRY(earl_vec_push(&t->bytes, EARL_NIL));
    }
  }
  return earl_vec_push(&t->firsts, t->leaders.count);
}

static uint64_t weigh_survey(void *context, size_t item) {
  const survey_table *t = context;
  return 4 * (uint64_t)earl_meeting_size(t->trace, t->leaders.at[t->first_own + item]);
}

static earl_error *fill_survey(void *context, size_t item, earl_worker *worker) {
  (void)worker;
  const survey_table *t = context;
  t->surveys.at[item] = take_survey(t->trace, t->leaders.at[t->first_own + item]);
  return NULL;
}

/* Each rank takes a run of the surveys. */
static earl_error *fill_table(survey_table *t, earl_cluster *cluster) {
  const earl_job *job = &t->trace->job;
  EARL_TRY(earl_parallel_for(job, "indexing", 1, list_leaders, t));
  const size_t rank = earl_cluster_rank(cluster), size = earl_cluster_size(cluster);
  t->first_own = t->leaders.count * rank / size;
  EARL_TRY(earl_vec_resize(&t->surveys, t->leaders.count * (rank + 1) / size - t->first_own));
  EARL_TRY(earl_parallel_each(job, "indexing", t->surveys.count, weigh_survey, fill_survey, t));
  earl_vec_free(&t->leaders);
  return earl_cluster_join(cluster, &t->surveys);
}

static earl_error *create_table(const earl_trace *trace, earl_cluster *cluster, void **ret) {
  EARL_CLEANUP(destroy_tablep) survey_table *t = malloc(sizeof *t);
  if (!t) return &earl_error_nomem;
  earl_space *space = trace->job.space;
  *t = (survey_table){trace, .surveys.space = space, .bytes.space = space, .leaders.space = space};
  EARL_TRY(fill_table(t, cluster));
  *ret = EARL_TAKE(t);
  return NULL;
}

static earl_error *build_alone(const earl_trace *trace, void **ret) {
  return create_table(trace, NULL, ret);
}

static earl_error *build_together(const earl_trace *trace, void **ret) {
  return create_table(trace, trace->cluster, ret);
}

earl_error *earl_surveys_prepare(earl_scope scope) {
  if (scope.trace->locations.count < LARGE) return NULL;
  return earl_trace_build(scope.trace, EARL_LAZY_SURVEYS, build_alone, destroy_table);
}

earl_error *earl_surveys_share(const earl_trace *trace) {
  return earl_trace_build(trace, EARL_LAZY_SURVEYS, build_together, destroy_table);
}
