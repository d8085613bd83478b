/* One-line descriptions, made from each type's `summary`. */
#include "base/text.h"
#include "query/recorded.h"

#include <earl/event.h>
#include <inttypes.h>
#include <math.h>

enum { NAME_WIDTH = 60, PATH_NAMES = 4 };

typedef struct {
  earl_scope scope;
  char *text;
  size_t size, length; /* length < size */
} line;

/* Adds as many whole characters as fit. An escape takes up to four bytes for each. */
static void add_part(line *out, const char *text, size_t length) {
  size_t room = out->size - out->length;
  if (earl_printable(NULL, 0, text, length) >= room)
    length = earl_printable_prefix(text, length, (room - 1) / 4);
  size_t added = earl_printable(out->text + out->length, room, text, length);
  out->length += added < room ? added : room - 1;
}

static void add(line *out, const char *text) { add_part(out, text, strlen(text)); }

static void add_name(line *out, const char *name) {
  size_t length = strlen(name), shown = earl_printable_prefix(name, length, NAME_WIDTH);
  add_part(out, name, shown);
  if (shown < length) add(out, "...");
}

static void add_integer(line *out, int64_t value) {
  char digits[EARL_NUMBER_SIZE];
  snprintf(digits, sizeof digits, "%" PRId64, value);
  add(out, digits);
}

static void add_number(line *out, double value) {
  char digits[EARL_NUMBER_SIZE];
  earl_format_number(value, digits);
  add(out, digits);
}

static void add_location(line *out, uint32_t location) {
  const earl_place *place = &out->scope.trace->defs.places.at[location];
  add(out, "process ");
  add_integer(out, place->process);
  if (out->scope.trace->defs.processes.at[place->process].count == 1) return;
  add(out, " thread ");
  add_integer(out, place->thread);
}

static void add_path(line *out, uint32_t callpath, unsigned names) {
  const earl_trace *trace = out->scope.trace;
  const earl_callpath *node = &trace->callpaths.at[callpath];
  if (node->parent != EARL_NONE) {
    if (names > 1) add_path(out, node->parent, names - 1);
    add(out, names > 1 ? "/" : ".../");
  }
  add_name(out, earl_text(&trace->defs, node->name));
}

static earl_value read_member(const line *out, const earl_field *member, earl_id id) {
  earl_field_read(member, out->scope, &id, 1, &id);
  return (earl_value){member->cell_type, member->target, id};
}

/* Adds what an object is called, or else its number. */
static void add_object(line *out, const earl_type *type, earl_id id) {
  if (type == &earl_type_location) return add_location(out, (uint32_t)id);
  if (type == &earl_type_callpath) return add_path(out, (uint32_t)id, PATH_NAMES);
  const earl_field *member = earl_member_find(type, "name");
  const char *name = member ? earl_cell_string(read_member(out, member, id).cell) : NULL;
  if (name && *name) return add_name(out, name);
  member = earl_member_find(type, "id");
  add(out, "#");
  add_integer(out, member ? read_member(out, member, id).cell : id);
}

static void add_value(line *out, earl_value value) {
  double number = earl_cell_number(out->scope.trace, value.type, value.cell);
  switch (value.type) {
  case EARL_CELL_BOOLEAN:
    return add(out, value.cell ? "true" : "false");
  case EARL_CELL_INTEGER:
    return add_integer(out, value.cell);
  case EARL_CELL_SECONDS:
    add_number(out, round(number * 1e9) / 1e9);
    return add(out, " s");
  case EARL_CELL_NUMBER:
    return add_number(out, number);
  case EARL_CELL_STRING:
    return add_name(out, earl_cell_string(value.cell));
  case EARL_CELL_OBJECT:
    return add_object(out, value.target, value.cell);
  }
}

/* Follows the dotted members that end at a "}". */
static earl_value follow(const line *out, earl_value value, const char *path) {
  for (size_t length = 0; path[-1] != '}' && value.cell != EARL_NIL; path += length + 1) {
    length = strcspn(path, ".}");
    if (length) value = read_member(out, earl_member_named(value.target, path, length), value.cell);
  }
  return value;
}

static void add_summary(line *out, const earl_type *type, earl_id id, const char *summary) {
  while (*summary) {
    size_t plain = strcspn(summary, "{");
    add_part(out, summary, plain);
    summary += plain;
    if (!*summary++) return;
    size_t whole = strcspn(summary, "}"), before = strcspn(summary, "|}");
    const char *path = before < whole ? summary + before + 1 : summary;
    earl_value value = follow(out, (earl_value){EARL_CELL_OBJECT, type, id}, path);
    if (value.cell != EARL_NIL) {
      add_part(out, summary, before < whole ? before : 0);
      add_value(out, value);
    }
    summary += whole + 1;
  }
}

static void add_record(line *out, earl_id event) {
  const earl_field *member, *region = earl_member_find(&earl_type_event, "region");
  const char *separator = ": ";
  for (size_t i = 0; (member = earl_event_field(out->scope.trace, event, i)); i++) {
    earl_value value = read_member(out, member, event);
    bool repeats =
        value.target == region->target && value.cell == read_member(out, region, event).cell;
    if (value.cell == EARL_NIL || repeats) continue;
    add(out, separator);
    add(out, member->name);
    add(out, "=");
    add_value(out, value);
    separator = ", ";
  }
}

void earl_describe(earl_scope scope, const earl_type *type, earl_id id, char *buffer, size_t size) {
  if (!size) return;
  line out = {scope, buffer, size, 0};
  *buffer = '\0';
  if (type->summary) {
    add_summary(&out, type, id, type->summary);
  } else {
    add(&out, type->name);
    add(&out, " ");
    add_object(&out, type, id);
  }
  if (type == &earl_type_event) add_record(&out, id);
}
