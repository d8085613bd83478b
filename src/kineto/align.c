#include "kineto/align.h"

#include "base/median.h"

enum {
  DEVICE_SLACK = 50000, /* In nanoseconds, for the ends of kernels and for clocks. */
  HOST_SLACK = 500000,
  SAMPLES = 101,
  NEAR_SHIFTS = 8,
  FEWEST_FOR_OFFSET = 3
};

/* Nobody leaves such an operation before all have come, and kernels end together. */
static bool agree(const earl_operation *a, const earl_operation *b, int64_t offset) {
  const int64_t start = b->start - offset, stop = b->stop - offset;
  const int64_t slack = a->on_device ? DEVICE_SLACK : HOST_SLACK;
  if (earl_max(a->start, start) - slack > earl_min(a->stop, stop)) return false;
  const int64_t transfer = earl_min(a->stop - a->start, stop - start);
  const bool is_uneven = a->collective == EARL_OP_ALLTOALL || a->collective == EARL_OP_ALLTOALLV;
  return !a->on_device || llabs(a->stop - stop) - slack <= (is_uneven ? transfer : transfer / 2);
}

static int64_t distance(const earl_operation *a, const earl_operation *b, int64_t offset) {
  return llabs(b->stop - offset - a->stop);
}

/* Walks along both lists, and passes over what has no partner. Returns the number of pairs. */
static size_t pair_by_ends(const earl_parts *ours, const earl_parts *theirs, int64_t offset,
                           earl_operation **partners) {
  size_t pairs = 0;
  memset(partners, 0, ours->count * sizeof *partners);
  for (size_t i = 0, j = 0; i < ours->count && j < theirs->count;) {
    earl_operation *a = ours->at[i], *b = theirs->at[j];
    const int64_t apart = distance(a, b, offset);
    const bool has_better =
        a->on_device && ((i + 1 < ours->count && distance(ours->at[i + 1], b, offset) < apart) ||
                         (j + 1 < theirs->count && distance(a, theirs->at[j + 1], offset) < apart));
    if (has_better || !agree(a, b, offset)) {
      *(a->stop < b->stop - offset ? &i : &j) += 1;
      continue;
    }
    if (a->on_device) offset += (b->stop - offset - a->stop) / 8; /* Clocks drift. */
    partners[i++] = theirs->at[j++];
    pairs++;
  }
  return pairs;
}

static void pair_by_sequence(const earl_parts *ours, const earl_parts *theirs,
                             earl_operation **partners) {
  memset(partners, 0, ours->count * sizeof *partners);
  for (size_t i = 0, j = 0; i < ours->count && j < theirs->count;) {
    const int order = EARL_ORDER(ours->at[i]->sequence, theirs->at[j]->sequence);
    if (!order) partners[i] = theirs->at[j];
    i += order <= 0;
    j += order >= 0;
  }
}

static bool are_numbered(const earl_parts *parts) {
  for (size_t i = 0; i < parts->count; i++) {
    if (parts->at[i]->sequence < (i ? parts->at[i - 1]->sequence : 0)) return false;
  }
  return parts->at[0]->group != EARL_NONE;
}

/* Whether the n-th parts all agree. The members of a rooted operation need not overlap, so there
 * only their sizes and roots can. */
static bool agree_in_turn(const earl_parts *ours, const earl_parts *theirs, int64_t offset) {
  if (ours->count != theirs->count) return false;
  for (size_t i = 0; i < ours->count; i++) {
    const earl_operation *a = ours->at[i], *b = theirs->at[i];
    const bool is_broadcast = a->collective == EARL_OP_BCAST;
    if (earl_op_synchronises(a->collective)
            ? !agree(a, b, offset)
            : (is_broadcast && a->bytes_sent && b->bytes_sent && a->bytes_sent != b->bytes_sent) ||
                  (a->peer != b->peer && a->peer != EARL_NONE && b->peer != EARL_NONE))
      return false;
  }
  return true;
}

typedef struct {
  int64_t offset, doubt;
} guess;

/* Takes their part i + `shift` for our part i. The right shift has the steadiest distance between
 * the ends. Among equally steady ones, the clocks are taken to be as close as they can. */
static void try_shift(const earl_parts *ours, const earl_parts *theirs, int64_t shift,
                      guess *best) {
  const int64_t first = earl_max(0, -shift),
                count = earl_min((int64_t)ours->count, (int64_t)theirs->count - shift) - first;
  if (count < FEWEST_FOR_OFFSET ||
      2 * count < earl_min((int64_t)ours->count, (int64_t)theirs->count))
    return;
  int64_t apart[SAMPLES], samples = earl_min(count, SAMPLES), spread = 0;
  for (int64_t k = 0; k < samples; k++) {
    const int64_t i = first + k * count / samples;
    apart[k] = theirs->at[i + shift]->stop - ours->at[i]->stop;
  }
  const int64_t offset = earl_median(apart, (size_t)samples, &spread);
  const guess found = {offset, spread + llabs(offset) / 1000};
  if (found.doubt < best->doubt) *best = found;
}

static int64_t guess_offset(const earl_parts *ours, const earl_parts *theirs) {
  const int64_t middle = (int64_t)ours->count / 2, surplus = (int64_t)(theirs->count - ours->count);
  int64_t nearest = 0;
  while (nearest < (int64_t)theirs->count && theirs->at[nearest]->stop < ours->at[middle]->stop)
    nearest++;
  guess best = {EARL_NIL, INT64_MAX};
  for (int64_t shift = -NEAR_SHIFTS; shift <= NEAR_SHIFTS; shift++) {
    try_shift(ours, theirs, shift, &best);
    try_shift(ours, theirs, surplus + shift, &best);
    try_shift(ours, theirs, nearest - middle + shift, &best);
  }
  return best.offset;
}

void earl_align_parts(const earl_parts *ours, const earl_parts *theirs, int64_t *offset,
                      earl_operation **partners) {
  if (are_numbered(ours) && are_numbered(theirs)) return pair_by_sequence(ours, theirs, partners);
  const bool synchronises = earl_op_synchronises(ours->at[0]->collective);
  int64_t assumed = *offset == EARL_NIL ? 0 : *offset;
  if (*offset == EARL_NIL && synchronises && !agree_in_turn(ours, theirs, 0)) {
    const int64_t guessed = guess_offset(ours, theirs);
    const size_t pairs = guessed == EARL_NIL ? 0 : pair_by_ends(ours, theirs, guessed, partners);
    if (pairs >= FEWEST_FOR_OFFSET &&
        4 * pairs >= 3 * (size_t)earl_min((int64_t)ours->count, (int64_t)theirs->count))
      *offset = assumed = guessed;
  }
  if (agree_in_turn(ours, theirs, assumed))
    memcpy(partners, theirs->at, ours->count * sizeof *partners);
  else if (synchronises) pair_by_ends(ours, theirs, assumed, partners);
  else memset(partners, 0, ours->count * sizeof *partners);
}
