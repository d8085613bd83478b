/* Under earl-mpi each rank parses a run of the files, and maps what the others have parsed. */
#include "kineto/run.h"
#include "store/cluster.h"

typedef struct {
  int64_t base;
  uint64_t titles;
  uint32_t rank, world_size, host, is_pytorch, is_rocm, padding;
} header;

typedef struct {
  earl_run_source *run;
  EARL_VEC(header) headers; /* By file; only the own are set. */
} exchange;

static void release(exchange *e) { earl_vec_free(&e->headers); }

static unsigned parser_of(const earl_run_source *run, size_t file) {
  return earl_cluster_runner(run->source.trace->cluster, file, run->recordings.count);
}

bool earl_run_parses(const earl_run_source *run, size_t file) {
  return parser_of(run, file) == earl_cluster_rank(run->source.trace->cluster);
}

/* Texts are only read from now on, and no longer sought. */
static earl_error *pass_texts(earl_segment *segment, earl_interner *texts) {
  EARL_TRY(earl_segment_pass(segment, &texts->bytes));
  return earl_segment_pass(segment, &texts->starts);
}

static earl_error *pass_recording(earl_segment *segment, earl_recording *r, header *own) {
  EARL_VEC(header) passed = {.at = own, .count = 1};
  EARL_TRY(earl_segment_pass(segment, &passed));
  const header h = *passed.at;
  r->base = h.base, r->titles.count = h.titles;
  r->rank = h.rank, r->world_size = h.world_size, r->host = h.host;
  r->is_pytorch = h.is_pytorch, r->is_rocm = h.is_rocm;
  EARL_TRY(pass_texts(segment, &r->names));
  EARL_TRY(pass_texts(segment, &r->argument_sets));
  EARL_TRY(pass_texts(segment, &r->labels));
  EARL_TRY(earl_segment_pass(segment, &r->loss));
  EARL_TRY(earl_segment_pass(segment, &r->defects));
  EARL_TRY(earl_segment_pass(segment, &r->titles.slots));
  EARL_TRY(earl_segment_pass(segment, &r->tracks));
  EARL_TRY(earl_segment_pass(segment, &r->slices));
  EARL_TRY(earl_segment_pass(segment, &r->syncs));
  EARL_TRY(earl_segment_pass(segment, &r->flows));
  EARL_TRY(earl_segment_pass(segment, &r->groups));
  return earl_segment_pass(segment, &r->group_ranks);
}

static earl_error *pass_recordings(earl_segment *segment, unsigned rank, void *context) {
  const exchange *e = context;
  for (size_t file = 0; file < e->headers.count; file++) {
    if (parser_of(e->run, file) == rank)
      EARL_TRY(pass_recording(segment, &e->run->recordings.at[file], &e->headers.at[file]));
  }
  return NULL;
}

/* Replaces a mapped array by a copy. */
static earl_error *make_writable(earl_vec *vec, size_t item_size, earl_space *space) {
  if (vec->block_bytes) return NULL;
  const earl_vec mapped = *vec;
  *vec = (earl_vec){.space = space};
  return earl_vec_append_raw(vec, mapped.at, mapped.count, item_size);
}

earl_error *earl_run_share(earl_run_source *run) {
  earl_trace *trace = run->source.trace;
  EARL_CLEANUP(release) exchange e = {.run = run};
  if (!trace->cluster) return NULL;
  EARL_EACH (r, run->recordings) {
    const header own = {r->base, r->titles.count, r->rank,    r->world_size,
                        r->host, r->is_pytorch,   r->is_rocm, 0};
    EARL_TRY(earl_vec_push(&e.headers, own));
  }
  EARL_TRY(earl_cluster_publish(trace->cluster, trace, pass_recordings, &e));
  EARL_EACH (r, run->recordings)
    EARL_TRY(make_writable(&r->tracks.raw, sizeof *r->tracks.at, NULL));
  return NULL;
}

earl_error *earl_run_take_slices(earl_run_source *run, earl_recording *r) {
  return make_writable(&r->slices.raw, sizeof *r->slices.at, run->source.trace->job.space);
}
