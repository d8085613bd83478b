/* Tells a trace from other JSON by the keys of its outermost object. */
#include "kineto/event.h"
#include "kineto/json.h"

typedef struct {
  earl_json_state state;
  unsigned depth;
  bool is_list;
  earl_json_kind kind;
} sniffer;

static int decide(sniffer *s, earl_json_kind kind) {
  s->kind = kind;
  s->state.is_done = true;
  return 0;
}

static int on_key(void *context, const unsigned char *text, size_t size) {
  sniffer *s = context;
  const char *key = (const char *)text;
  s->state.tokens++;
  if (s->depth > 1) return 1;
  if (earl_text_is(key, size, "metrics")) return decide(s, EARL_JSON_OTHER); /* A saved result. */
  const bool tells =
      earl_text_is(key, size, "traceEvents") || earl_text_is(key, size, "schemaVersion");
  return tells ? decide(s, EARL_JSON_TRACE) : 1;
}

static int descend(sniffer *s) {
  s->kind = EARL_JSON_OTHER;
  return ++s->depth > EARL_JSON_MOST_DEPTH ? decide(s, EARL_JSON_OTHER) : 1;
}

static int on_list(void *context) {
  sniffer *s = context;
  s->is_list |= !s->depth;
  return descend(s);
}

static int on_object(void *context) {
  sniffer *s = context;
  return s->is_list && s->depth == 1 ? decide(s, EARL_JSON_TRACE) : descend(s);
}

static int on_end(void *context) { return ((sniffer *)context)->depth--, 1; }

static int on_number(void *context, const char *text, size_t size) {
  (void)text, (void)size;
  return ((sniffer *)context)->state.tokens++, 1;
}

earl_json_kind earl_json_kind_of(const char *path) {
  static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                           .yajl_start_map = on_object,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_end,
                                           .yajl_start_array = on_list,
                                           .yajl_end_array = on_end};
  sniffer s = {0};
  earl_error_destroy(earl_json_stream(path, &callbacks, &s.state, NULL));
  return s.kind;
}
