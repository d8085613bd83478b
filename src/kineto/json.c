#include "kineto/json.h"

#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <sys/stat.h>
#include <zlib.h>

enum { PIECE = 1 << 16, MOST_BLOCKS = 16 };

typedef struct {
  const char *path;
  earl_json_state *state;
  gzFile file;
  yajl_handle parser;
  uint64_t offset; /* Of the piece, in the JSON. */
  unsigned char piece[PIECE];

  /* yajl takes every allocation to succeed, so one that fails leaves it by a jump. */
  void *blocks[MOST_BLOCKS];
  jmp_buf out_of_memory;
} stream;

static void release(stream *s) {
  for (size_t i = 0; i < MOST_BLOCKS; i++) free(s->blocks[i]);
  if (s->file) gzclose(s->file);
}

static void **slot_of(stream *s, const void *block) {
  for (size_t i = 0; i < MOST_BLOCKS; i++) {
    if (s->blocks[i] == block) return &s->blocks[i];
  }
  longjmp(s->out_of_memory, 1);
}

static void *resize_block(void *context, void *block, size_t size) {
  stream *s = context;
  void **slot = slot_of(s, block), *resized = realloc(block, size);
  if (!resized) longjmp(s->out_of_memory, 1);
  return *slot = resized;
}

static void *add_block(void *context, size_t size) { return resize_block(context, NULL, size); }

static void drop_block(void *context, void *block) {
  if (block) free(EARL_TAKE(*slot_of(context, block)));
}

earl_error *earl_json_too_long(void) {
  return earl_error_create(EARL_ERR_LIMIT, "a value exceeds the limit of %d MiB",
                           EARL_JSON_MOST_BYTES >> 20);
}

static earl_error *at_byte(const stream *s, uint64_t offset, earl_error *error) {
  if (error == &earl_error_nomem) return error;
  return earl_error_wrap(error, "'%s', at byte %" PRIu64 "%s", s->path, offset,
                         gzdirect(s->file) ? "" : " of its content");
}

static earl_error *explain(stream *s) {
  const uint64_t offset = s->offset + yajl_get_bytes_consumed(s->parser);
  if (s->state->is_done) return NULL;
  if (s->state->error) return at_byte(s, offset, EARL_TAKE(s->state->error));
  const char *text = (const char *)yajl_get_error(s->parser, 0, NULL, 0),
             *cause = strchr(text, ':');
  cause = cause ? cause + 2 : text;
  return at_byte(
      s, offset,
      earl_error_create(EARL_ERR_FORMAT, "invalid JSON: %.*s", (int)strcspn(cause, ".\n"), cause));
}

static earl_error *finish(stream *s, bool is_cut) {
  int code = Z_OK;
  const char *text = gzerror(s->file, &code);
  if (code == Z_MEM_ERROR) return &earl_error_nomem;
  if (code == Z_ERRNO) return earl_error_errno("cannot read '%s'", s->path);
  if (code != Z_OK && code != Z_BUF_ERROR)
    return at_byte(s, s->offset,
                   earl_error_create(EARL_ERR_FORMAT, "the gzip data is damaged%s",
                                     strrchr(text, ':') ? strrchr(text, ':') : ""));
  if (code == Z_OK && !is_cut &&
      (yajl_complete_parse(s->parser) == yajl_status_ok || s->state->may_end))
    return NULL;
  earl_error_destroy(EARL_TAKE(s->state->error)); /* It would be about half a number. */
  return at_byte(s, s->offset,
                 earl_error_create(EARL_ERR_FORMAT, s->offset ? "the file is cut" : "it is empty"));
}

static earl_error *pass_pieces(stream *s, off_t file_size, earl_worker *worker) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  uint64_t silent_since = 0;
  bool is_cut = false; /* zlib 1.3.2 forgets that at the next read. */
  for (int size; (size = gzread(s->file, s->piece, PIECE)) > 0; s->offset += (unsigned)size) {
    int code;
    gzerror(s->file, &code);
    is_cut |= code == Z_BUF_ERROR;
    if (!s->offset && size >= 3 && !memcmp(s->piece, byte_order_mark, 3)) memset(s->piece, ' ', 3);
    const uint64_t tokens = s->state->tokens;
    if (yajl_parse(s->parser, s->piece, (size_t)size) != yajl_status_ok) return explain(s);
    if (s->state->tokens != tokens) silent_since = s->offset + (unsigned)size;
    else if (s->offset - silent_since > EARL_JSON_MOST_BYTES)
      return at_byte(s, silent_since, earl_json_too_long());
    if (worker && s->offset / PIECE % 16 == 15)
      EARL_TRY(earl_worker_poll(worker, (double)gzoffset(s->file) / ((double)file_size + 1)));
  }
  return finish(s, is_cut);
}

static earl_error *parse(stream *s, const yajl_callbacks *callbacks, off_t file_size,
                         earl_worker *worker) {
  yajl_alloc_funcs allocator = {add_block, resize_block, drop_block, s};
  if (setjmp(s->out_of_memory)) return &earl_error_nomem;
  s->parser = yajl_alloc(callbacks, &allocator, s->state);
  /* PyTorch has written names that are not UTF-8, and earl's output copes with any bytes. */
  yajl_config(s->parser, yajl_dont_validate_strings, 1);
  return pass_pieces(s, file_size, worker);
}

earl_error *earl_json_stream(const char *path, const yajl_callbacks *callbacks,
                             earl_json_state *state, earl_worker *worker) {
  EARL_CLEANUP(release) stream s = {path, .state = state};
  struct stat status;
  if (stat(path, &status)) return earl_error_errno("cannot open '%s'", path);
  if (!S_ISREG(status.st_mode))
    return earl_error_create(EARL_ERR_IO, "'%s' is not a regular file", path);
  errno = ENOMEM;
  if (!(s.file = gzopen(path, "rbe"))) return earl_error_errno("cannot open '%s'", path);
  gzbuffer(s.file, PIECE / 2); /* With half, zlib fills a piece directly. */
  return parse(&s, callbacks, status.st_size, worker);
}

static bool is_digit(const char *at, const char *end) {
  return at < end && *at >= '0' && *at <= '9';
}

static const char *read_exponent(const char *at, const char *end, int64_t *ret) {
  const bool is_negative = at < end && *at == '-';
  at += is_negative || (at < end && *at == '+');
  if (!is_digit(at, end)) return NULL;
  for (; is_digit(at, end); at++) *ret = earl_min(INT32_MAX, *ret * 10 + (*at - '0'));
  if (is_negative) *ret = -*ret;
  return at;
}

bool earl_json_decimal(const char *text, size_t size, int decimals, int64_t *ret) {
  const uint64_t limit = UINT64_C(1) << 62;
  const bool is_negative = size && *text == '-';
  const char *first = text + is_negative, *at = first, *end = text + size;
  while (is_digit(at, end)) at++;
  int64_t wanted = at - first, exponent = 0; /* The digits that the result has. */
  if (!wanted) return false;
  if (at < end && *at == '.')
    for (at++; is_digit(at, end);) at++;
  const char *last = at;
  if (at < end && (*at == 'e' || *at == 'E')) at = read_exponent(at + 1, end, &exponent);
  if (at != end) return false;
  uint64_t value = 0;
  for (wanted += decimals + exponent, at = first; wanted > 0 && (value || at < last); wanted--) {
    at += at < last && *at == '.';
    if (value > limit / 10) return false;
    value = value * 10 + (at < last ? (uint64_t)(*at++ - '0') : 0);
  }
  at += at < last && *at == '.';
  value += !wanted && at < last && *at >= '5';
  *ret = is_negative ? -(int64_t)value : (int64_t)value;
  return value < limit;
}
