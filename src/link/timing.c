/* What the times of matched messages tell: clocks that disagree, and messages that overtake. */
#include "link/steps.h"

enum { BLOCK = 256 };

/* Some receives of one location. Their times are read a step at a time for all, so that the cache
 * misses overlap. */
typedef struct {
  uint32_t first, count;
  int64_t sent[BLOCK]; /* EARL_NIL for a receive without a send. */
} block;

static void time_block(const earl_trace *trace, const earl_location *l, block *b) {
  const earl_id *peers = l->receive_peers.at + b->first;
  const earl_end *receives = l->receives.at + b->first;
  uint32_t sends[BLOCK];
  for (uint32_t i = 0; i < b->count; i++) {
    __builtin_prefetch(&l->clock.low.at[receives[i].event]);
    __builtin_prefetch(&l->link.at[receives[i].event]);
    if (peers[i] == EARL_NIL) continue;
    const earl_location *sender = earl_location_of(trace, peers[i]);
    sends[i] = sender->sends.at[earl_id_index(peers[i])].event;
    __builtin_prefetch(&sender->clock.low.at[sends[i]]);
  }
  for (uint32_t i = 0; i < b->count; i++)
    b->sent[i] =
        peers[i] == EARL_NIL ? EARL_NIL : earl_ticks(earl_location_of(trace, peers[i]), sends[i]);
}

/* Moves to the block before, which is the last at first. */
static bool step_back(const earl_trace *trace, const earl_location *l, block *b) {
  b->count = b->first < BLOCK ? b->first : BLOCK;
  b->first -= b->count;
  if (b->count) time_block(trace, l, b);
  return b->count;
}

static earl_error *check_clocks(earl_location *l, uint32_t location, const block *b) {
  for (uint32_t i = 0; i < b->count; i++) {
    const uint32_t event = l->receives.at[b->first + i].event;
    const int64_t received = earl_ticks(l, event);
    if (b->sent[i] > received)
      EARL_TRY(earl_defects_add(&l->defects,
                                (earl_defect){1, earl_id_make(location, event),
                                              b->sent[i] - received, EARL_DEFECT_CLOCK_VIOLATION}));
  }
  return NULL;
}

static earl_error *poll_block(const earl_location *l, const block *b, earl_worker *worker) {
  if (!b->first || b->first / BLOCK % 4) return NULL;
  return earl_worker_poll(worker, 1 - b->first / (double)l->receives.count);
}

earl_error *earl_check_message_clocks(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  block b;
  for (b.first = (uint32_t)l->receives.count; step_back(trace, l, &b);) {
    EARL_TRY(check_clocks(l, location, &b));
    EARL_TRY(poll_block(l, &b, worker));
  }
  return NULL;
}

typedef struct {
  int64_t sent;
  uint32_t row;
} arrival;

typedef struct {
  /* The receives of later calls that nothing nearer was sent before: the nearest is on top, and the
   * times of sending fall towards the bottom. */
  EARL_VEC(arrival) later;
  EARL_VEC(arrival) same_call;
  uint32_t call;
} sweep;

static void release(sweep *s) {
  earl_vec_free(&s->later);
  earl_vec_free(&s->same_call);
}

static uint32_t nearest_sent_before(const sweep *s, int64_t sent) {
  size_t low = 0, high = s->later.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (s->later.at[middle].sent < sent) low = middle + 1;
    else high = middle;
  }
  return low ? s->later.at[low - 1].row : EARL_NONE;
}

static earl_error *end_call(sweep *s) {
  EARL_EACH (done, s->same_call) {
    while (s->later.count && s->later.at[s->later.count - 1].sent >= done->sent) s->later.count--;
    EARL_TRY(earl_vec_push(&s->later, *done));
  }
  s->same_call.count = 0;
  return NULL;
}

static earl_error *find_overtaken(sweep *s, earl_location *l, const block *b) {
  for (uint32_t i = b->count; i-- > 0;) {
    const arrival now = {b->sent[i], b->first + i};
    const uint32_t call = l->link.at[l->receives.at[now.row].event];
    if (call != s->call || call == EARL_NONE) EARL_TRY(end_call(s));
    s->call = call;
    if (now.sent == EARL_NIL) continue;
    const earl_pair found = {now.row, nearest_sent_before(s, now.sent)};
    if (found.value != EARL_NONE) EARL_TRY(earl_vec_push(&l->overtaken, found));
    EARL_TRY(earl_vec_push(&s->same_call, now));
  }
  return NULL;
}

earl_error *earl_time_messages(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  EARL_CLEANUP(release) sweep s = {.call = EARL_NONE};
  block b;
  for (b.first = (uint32_t)l->receives.count; step_back(trace, l, &b);) {
    EARL_TRY(check_clocks(l, location, &b));
    EARL_TRY(find_overtaken(&s, l, &b));
    EARL_TRY(poll_block(l, &b, worker));
  }
  earl_pair *rows = l->overtaken.at;
  for (size_t low = 0, high = l->overtaken.count; low + 1 < high; low++, high--) {
    earl_pair swapped = rows[low];
    rows[low] = rows[high - 1];
    rows[high - 1] = swapped;
  }
  return NULL;
}
