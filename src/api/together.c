/* Reads a trace on several processes. Each reads and links a run of the traced processes, and maps
 * the columns of the others. */
#include "api/open.h"
#include "link/link.h"
#include "store/cluster.h"
#include "store/columns.h"

enum { COST_OF_A_FILE = 4096 }; /* In bytes of events. */

/* What one rank tells the others. */
typedef struct {
  EARL_VEC(uint64_t) sizes; /* Of the event files in its slice of the locations. */
  EARL_VEC(char) losses;    /* Texts, each with its NUL. */
  uint32_t first, end;      /* Its own locations. */
} member;

typedef struct {
  earl_trace *trace;
  EARL_VEC(member) members;
  earl_stage stage;
} crew;

static void release(crew *c) {
  EARL_EACH (m, c->members) {
    earl_vec_free(&m->sizes);
    earl_vec_free(&m->losses);
  }
  earl_vec_free(&c->members);
}

static earl_error *pass_sizes(earl_segment *segment, unsigned rank, void *context) {
  return earl_segment_pass(segment, &((crew *)context)->members.at[rank].sizes);
}

static earl_error *pass_columns(earl_segment *segment, unsigned rank, void *context) {
  crew *c = context;
  member *m = &c->members.at[rank];
  if (c->stage == EARL_STAGE_WITHIN) EARL_TRY(earl_segment_pass(segment, &m->losses));
  return earl_segment_pass_locations(segment, c->trace, m->first, m->end, c->stage);
}

/* Each rank asks the file system about a slice of the files only. */
static earl_error *learn_sizes(crew *c, earl_source *source) {
  const earl_trace *trace = c->trace;
  member *own = &c->members.at[trace->cluster->rank];
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    if (earl_cluster_runner(trace->cluster, i, trace->locations.count) != trace->cluster->rank)
      continue;
    uint64_t size = 0;
    EARL_TRY(source->reader->weigh(source, i, &size));
    EARL_TRY(earl_vec_push(&own->sizes, size + COST_OF_A_FILE));
  }
  return earl_cluster_exchange(c->trace, true, pass_sizes, c);
}

/* A traced process goes to the rank in whose part of all bytes its middle lies. */
static earl_error *share_out(crew *c) {
  earl_trace *trace = c->trace;
  EARL_AUTOVEC(double) before = {0}; /* Bytes, by location. */
  double total = 0;
  EARL_TRY(earl_vec_push(&before, total));
  EARL_EACH (m, c->members) {
    EARL_EACH (size, m->sizes) EARL_TRY(earl_vec_push(&before, total += (double)*size));
  }
  if (before.count != trace->locations.count + 1)
    return earl_error_create(EARL_ERR_IO, "the ranks see different traces at '%s'",
                             earl_trace_path(trace));
  EARL_EACH (process, trace->defs.processes) {
    if (!process->count) continue;
    uint32_t end = process->first + process->count;
    double middle = (before.at[process->first] + before.at[end]) / 2;
    member *m = &c->members.at[(size_t)(middle / total * (double)c->members.count)];
    if (m->first == m->end) m->first = process->first;
    m->end = end;
  }
  trace->own_first = c->members.at[trace->cluster->rank].first;
  trace->own_end = c->members.at[trace->cluster->rank].end;
  return NULL;
}

static earl_error *withdraw_losses(earl_trace *trace, size_t first, member *own) {
  for (size_t i = first; i < trace->losses.count; i++) {
    const char *text = earl_text(&trace->defs, trace->losses.at[i]);
    do EARL_TRY(earl_vec_push(&own->losses, *text));
    while (*text++);
  }
  trace->losses.count = first;
  return NULL;
}

static earl_error *pool_losses(crew *c) {
  EARL_EACH (m, c->members) {
    for (size_t at = 0; at < m->losses.count; at += strlen(m->losses.at + at) + 1) {
      uint64_t text = 0;
      EARL_TRY(earl_text_add(&c->trace->defs, m->losses.at + at, &text));
      EARL_TRY(earl_vec_push(&c->trace->losses, text));
    }
  }
  return NULL;
}

earl_error *earl_read_together(earl_source *source) {
  earl_trace *trace = source->trace;
  EARL_CLEANUP(release) crew c = {.trace = trace, .stage = EARL_STAGE_WITHIN};
  size_t common_losses = trace->losses.count;
  EARL_TRY(earl_vec_fill(&c.members, trace->cluster->size, 0));
  EARL_TRY(learn_sizes(&c, source));
  EARL_TRY(share_out(&c));
  EARL_TRY(source->reader->read(source));
  EARL_TRY(withdraw_losses(trace, common_losses, &c.members.at[trace->cluster->rank]));
  EARL_TRY(earl_link_within(trace));
  EARL_TRY(earl_cluster_exchange(trace, true, pass_columns, &c));
  EARL_TRY(pool_losses(&c));
  EARL_TRY(earl_link_between(trace));
  c.stage = EARL_STAGE_BETWEEN;
  EARL_TRY(earl_cluster_exchange(trace, true, pass_columns, &c));
  trace->own_first = 0;
  trace->own_end = (uint32_t)trace->locations.count;
  return NULL;
}
