#include "store/segment.h"

#include "store/columns.h"

#include <sys/mman.h>
#include <sys/stat.h>

/* Raise the version with any change to what a column means or holds. */
enum { FORMAT_VERSION = 2, BLOCK_BYTES = 1 << 20, WORD = sizeof(uint64_t) };
/* The kernel caches a file in the pieces that it was written in, and a fault maps a whole piece. */
enum { PIECE_BYTES = 1 << 16 };
static const char magic[WORD] = {'e', 'a', 'r', 'l', '-', 's', 'e', 'g'};

typedef struct {
  uint64_t number, offset, bytes;
} entry;

typedef struct {
  uint64_t entries, checksum, layout, version;
  char magic[WORD];
} trailer;

struct earl_segment {
  uint64_t passed; /* Arrays so far. */
  EARL_VEC(entry) directory;

  FILE *stream; /* NULL when reading. */
  bool has_checksum;
  earl_worker *worker;
  char *block;
  uint64_t written, checksum;

  const char *start;
  size_t size, next_entry;
};

/* Tells apart builds whose columns differ, and machines of the other byte order. */
static uint64_t layout(void) {
  uint64_t sum = sizeof(earl_facts);
  for (const earl_column *c = earl_location_columns; c->length; c++) sum = sum * 31 + c->item_size;
  for (const earl_column *c = earl_trace_columns; c->length; c++)
    sum = sum * 31 + c->item_size * c->length;
  return sum;
}

/* Each step is reversible, so a change to any one word changes the result. */
static uint64_t block_checksum(const char *block, size_t bytes, uint64_t number) {
  enum { LANES = 4 };
  uint64_t lanes[LANES] = {number, bytes}, sum = 0;
  for (size_t i = 0; i < bytes / WORD; i++) {
    uint64_t word;
    memcpy(&word, block + i * WORD, WORD);
    word = (lanes[i % LANES] ^ word) * 0x9E3779B97F4A7C15U;
    lanes[i % LANES] = word ^ word >> 29;
  }
  for (size_t i = 0; i < LANES; i++) sum = (sum ^ lanes[i]) * 0xBF58476D1CE4E5B9U;
  return sum;
}

static earl_error *flush(earl_segment *s, size_t bytes) {
  if (s->has_checksum)
    s->checksum += block_checksum(s->block, bytes, (s->written - bytes) / BLOCK_BYTES);
  for (size_t done = 0; done < bytes; done += PIECE_BYTES) {
    if (fwrite(s->block + done, earl_min(PIECE_BYTES, (int64_t)(bytes - done)), 1, s->stream) != 1)
      return earl_error_errno("cannot write");
  }
  return earl_worker_poll(s->worker, 0);
}

static earl_error *put(earl_segment *s, const char *data, size_t bytes) {
  while (bytes) {
    size_t used = s->written % BLOCK_BYTES,
           piece = bytes < BLOCK_BYTES - used ? bytes : BLOCK_BYTES - used;
    memcpy(s->block + used, data, piece);
    s->written += piece;
    data += piece;
    bytes -= piece;
    if (used + piece == BLOCK_BYTES) EARL_TRY(flush(s, BLOCK_BYTES));
  }
  return NULL;
}

static earl_error *damaged(const char *cause) {
  return earl_error_create(EARL_ERR_FORMAT, "%s", cause);
}

earl_error *earl_segment_pass_raw(earl_segment *s, earl_vec *vec, size_t item_size) {
  uint64_t number = s->passed++;
  if (s->stream) {
    if (!vec->count) return NULL;
    EARL_TRY(earl_vec_push(&s->directory, ((entry){number, s->written, vec->count * item_size})));
    EARL_TRY(put(s, vec->at, vec->count * item_size));
    return put(s, (const char[WORD]){0}, -s->written % WORD);
  }
  if (s->next_entry == s->directory.count || s->directory.at[s->next_entry].number != number)
    return NULL;
  entry found = s->directory.at[s->next_entry++];
  if (found.offset % WORD || found.offset > s->size || found.bytes > s->size - found.offset ||
      found.bytes % item_size)
    return damaged("its directory is damaged");
  earl_vec_free(vec);
  vec->at = (void *)(s->start + found.offset);
  vec->count = found.bytes / item_size;
  return NULL;
}

earl_error *earl_segment_pass_locations(earl_segment *segment, earl_trace *trace, uint32_t first,
                                        uint32_t end, unsigned stages) {
  for (uint32_t i = first; i < end; i++) {
    if (i % 1024 == 1023) earl_space_trim(trace->job.space);
    EARL_EACH_COLUMN (vec, column, earl_location_columns, &trace->locations.at[i]) {
      if (column->stages & stages) EARL_TRY(earl_segment_pass_raw(segment, vec, column->item_size));
    }
  }
  return NULL;
}

typedef struct {
  earl_segment segment;
  earl_segment_fn pass;
  void *context;
} writing;

static earl_error *write_all(void *context, size_t task, earl_worker *worker) {
  (void)task;
  writing *w = context;
  earl_segment *s = &w->segment;
  s->worker = worker;
  EARL_TRY(w->pass(s, w->context));
  EARL_TRY(put(s, (const char *)s->directory.at, s->directory.count * sizeof(entry)));
  if (s->written % BLOCK_BYTES) EARL_TRY(flush(s, s->written % BLOCK_BYTES));
  trailer end = {
      s->directory.count, s->checksum + s->directory.count, layout(), FORMAT_VERSION, {0}};
  memcpy(end.magic, magic, sizeof magic);
  return fwrite(&end, sizeof end, 1, s->stream) == 1 ? NULL : earl_error_errno("cannot write");
}

earl_error *earl_segment_write(FILE *stream, bool with_checksum, const earl_job *job,
                               earl_segment_fn pass, void *context) {
  EARL_AUTOFREE char *block = malloc(BLOCK_BYTES);
  if (!block) return &earl_error_nomem;
  setvbuf(stream, NULL, _IONBF, 0);
  writing w = {{.directory.space = job->space,
                .stream = stream,
                .has_checksum = with_checksum,
                .block = block},
               pass,
               context};
  earl_error *error = earl_parallel_for(job, "saving", 1, write_all, &w);
  earl_vec_free(&w.segment.directory);
  return error;
}

typedef struct {
  const earl_segment *segment;
  atomic_uint_least64_t sum;
} verification;

static earl_error *verify_block(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  verification *v = context;
  size_t offset = task * BLOCK_BYTES, left = v->segment->size - offset;
  v->sum +=
      block_checksum(v->segment->start + offset, left < BLOCK_BYTES ? left : BLOCK_BYTES, task);
  return NULL;
}

static earl_error *map(int file, earl_trace *trace) {
  struct stat status;
  if (fstat(file, &status)) return earl_error_errno("cannot read it");
  if (!S_ISREG(status.st_mode)) return damaged("it is not a regular file");
  if ((size_t)status.st_size < sizeof(trailer) || status.st_size % WORD)
    return damaged("it is cut short, or is not earl's");
  EARL_TRY(earl_vec_reserve(&trace->mappings, 1));
  earl_mapping made = {mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0),
                       (size_t)status.st_size};
  if (made.start == MAP_FAILED) return earl_error_errno("cannot map it");
  trace->mappings.at[trace->mappings.count++] = made;
  return earl_space_adopt(trace->job.space, made.start, made.size);
}

earl_error *earl_segment_read(int file, bool verify, earl_trace *trace, earl_segment_fn pass,
                              void *context) {
  while (trace->base) trace = trace->base; /* The space that adopts the mapping is the base's. */
  EARL_TRY(map(file, trace));
  earl_mapping mapping = trace->mappings.at[trace->mappings.count - 1];
  earl_segment s = {.start = mapping.start, .size = mapping.size - sizeof(trailer)};
  trailer end;
  memcpy(&end, s.start + s.size, sizeof end);
  if (memcmp(end.magic, magic, sizeof magic) != 0)
    return damaged("it is cut short, or is not earl's");
  if (end.version != FORMAT_VERSION || end.layout != layout())
    return damaged("another version of earl, or another kind of machine, wrote it");
  if (verify) {
    verification v = {&s, end.entries};
    EARL_TRY(earl_parallel_for(&trace->job, "verifying", (s.size + BLOCK_BYTES - 1) / BLOCK_BYTES,
                               verify_block, &v));
    if (v.sum != end.checksum) return damaged("it is damaged: its checksum is wrong");
  }
  if (end.entries > s.size / sizeof(entry)) return damaged("its directory is damaged");
  s.size -= end.entries * sizeof(entry);
  s.directory.at = (entry *)(s.start + s.size);
  s.directory.count = end.entries;
  EARL_TRY(pass(&s, context));
  return s.next_entry == s.directory.count ? NULL : damaged("its directory is damaged");
}
