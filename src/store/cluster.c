#include "store/cluster.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
  earl_exchange_fn pass;
  void *context;
  unsigned rank;
} turn;

static earl_error *pass_turn(earl_segment *segment, void *context) {
  const turn *t = context;
  return t->pass(segment, t->rank, t->context);
}

static earl_error *send(const earl_trace *trace, turn *t) {
  const char *path = trace->cluster->file(trace->cluster, t->rank);
  FILE *stream = fopen(path, "wbxe");
  if (!stream) return earl_error_errno("cannot make '%s'", path);
  earl_error *error = earl_segment_write(stream, &trace->job, pass_turn, t);
  if (fclose(stream) && !error) error = earl_error_errno("cannot write");
  return error ? earl_error_wrap(error, "'%s'", path) : NULL;
}

static earl_error *fetch(earl_trace *trace, turn *t) {
  const char *path = trace->cluster->file(trace->cluster, t->rank);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return earl_error_errno("cannot open '%s', which every rank must see", path);
  earl_error *error = earl_segment_read(file, false, trace, pass_turn, t);
  close(file);
  return error ? earl_error_wrap(error, "'%s'", path) : NULL;
}

earl_error *earl_cluster_exchange(earl_trace *trace, bool receive, earl_exchange_fn pass,
                                  void *context) {
  earl_cluster *cluster = trace->cluster;
  turn t = {pass, context, cluster->rank};
  EARL_TRY(cluster->begin(cluster));
  EARL_TRY(send(trace, &t));
  EARL_TRY(cluster->barrier(cluster));
  for (t.rank = 0; receive && t.rank < cluster->size; t.rank++) {
    if (t.rank != cluster->rank) EARL_TRY(fetch(trace, &t));
  }
  return NULL;
}
