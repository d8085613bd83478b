/* A thread is seen running between two events that follow each other too closely for a context
 * switch. Threads with a core each are seen together at least as often as chance would have it,
 * and more often if they keep in step. So far fewer such moments show that they take turns. */
#include "report/crowding.h"

#include "report/names.h"
#include "result/account.h"

#include <math.h>

enum { MOST_NODES = 4, SLICES = 16, SLICE_EVENTS = 2048, LEAST_SIGHTINGS = 2000 };
static const double LONGEST_SIGHTING = 5e-6; /* Seconds. */

typedef struct {
  const earl_trace *trace;
  EARL_VEC(uint32_t) threads;
  EARL_VEC(int64_t) edges; /* Twice the ticks since the slice began, and 1 more for a start. */
  EARL_VEC(double) ticks;  /* By the number of threads that are seen running. */
  double sampled;
  size_t sightings;
} survey;

static void survey_deinit(survey *s) {
  earl_vec_free(&s->threads);
  earl_vec_free(&s->edges);
  earl_vec_free(&s->ticks);
}

static size_t count_events(const survey *s, int64_t from, int64_t to) {
  size_t count = 0;
  EARL_EACH (thread, s->threads) {
    const earl_clock *clock = &s->trace->locations.at[*thread].clock;
    count += earl_clock_search(clock, to) - earl_clock_search(clock, from);
  }
  return count;
}

static int by_value(const void *a, const void *b) {
  return EARL_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static earl_error *survey_slice(survey *s, int64_t from, int64_t to) {
  const int64_t longest = (int64_t)(LONGEST_SIGHTING * (double)s->trace->facts.resolution);
  while (to > from && count_events(s, from, to) > SLICE_EVENTS + 8 * s->threads.count)
    to = from + (to - from) / 2;
  s->edges.count = 0;
  EARL_EACH (thread, s->threads) {
    const earl_location *l = &s->trace->locations.at[*thread];
    const uint32_t end = earl_clock_search(&l->clock, to);
    for (uint32_t event = earl_clock_search(&l->clock, from); event + 1 < end; event++) {
      const int64_t start = earl_ticks(l, event) - from, stop = earl_ticks(l, event + 1) - from;
      if (start == stop || stop - start > longest) continue;
      EARL_TRY(earl_vec_push(&s->edges, 2 * start + 1));
      EARL_TRY(earl_vec_push(&s->edges, 2 * stop));
    }
  }
  earl_vec_sort(&s->edges, by_value);
  for (size_t i = 0, running = 0; i + 1 < s->edges.count; i++) {
    running += s->edges.at[i] % 2 ? 1 : -1;
    s->ticks.at[running] += (double)((s->edges.at[i + 1] >> 1) - (s->edges.at[i] >> 1));
  }
  s->sightings += s->edges.count / 2;
  s->sampled += (double)(to - from);
  return NULL;
}

/* The number of threads beyond which hardly any are seen, though chance would show them; or 0. */
static uint32_t find_ceiling(const survey *s) {
  const uint32_t count = (uint32_t)s->threads.count;
  double seen = 0, beyond = 0;
  for (uint32_t running = 1; running <= count; running++) {
    seen += running * s->ticks.at[running] / s->sampled;
    beyond += s->ticks.at[running] / s->sampled;
  }
  const double each = seen / count, visible = beyond;
  double exactly = pow(1 - each, count), expected = 1 - exactly; // The binomial distribution.
  for (uint32_t running = 1; running < count && each < 1; running++) {
    exactly *= (count - running + 1.0) / running * each / (1 - each);
    expected -= exactly;
    beyond -= s->ticks.at[running] / s->sampled;
    if (expected >= 0.02 && beyond < expected / 4 && beyond < 0.03 * visible) return running;
  }
  return 0;
}

/* Chance goes by threads that are alike, so it says nothing if a few make all the events. */
static bool is_shared_out(const survey *s, const earl_account *account, uint32_t running) {
  const size_t all = count_events(s, account->from, account->to);
  size_t active = 0;
  EARL_EACH (thread, s->threads) {
    const earl_clock *clock = &s->trace->locations.at[*thread].clock;
    const size_t own =
        earl_clock_search(clock, account->to) - earl_clock_search(clock, account->from);
    active += 4 * own * s->threads.count >= all;
  }
  return active > running && 4 * active >= 3 * s->threads.count;
}

static uint32_t node_of(const earl_trace *trace, const earl_account_row *row) {
  return earl_process_node(trace, earl_process_of(trace, row->location));
}

static earl_error *survey_node(const earl_account *account, uint32_t node, earl_crowding *ret) {
  EARL_CLEANUP(survey_deinit) survey s = {.trace = account->trace};
  const int64_t length = account->to - account->from;
  double runnable = 0;
  EARL_EACH (row, account->sides[EARL_SIDE_HOST]) {
    if (node_of(s.trace, row) != node) continue;
    EARL_TRY(earl_vec_push(&s.threads, row->location));
    runnable += (double)(row->lines[EARL_LINE_USEFUL] + row->lines[EARL_LINE_COMMUNICATION] +
                         row->lines[EARL_LINE_RUNTIME]) /
                (double)length;
  }
  if (runnable < 1.5 || s.threads.count > SLICE_EVENTS) return NULL;
  EARL_TRY(earl_vec_fill(&s.ticks, s.threads.count + 1, 0));
  for (int64_t slice = 0; slice < SLICES; slice++) {
    const int64_t from = account->from + length / SLICES * slice;
    EARL_TRY(survey_slice(&s, from, from + length / SLICES));
  }
  const uint32_t running = s.sightings >= LEAST_SIGHTINGS ? find_ceiling(&s) : 0;
  if (running && runnable >= running + 0.5 && is_shared_out(&s, account, running))
    *ret = (earl_crowding){node, (uint32_t)s.threads.count, running, runnable};
  return NULL;
}

earl_error *earl_find_crowding(const earl_result *result, earl_crowding *ret) {
  const earl_account *account = result->account;
  uint32_t nodes[MOST_NODES];
  size_t count = 0;
  *ret = (earl_crowding){.node = EARL_NONE};
  if (!account->knows_waits || account->to - account->from < SLICES) return NULL;
  EARL_EACH (row, account->sides[EARL_SIDE_HOST]) {
    size_t at = 0;
    nodes[count] = node_of(result->trace, row);
    while (nodes[at] != nodes[count]) at++;
    if (at < count) continue;
    EARL_TRY(survey_node(account, nodes[count], ret));
    if (ret->threads || ++count == MOST_NODES) break;
  }
  return NULL;
}
