/* Several processes, the ranks, that work on one trace. Each owns some of the traced processes, and
 * does the work that belongs to their locations.
 *
 * What a rank is sure to need reaches it as mail. What it may happen to look at, such as the events
 * that a link leads to, it maps from a segment that the owner has written to a shared folder.
 *
 * All ranks make the same exchanges in the same order. Every function here accepts NULL for the
 * cluster of one process, which owns everything. */
#pragma once

#include "store/segment.h"

typedef EARL_VEC(char) earl_bytes;

/** The launcher fills in all but the last two members. Its functions fail on every rank once any
 *  rank has failed. */
typedef struct earl_cluster {
  unsigned rank, size;
  /** Names the file that `rank` writes for the exchange now under way. The text lasts until the
   * next call. The launcher removes the files. */
  const char *(*file)(struct earl_cluster *cluster, unsigned rank);
  /** Starts the next exchange of files. */
  earl_error *(*begin)(struct earl_cluster *cluster);
  earl_error *(*barrier)(struct earl_cluster *cluster);
  /** Sends `out[r]` to each other rank r, and fills `in[r]` with what that has sent. */
  earl_error *(*deliver)(struct earl_cluster *cluster, const earl_bytes *out, earl_bytes *in);

  EARL_VEC(uint32_t) owners; /* By location. They never fall. The launcher frees it. */
  bool is_taken; /* By the first analysis. Any that a pattern starts stays on its own rank. */
} earl_cluster;

static inline unsigned earl_cluster_size(const earl_cluster *cluster) {
  return cluster ? cluster->size : 1;
}

static inline unsigned earl_cluster_rank(const earl_cluster *cluster) {
  return cluster ? cluster->rank : 0;
}

static inline unsigned earl_cluster_owner(const earl_cluster *cluster, uint32_t location) {
  return cluster ? cluster->owners.at[location] : 0;
}

static inline bool earl_cluster_owns(const earl_cluster *cluster, uint32_t location) {
  return !cluster || cluster->owners.at[location] == cluster->rank;
}

/** The first location of `rank`, or the number of locations for one more than the last rank. */
uint32_t earl_cluster_first(const earl_cluster *cluster, const earl_trace *trace, unsigned rank);

/** Gives each rank a run of whole processes, of about equal weight. */
EARL_NODISCARD earl_error *earl_cluster_divide(earl_cluster *cluster, const earl_trace *trace,
                                               earl_weigh_fn weigh, void *context);

/** The rank that runs `task` of `count` equal ones. Each has a run of neighbours. */
static inline unsigned earl_cluster_runner(const earl_cluster *cluster, size_t task, size_t count) {
  return (unsigned)(task * earl_cluster_size(cluster) / count);
}

/** Runs a task for each own location, like earl_parallel_each(). The task's number is the location.
 */
EARL_NODISCARD earl_error *earl_cluster_each(const earl_cluster *cluster, const earl_trace *trace,
                                             const char *phase, earl_task_fn run, void *context);

/** Passes the arrays that `rank` has made. */
typedef earl_error *(*earl_publish_fn)(earl_segment *segment, unsigned rank, void *context);

/** Writes the own arrays, waits for the other ranks, and maps theirs for as long as `trace` lasts.
 */
EARL_NODISCARD earl_error *earl_cluster_publish(earl_cluster *cluster, const earl_trace *trace,
                                                earl_publish_fn pass, void *context);

/** Messages between ranks: bytes, which keep their order. A rank may write to itself. */
typedef struct {
  earl_cluster *cluster;
  EARL_VEC(earl_bytes) out, in; /* By rank. */
} earl_mail;

/** Declares mail that is released when it leaves its scope. It still needs earl_mail_init(). */
#define EARL_MAIL(name) EARL_CLEANUP(earl_mail_deinit) earl_mail name = {0}

EARL_NODISCARD earl_error *earl_mail_init(earl_mail *mail, earl_cluster *cluster,
                                          earl_space *space);
void earl_mail_deinit(earl_mail *mail);

/** Appends `count` items to the message for a rank. */
#define earl_mail_put(mail, rank, items, count)                                                    \
  earl_vec_append(&(mail)->out.at[rank], (items), (count) * sizeof *(items))

/** Replaces `in` with the messages that the ranks have written, and empties `out`. */
EARL_NODISCARD earl_error *earl_mail_deliver(earl_mail *mail);

/** The same, but every rank gets the message that was written for rank 0. */
EARL_NODISCARD earl_error *earl_mail_broadcast(earl_mail *mail);

/** A message, as it is read from the front. */
typedef struct {
  const char *next, *end;
} earl_letter;

static inline earl_letter earl_letter_of(const earl_bytes *bytes) {
  return (earl_letter){bytes->at, bytes->at ? bytes->at + bytes->count : NULL};
}

static inline bool earl_letter_is_read(const earl_letter *letter) {
  return letter->next == letter->end;
}

/** Takes `count` items of a type off the front. The writer sees to their alignment. */
#define earl_letter_take(letter, type, count)                                                      \
  ((const type *)earl_letter_skip(letter, (count) * sizeof(type)))

static inline const void *earl_letter_skip(earl_letter *letter, size_t size) {
  const char *start = letter->next;
  if (size) letter->next += size;
  return start;
}

/** Loops over the items of a message that holds only one type. */
#define EARL_EACH_IN(type, item, bytes)                                                            \
  for (const __typeof__(type) *(item) = (const __typeof__(type) *)earl_letter_of(bytes).next;      \
       (const char *)(item) != earl_letter_of(bytes).end; (item)++)

/** Replaces an array, on every rank, by the items of all ranks in their order. */
#define earl_cluster_join(cluster, vec)                                                            \
  earl_cluster_join_raw((cluster), &(vec)->raw, sizeof *(vec)->at)

EARL_NODISCARD earl_error *earl_cluster_join_raw(earl_cluster *cluster, earl_vec *vec,
                                                 size_t item_size);

/** Adds the other ranks' numbers to those of rank 0: `width` in each of `rows` rows, which start
 *  `row_bytes` apart. */
EARL_NODISCARD earl_error *earl_cluster_sum(earl_cluster *cluster, const earl_trace *trace,
                                            int64_t *numbers, size_t rows, size_t width,
                                            size_t row_bytes);
