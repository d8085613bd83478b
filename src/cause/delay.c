/* Delay costs. The waits are taken a round at a time. Finding their delays needs only the trace, so
 * all workers share it, and in a cluster the waits' owners. Propagating their costs needs what
 * later waits have left, so one worker does it in order, while the others are at the next round. */
#include "cause/propagation.h"

enum { TASK_WAITS = 512, ROUND_TASKS = 48, MOST_ROUND_TASKS = 1024, LOOKAHEAD = 4 };

/* The delays of some waits: for each an earl_wait_delays, and then its list. */
typedef earl_bytes bundle;

typedef struct {
  earl_propagation propagation;
  const earl_sync *sync;
  earl_cluster *cluster;
  const earl_ids *order; /* Only the first rank has it. */
  size_t count, round_tasks;
  size_t round;                      /* The one whose delays are being found. */
  earl_ids own;                      /* This rank's waits in that round. */
  EARL_VEC(earl_contrast) contrasts; /* By worker. */
  EARL_VEC(bundle) bundles;          /* By task, for two rounds in turn. */
  earl_mail mail;                    /* Waits go out from the first rank, and bundles come back. */
} search;

static void search_deinit(search *s) {
  earl_propagation_deinit(&s->propagation);
  earl_vec_free(&s->own);
  EARL_EACH (contrast, s->contrasts) earl_contrast_deinit(contrast);
  earl_vec_free(&s->contrasts);
  EARL_EACH (bytes, s->bundles) earl_vec_free(bytes);
  earl_vec_free(&s->bundles);
  earl_mail_deinit(&s->mail);
}

static bundle *bundles_of(const search *s, size_t round) {
  return s->bundles.at + round % 2 * s->round_tasks;
}

/* Where a round starts in the order. */
static size_t start_of(const search *s, size_t round) {
  return (size_t)earl_min((int64_t)(round * s->round_tasks * TASK_WAITS), (int64_t)s->count);
}

static earl_error *add_wait(const search *s, earl_id id, earl_contrast *contrast, bundle *into,
                            earl_pace *pace) {
  const earl_sync *sync = s->sync;
  const earl_wait *wait = earl_wait_at(sync->result, id);
  const earl_interval *interval = &earl_sync_sides(sync, id)->cause;
  const uint32_t cause = earl_id_location(wait->cause);
  earl_wait_delays made = {*earl_sync_callpath(sync, id),
                           cause,
                           wait->pattern,
                           interval->first_row,
                           interval->end_row,
                           .length = wait->to - wait->from,
                           .waited = earl_sync_waited(sync, cause, interval)};
  const size_t place = into->count;
  EARL_TRY(earl_vec_reserve(into, sizeof made));
  into->count += sizeof made;
  if (s->propagation.costs.slots.at[wait->pattern] != EARL_NONE)
    EARL_TRY(earl_contrast_list(contrast, sync, id, pace, into, &made.delays));
  memcpy(into->at + place, &made, sizeof made);
  return NULL;
}

static earl_error *find_delays(search *s, size_t task, earl_worker *worker) {
  earl_contrast *contrast = &s->contrasts.at[worker->index];
  if (!contrast->cause.work.ticks) EARL_TRY(earl_contrast_init(contrast, s->sync->trace));
  earl_contrast own = *contrast; /* Copies, since neighbours in an array share a cache line. */
  bundle filled = bundles_of(s, s->round)[task];
  earl_pace pace = {.worker = worker};
  earl_error *error = NULL;
  const earl_id *ids = s->own.at;
  for (size_t i = task * TASK_WAITS; !error && i < (task + 1) * TASK_WAITS && i < s->own.count;
       i++) {
    if (i + 2 * LOOKAHEAD < s->own.count)
      earl_contrast_prefetch(s->sync, ids[i + LOOKAHEAD], ids[i + 2 * LOOKAHEAD]);
    error = add_wait(s, ids[i], &own, &filled, &pace);
  }
  bundles_of(s, s->round)[task] = filled;
  *contrast = own;
  return error;
}

static earl_error *propagate_round(search *s, size_t round, earl_pace *pace) {
  EARL_AUTOVEC(earl_letter) letters = {0}; /* By rank. */
  EARL_EACH (bytes, s->mail.in) EARL_TRY(earl_vec_push(&letters, earl_letter_of(bytes)));
  const bundle *next_own = bundles_of(s, round);
  for (size_t i = start_of(s, round), end = start_of(s, round + 1); i < end; i++) {
    const earl_id id = s->order->at[i];
    earl_letter *letter = &letters.at[earl_cluster_owner(s->cluster, earl_id_location(id))];
    if (earl_letter_is_read(letter)) *letter = earl_letter_of(next_own++);
    const earl_wait_delays *wait = earl_letter_take(letter, earl_wait_delays, 1);
    EARL_TRY(earl_propagate(&s->propagation, id, wait,
                            earl_letter_take(letter, earl_delay, wait->delays.count)));
    EARL_TRY(earl_pace_spend(pace, 16 + wait->delays.count));
  }
  return NULL;
}

/* Task 0 propagates the round before. */
static earl_error *run_task(void *context, size_t task, earl_worker *worker) {
  search *s = context;
  if (task) return find_delays(s, task - 1, worker);
  if (!s->round || earl_cluster_rank(s->cluster)) return NULL;
  return propagate_round(s, s->round - 1, &(earl_pace){.worker = worker});
}

/* Hands out the waits of this round, and brings in the delays of the round before. */
static earl_error *exchange(search *s) {
  const bool is_first_rank = earl_cluster_rank(s->cluster) == 0;
  s->own.count = 0;
  for (size_t i = start_of(s, s->round), end = start_of(s, s->round + 1); is_first_rank && i < end;
       i++) {
    const unsigned owner = earl_cluster_owner(s->cluster, earl_id_location(s->order->at[i]));
    EARL_TRY(owner ? earl_mail_put(&s->mail, owner, &s->order->at[i], 1)
                   : earl_vec_push(&s->own, s->order->at[i]));
  }
  for (size_t task = 0; task < s->round_tasks; task++) {
    const bundle *before = &bundles_of(s, s->round + 1)[task];
    if (!is_first_rank) EARL_TRY(earl_mail_put(&s->mail, 0, before->at, before->count));
    bundles_of(s, s->round)[task].count = 0;
  }
  EARL_TRY(earl_mail_deliver(&s->mail));
  return earl_vec_append(&s->own, s->mail.in.at[0].at, s->mail.in.at[0].count / sizeof(earl_id));
}

static earl_error *learn_count(search *s) {
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, s->cluster, NULL));
  EARL_TRY(earl_mail_put(&mail, 0, &s->order->count, 1));
  EARL_TRY(earl_mail_broadcast(&mail));
  memcpy(&s->count, mail.in.at[0].at, sizeof s->count);
  return NULL;
}

static earl_error *hold_rounds(void *context, earl_pace *pace) {
  search *s = context;
  const bool is_first_rank = earl_cluster_rank(s->cluster) == 0;
  if (is_first_rank) EARL_TRY(earl_propagation_start(&s->propagation, pace));
  EARL_TRY(learn_count(s));
  earl_job quiet = s->sync->trace->job; /* Progress is that of all rounds together. */
  quiet.progress = NULL;
  for (; start_of(s, s->round ? s->round - 1 : 0) < s->count; s->round++) {
    pace->fraction = (double)start_of(s, s->round) / (double)s->count;
    EARL_TRY(earl_pace_spend(pace, EARL_POLL_STRIDE));
    EARL_TRY(exchange(s));
    EARL_TRY(earl_parallel_for(&quiet, "", 1 + (s->own.count + TASK_WAITS - 1) / TASK_WAITS,
                               run_task, s));
  }
  return is_first_rank ? earl_propagation_finish(&s->propagation, pace) : NULL;
}

earl_error *earl_find_delay_costs(earl_blame *blame, earl_result *result, const earl_ids *order) {
  const earl_job *job = &result->trace->job;
  EARL_CLEANUP(search_deinit)
  search s = {{.sync = &blame->sync}, &blame->sync, result->cluster, .order = order};
  s.round_tasks = earl_min(MOST_ROUND_TASKS, ROUND_TASKS * (earl_cluster_size(s.cluster) + 1L) / 2);
  EARL_TRY(earl_vec_fill(&s.bundles, 2 * s.round_tasks, 0));
  EARL_EACH (bytes, s.bundles) bytes->space = job->space;
  EARL_TRY(earl_vec_fill(&s.contrasts, job->threads, 0));
  EARL_TRY(earl_mail_init(&s.mail, s.cluster, job->space));
  EARL_TRY(earl_costs_init(&s.propagation.costs, s.sync));
  EARL_TRY(earl_run_paced(job, "costing delays", hold_rounds, &s));
  if (earl_cluster_rank(s.cluster)) return NULL;
  EARL_EACH (bytes, s.bundles) earl_vec_free(bytes);
  return earl_costs_post(&s.propagation.costs, blame, result);
}
