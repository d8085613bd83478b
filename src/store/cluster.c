#include "store/cluster.h"

#include <fcntl.h>
#include <unistd.h>

/* Ownership */

uint32_t earl_cluster_first(const earl_cluster *cluster, const earl_trace *trace, unsigned rank) {
  if (cluster) return earl_rows_before(&cluster->owners, rank);
  return rank ? (uint32_t)trace->locations.count : 0;
}

/* A traced process goes to the rank in whose part of all weight its middle lies. */
earl_error *earl_cluster_divide(earl_cluster *cluster, const earl_trace *trace, earl_weigh_fn weigh,
                                void *context) {
  double total = 1, before = 0;
  for (size_t i = 0; i < trace->locations.count; i++) total += (double)weigh(context, i);
  EARL_TRY(earl_vec_fill(&cluster->owners, trace->locations.count, 0));
  EARL_EACH (process, trace->defs.processes) {
    double own = 0;
    for (uint32_t i = 0; i < process->count; i++) own += (double)weigh(context, process->first + i);
    for (uint32_t i = 0; i < process->count; i++)
      cluster->owners.at[process->first + i] =
          (uint32_t)((before + own / 2) / total * cluster->size);
    before += own;
  }
  return NULL;
}

typedef struct {
  const earl_trace *trace;
  uint32_t first;
  earl_task_fn run;
  void *context;
} own_loop;

static uint64_t weigh_own(void *context, size_t item) {
  const own_loop *loop = context;
  return loop->trace->locations.at[loop->first + item].kind.count;
}

static earl_error *run_own(void *context, size_t item, earl_worker *worker) {
  const own_loop *loop = context;
  return loop->run(loop->context, loop->first + item, worker);
}

earl_error *earl_cluster_each(const earl_cluster *cluster, const earl_trace *trace,
                              const char *phase, earl_task_fn run, void *context) {
  const unsigned rank = earl_cluster_rank(cluster);
  own_loop loop = {trace, earl_cluster_first(cluster, trace, rank), run, context};
  return earl_parallel_each(&trace->job, phase,
                            earl_cluster_first(cluster, trace, rank + 1) - loop.first, weigh_own,
                            run_own, &loop);
}

/* Segments */

typedef struct {
  earl_cluster *cluster;
  earl_publish_fn pass;
  void *context;
  unsigned rank;
} turn;

static earl_error *pass_turn(earl_segment *segment, void *context) {
  const turn *t = context;
  return t->pass(segment, t->rank, t->context);
}

static earl_error *write_own(const earl_trace *trace, turn *t) {
  const char *path = t->cluster->file(t->cluster, t->rank);
  FILE *stream = fopen(path, "wbxe");
  if (!stream) return earl_error_errno("cannot make '%s'", path);
  earl_error *error = earl_segment_write(stream, false, &trace->job, pass_turn, t);
  if (fclose(stream) && !error) error = earl_error_errno("cannot write");
  return error ? earl_error_wrap(error, "'%s'", path) : NULL;
}

static earl_error *map_other(const earl_trace *trace, turn *t) {
  const char *path = t->cluster->file(t->cluster, t->rank);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return earl_error_errno("cannot open '%s', which every rank must see", path);
  earl_error *error = earl_segment_read(file, false, (earl_trace *)trace, pass_turn, t);
  close(file);
  return error ? earl_error_wrap(error, "'%s'", path) : NULL;
}

earl_error *earl_cluster_publish(earl_cluster *cluster, const earl_trace *trace,
                                 earl_publish_fn pass, void *context) {
  if (earl_cluster_size(cluster) == 1) return NULL;
  turn t = {cluster, pass, context, cluster->rank};
  EARL_TRY(cluster->begin(cluster));
  EARL_TRY(write_own(trace, &t));
  EARL_TRY(cluster->barrier(cluster));
  for (t.rank = 0; t.rank < cluster->size; t.rank++) {
    if (t.rank != cluster->rank) EARL_TRY(map_other(trace, &t));
  }
  return NULL;
}

/* Mail */

earl_error *earl_mail_init(earl_mail *mail, earl_cluster *cluster, earl_space *space) {
  mail->cluster = cluster;
  for (unsigned rank = 0; rank < earl_cluster_size(cluster); rank++) {
    EARL_TRY(earl_vec_push(&mail->out, (earl_bytes){.space = space}));
    EARL_TRY(earl_vec_push(&mail->in, (earl_bytes){.space = space}));
  }
  return NULL;
}

void earl_mail_deinit(earl_mail *mail) {
  EARL_EACH (bytes, mail->out) earl_vec_free(bytes);
  EARL_EACH (bytes, mail->in) earl_vec_free(bytes);
  earl_vec_free(&mail->out);
  earl_vec_free(&mail->in);
}

/* Moves `own` into the rank's own place in `in`. */
static earl_error *deliver(earl_mail *mail, const earl_bytes *out, earl_bytes *own) {
  earl_cluster *cluster = mail->cluster;
  if (cluster) EARL_TRY(cluster->deliver(cluster, out, mail->in.at));
  const earl_bytes spare = mail->in.at[earl_cluster_rank(cluster)];
  mail->in.at[earl_cluster_rank(cluster)] = *own;
  *own = spare;
  EARL_EACH (bytes, mail->out) bytes->count = 0;
  return NULL;
}

earl_error *earl_mail_deliver(earl_mail *mail) {
  return deliver(mail, mail->out.at, &mail->out.at[earl_cluster_rank(mail->cluster)]);
}

earl_error *earl_mail_broadcast(earl_mail *mail) {
  EARL_AUTOVEC(earl_bytes) copies = {0};
  while (copies.count < mail->out.count) EARL_TRY(earl_vec_push(&copies, mail->out.at[0]));
  return deliver(mail, copies.at, &mail->out.at[0]);
}

earl_error *earl_cluster_join_raw(earl_cluster *cluster, earl_vec *vec, size_t item_size) {
  if (!cluster) return NULL;
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, cluster, vec->space));
  EARL_TRY(earl_mail_put(&mail, 0, (const char *)vec->at, vec->count * item_size));
  EARL_TRY(earl_mail_broadcast(&mail));
  vec->count = 0;
  EARL_EACH (bytes, mail.in)
    EARL_TRY(earl_vec_append_raw(vec, bytes->at, bytes->count / item_size, item_size));
  return NULL;
}

earl_error *earl_cluster_sum(earl_cluster *cluster, const earl_trace *trace, int64_t *numbers,
                             size_t rows, size_t width, size_t row_bytes) {
  if (!cluster) return NULL;
  typedef struct {
    int64_t index, value;
  } term;
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, cluster, trace->job.space));
  for (size_t row = 0; cluster->rank && row < rows; row++) {
    for (size_t i = row * row_bytes / sizeof *numbers, end = i + width; i < end; i++) {
      if (numbers[i]) EARL_TRY(earl_mail_put(&mail, 0, (&(term){(int64_t)i, numbers[i]}), 1));
    }
  }
  EARL_TRY(earl_mail_deliver(&mail));
  EARL_EACH (bytes, mail.in) {
    EARL_EACH_IN (term, added, bytes) numbers[added->index] += added->value;
  }
  return NULL;
}
