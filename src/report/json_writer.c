#include "report/json_writer.h"

#include <math.h>

static bool is_flat(const earl_json *json) { return json->compact || json->is_flat & 1; }

static void break_line(earl_json *json, unsigned depth) {
  putc_unlocked('\n', json->stream);
  for (unsigned i = 0; i < depth; i++) fputs_unlocked("  ", json->stream);
}

void earl_json_key(earl_json *json, const char *key) {
  if (json->has_items) putc_unlocked(',', json->stream);
  json->has_items = true;
  if (json->depth && !is_flat(json)) break_line(json, json->depth);
  if (!key) return;
  earl_put_json(json->stream, key);
  fputs_unlocked(is_flat(json) ? ":" : ": ", json->stream);
}

static void begin(earl_json *json, const char *key, bool array, bool flat) {
  earl_json_key(json, key);
  putc_unlocked(array ? '[' : '{', json->stream);
  json->is_flat = json->is_flat << 1 | (flat || is_flat(json));
  json->is_array = json->is_array << 1 | array;
  json->has_items = false;
  json->depth++;
}

void earl_json_object(earl_json *json, const char *key) { begin(json, key, false, false); }
void earl_json_array(earl_json *json, const char *key) { begin(json, key, true, false); }
void earl_json_record(earl_json *json, const char *key) { begin(json, key, false, true); }
void earl_json_list(earl_json *json, const char *key) { begin(json, key, true, true); }

void earl_json_end(earl_json *json) {
  json->depth--;
  if (json->has_items && !is_flat(json)) break_line(json, json->depth);
  putc_unlocked(json->is_array & 1 ? ']' : '}', json->stream);
  json->is_flat >>= 1;
  json->is_array >>= 1;
  json->has_items = true;
  if (!json->depth) putc_unlocked('\n', json->stream);
}

void earl_json_text(earl_json *json, const char *key, const char *text) {
  earl_json_key(json, key);
  if (text) earl_put_json(json->stream, text);
  else fputs_unlocked("null", json->stream);
}

void earl_json_number(earl_json *json, const char *key, double value) {
  earl_json_key(json, key);
  if (isfinite(value)) earl_put_number(json->stream, value);
  else fputs_unlocked("null", json->stream);
}

void earl_json_index(earl_json *json, const char *key, uint32_t index) {
  earl_json_number(json, key, index == EARL_NONE ? NAN : (double)index);
}

void earl_json_bool(earl_json *json, const char *key, bool value) {
  earl_json_key(json, key);
  fputs_unlocked(value ? "true" : "false", json->stream);
}
