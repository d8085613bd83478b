/* Reads a trace on several processes. Each reads and links a run of the traced processes, and maps
 * the columns of the others. */
#include "api/open.h"
#include "graph/infer.h"
#include "link/link.h"
#include "store/cluster.h"
#include "store/columns.h"

enum { COST_OF_A_FILE = 4096 }; /* In bytes of events. */

typedef struct {
  earl_trace *trace;
  earl_stage stage;
} publication;

static earl_error *pass_columns(earl_segment *segment, unsigned rank, void *context) {
  const publication *p = context;
  const earl_cluster *cluster = p->trace->cluster;
  return earl_segment_pass_locations(segment, p->trace, earl_cluster_first(cluster, p->trace, rank),
                                     earl_cluster_first(cluster, p->trace, rank + 1), p->stage);
}

static earl_error *publish(earl_trace *trace, earl_stage stage) {
  return earl_cluster_publish(trace->cluster, trace, pass_columns, &(publication){trace, stage});
}

static uint64_t weigh_files(void *sizes, size_t location) {
  return ((const uint64_t *)sizes)[location] + COST_OF_A_FILE;
}

/* Each rank asks the file system about a slice of the files only. */
static earl_error *share_out(earl_source *source) {
  earl_trace *trace = source->trace;
  earl_cluster *cluster = trace->cluster;
  EARL_AUTOVEC(uint64_t) sizes = {0};
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    if (earl_cluster_runner(cluster, i, trace->locations.count) != cluster->rank) continue;
    uint64_t size = 0;
    EARL_TRY(source->reader->weigh(source, i, &size));
    EARL_TRY(earl_vec_push(&sizes, size));
  }
  EARL_TRY(earl_cluster_join(cluster, &sizes));
  if (sizes.count != trace->locations.count)
    return earl_error_create(EARL_ERR_IO, "the ranks see different traces at '%s'",
                             earl_trace_path(trace));
  EARL_TRY(earl_cluster_divide(cluster, trace, weigh_files, sizes.at));
  trace->own_first = earl_cluster_first(cluster, trace, cluster->rank);
  trace->own_end = earl_cluster_first(cluster, trace, cluster->rank + 1);
  return NULL;
}

/* Gives every rank the losses from `first` on of all ranks. */
static earl_error *pool_losses(earl_trace *trace, size_t first) {
  EARL_AUTOVEC(char) texts = {0};
  for (size_t i = first; i < trace->losses.count; i++) {
    const char *text = earl_text(&trace->defs, trace->losses.at[i]);
    EARL_TRY(earl_vec_append(&texts, text, strlen(text) + 1));
  }
  trace->losses.count = first;
  EARL_TRY(earl_cluster_join(trace->cluster, &texts));
  for (size_t at = 0; at < texts.count; at += strlen(texts.at + at) + 1) {
    uint64_t text = 0;
    EARL_TRY(earl_text_add(&trace->defs, texts.at + at, &text));
    EARL_TRY(earl_vec_push(&trace->losses, text));
  }
  return NULL;
}

earl_error *earl_read_together(earl_source *source) {
  earl_trace *trace = source->trace;
  const size_t common_losses = trace->losses.count;
  EARL_TRY(share_out(source));
  EARL_TRY(source->reader->read(source));
  EARL_TRY(earl_link_within(trace));
  EARL_TRY(pool_losses(trace, common_losses));
  EARL_TRY(publish(trace, EARL_STAGE_WITHIN));
  EARL_TRY(earl_link_between(trace));
  EARL_TRY(earl_graph_infer(trace));
  EARL_TRY(publish(trace, EARL_STAGE_BETWEEN));
  trace->own_first = 0;
  trace->own_end = (uint32_t)trace->locations.count;
  return NULL;
}
