#include "report/json_reader.h"

#include <errno.h>

static earl_error *refuse(const earl_json_reader *reader, const char *why) {
  if (ferror(reader->stream)) return earl_error_errno("cannot read it");
  return earl_error_create(EARL_ERR_FORMAT, "it is damaged, or is no JSON: line %zu: %s",
                           reader->line_ends + 1, why);
}

static int take(earl_json_reader *reader) {
  reader->last = getc_unlocked(reader->stream);
  reader->line_ends += reader->last == '\n';
  return reader->last;
}

static int put_back(earl_json_reader *reader) {
  reader->line_ends -= reader->last == '\n';
  return ungetc(reader->last, reader->stream);
}

int earl_json_peek(earl_json_reader *reader) {
  while (take(reader) > 0 && strchr(" \t\r\n", reader->last)) continue;
  return put_back(reader);
}

/* One byte at a time, so that jansson takes none of what follows the value. */
static size_t feed(void *buffer, size_t size, void *reader) {
  (void)size;
  int byte = take(reader);
  *(char *)buffer = (char)byte;
  return byte != EOF;
}

earl_error *earl_json_read(earl_json_reader *reader, json_t **ret) {
  enum {
    FLAGS =
        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL
  };
  json_error_t problem;
  errno = 0;
  json_t *value = json_load_callback(feed, reader, FLAGS, &problem);
  if (!value) return errno == ENOMEM ? &earl_error_nomem : refuse(reader, problem.text);
  // A number or a word ends only with the byte after it.
  if (!json_is_string(value) && !json_is_array(value) && !json_is_object(value)) put_back(reader);
  *ret = value;
  return NULL;
}

static bool accept(earl_json_reader *reader, int byte) {
  return earl_json_peek(reader) == byte && take(reader);
}

static earl_error *visit_member(earl_json_reader *reader, json_t *seen, earl_json_visitor visit,
                                void *data) {
  EARL_AUTOJSON *name = NULL;
  EARL_TRY(earl_json_read(reader, &name));
  const char *key = json_string_value(name);
  if (!key || !accept(reader, ':')) return refuse(reader, "a key and ':' expected");
  if (json_object_get(seen, key)) return refuse(reader, "duplicate object key");
  if (json_object_set_new(seen, key, json_null())) return &earl_error_nomem;
  return visit(data, key);
}

earl_error *earl_json_walk(earl_json_reader *reader, earl_json_visitor visit, void *data) {
  bool is_object = accept(reader, '{');
  if (!is_object && !accept(reader, '[')) return refuse(reader, "'[' or '{' expected");
  int end = is_object ? '}' : ']';
  if (accept(reader, end)) return NULL;
  EARL_AUTOJSON *seen = json_object();
  if (!seen) return &earl_error_nomem;
  do EARL_TRY(is_object ? visit_member(reader, seen, visit, data) : visit(data, NULL));
  while (accept(reader, ','));
  return accept(reader, end) ? NULL : refuse(reader, is_object ? "'}' expected" : "']' expected");
}

earl_error *earl_json_read_end(earl_json_reader *reader) {
  bool has_ended = earl_json_peek(reader) == EOF && !ferror(reader->stream);
  return has_ended ? NULL : refuse(reader, "end of file expected");
}
