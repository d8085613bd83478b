#include "otf2/screen.h"

static void skip_text(earl_cursor *c) {
  const uint8_t *end = earl_cursor_ok(c) ? memchr(c->at, 0, (size_t)(c->end - c->at)) : NULL;
  if (end) c->at = end + 1;
  else c->malformed = true;
}

/* Reads one part of a layout, and returns its value. */
static uint64_t read_part(earl_cursor *c, char part) {
  if (part == 'b') return earl_read_raw(c, 1);
  if (part == '4' || part == '8') return earl_read_compact(c, (unsigned)(part - '0'));
  if (part == 'v') return earl_read_value(c, (unsigned)earl_read_raw(c, 1));
  skip_text(c);
  return 0;
}

/* Whether a record starts as `layout` says: b is a byte, 4 and 8 are compact integers, v is a type
 * and its value, and t is text. What follows a * repeats as often as the part before it says. */
static bool has_layout(earl_cursor c, const char *layout) {
  uint64_t count = 0;
  for (; *layout && *layout != '*' && earl_cursor_ok(&c); layout++) count = read_part(&c, *layout);
  for (; *layout && count && earl_cursor_ok(&c); count--) {
    for (const char *part = layout + 1; *part; part++) read_part(&c, *part);
  }
  return earl_cursor_ok(&c);
}

/* Offsets in an anchor file. */
enum { ORDER_AT = 1, MAGIC_AT, VERSION_AT = 7, SUBSTRATE_AT = 28, COMPRESSION_AT, TEXTS_AT = 46 };

/* Whether the machine's name, the creator, the description and the properties are all there. */
static bool has_anchor_texts(const uint8_t *bytes, size_t size) {
  earl_cursor c = {bytes + TEXTS_AT, bytes + size, false};
  for (int i = 0; i < 3; i++) skip_text(&c);
  if (bytes[VERSION_AT] < 2) return earl_cursor_ok(&c);
  uint32_t properties = (uint32_t)earl_read_raw(&c, 4);
  if (bytes[ORDER_AT] == EARL_BIG_ENDIAN) properties = __builtin_bswap32(properties);
  for (uint64_t i = 0; i < 2 * (uint64_t)properties && earl_cursor_ok(&c); i++) skip_text(&c);
  earl_read_raw(&c, 8); /* The trace's id. */
  return earl_cursor_ok(&c);
}

const char *earl_screen_anchor(earl_file *file) {
  enum { PLAIN = 1, SPECIAL }; /* Of the substrate, and of the compression. */
  if (!file->chunk_count) return NULL;
  const uint8_t *bytes = file->buffer.at;
  *file->damage = 0; /* It does not end as the other files do. */
  if (file->chunk_count > 1 || file->loaded || memcmp(bytes + MAGIC_AT, "OTF2", sizeof "OTF2") != 0)
    earl_file_blame(file, "is not an OTF2 anchor file");
  else if (!has_anchor_texts(bytes, file->buffer.count))
    earl_file_blame(file, "is cut short or damaged");
  else if (bytes[SUBSTRATE_AT] == SPECIAL) return "SION";
  else if (bytes[COMPRESSION_AT] == SPECIAL) return "compressed";
  else if (bytes[SUBSTRATE_AT] != PLAIN || bytes[COMPRESSION_AT] != PLAIN)
    earl_file_blame(file, "is damaged: it names an unknown way of storing the files");
  else if (bytes[ORDER_AT] == EARL_BIG_ENDIAN) return "big-endian";
  return NULL;
}

static earl_error *screen_definition(void *context, unsigned mark, earl_cursor record,
                                     bool *valid) {
  enum { IO_PARADIGM = 8, STRING = 10, GROUP = 18, METRIC_CLASS = 20, TOPOLOGY = 31, COORDINATE };
  static const char *const layouts[] = {
      [IO_PARADIGM] = "b44b4b*bv", [STRING] = "4t",       [GROUP] = "44b4*8",
      [METRIC_CLASS] = "4b*4",     [TOPOLOGY] = "444b*4", [COORDINATE] = "44b*4"};
  (void)context;
  if (mark < EARL_COUNT(layouts) && layouts[mark]) *valid = has_layout(record, layouts[mark]);
  return NULL;
}

earl_error *earl_screen_definitions(earl_file *file) {
  return earl_file_each_record(file, screen_definition, NULL);
}

/* Moves past a record, from after its mark, and returns whether it is sound. */
static bool skip_record(earl_cursor *items, unsigned mark) {
  unsigned kind = mark - EARL_MARK_BEFORE_EVENTS;
  if (mark == EARL_MARK_ATTRIBUTES) return has_layout(earl_read_record(items), "4*4v");
  if (mark <= EARL_MARK_BEFORE_EVENTS) return false;
  if (earl_kind_is_bare(kind)) return earl_read_compact(items, 8), earl_cursor_ok(items);
  if (kind == EARL_KIND_METRIC) return has_layout(earl_read_record(items), "4b*b8");
  return has_layout(earl_read_record(items), kind == EARL_KIND_PROGRAM_BEGIN ? "44*4" : "");
}

/* Returns where the first item starts that is an end mark, malformed or out of place. */
static const uint8_t *skip_items(earl_cursor items) {
  for (unsigned previous = 0, mark = 0;; previous = mark) {
    const uint8_t *start = items.at;
    mark = (unsigned)earl_read_raw(&items, 1);
    if (mark != EARL_MARK_TIMESTAMP) {
      if (!skip_record(&items, mark)) return start;
      continue;
    }
    earl_read_raw(&items, 8);
    if (previous == mark || previous == EARL_MARK_ATTRIBUTES || !earl_cursor_ok(&items))
      return start;
  }
}

uint64_t earl_screen_events(earl_file *file) {
  uint64_t count = 0;
  earl_chunk chunk;
  for (uint64_t i = 0; !*file->damage && i < file->chunk_count; i++) {
    if (!earl_file_load(file, i, &chunk)) break;
    if (chunk.first != count + 1) earl_file_blame_at(file, file->buffer.at, "a gap in its events");
    earl_file_check_stop(file, &chunk, skip_items(chunk.items));
    count = chunk.last;
  }
  return count;
}
