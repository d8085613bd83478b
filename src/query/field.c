/* Fields: chains of members. */
#include "base/suggest.h"
#include "query/type.h"

#include <inttypes.h>

static const earl_field *find_in(const earl_field *members, const char *name, size_t length) {
  for (const earl_field *member = members; member && member->name; member++) {
    if (*member->name == *name && !strncmp(member->name, name, length) && !member->name[length])
      return member;
  }
  return NULL;
}

const earl_field *earl_member_named(const earl_type *type, const char *name, size_t length) {
  const earl_field *member = NULL;
  for (size_t table = 0; table < EARL_MEMBER_TABLES && !member; table++)
    member = find_in(type->members[table], name, length);
  return member;
}

static earl_error *no_such_member(const earl_type *type, const char *name, size_t length) {
  EARL_AUTOFREE char *typed = strndup(name, length);
  if (!typed) return &earl_error_nomem;
  earl_suggestion suggestion = {.typed = typed};
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++)
    earl_suggestion_offer(&suggestion, member->name);
  return earl_error_create(EARL_ERR_ARGUMENT, "%s has no member '%s'" EARL_SUGGESTION_FORMAT,
                           type->name, typed, EARL_SUGGESTION(suggestion));
}

/* `path` has no key; if it had one, `keyed` is true. */
static earl_error *find_steps(const earl_type *type, const char *path, bool keyed, size_t count,
                              const earl_field **steps) {
  const char *name = path;
  unsigned lists = 0;
  for (size_t i = 0; i < count; i++) {
    if (!type)
      return earl_error_create(EARL_ERR_ARGUMENT, "in '%s', '%s' is a plain value without members",
                               path, steps[i - 1]->name);
    size_t length = strcspn(name, ".");
    bool needs_key = keyed && i + 1 == count;
    steps[i] =
        needs_key ? find_in(type->keyed, name, length) : earl_member_named(type, name, length);
    if (!steps[i] && needs_key)
      return earl_error_create(EARL_ERR_ARGUMENT, "%s has no member '%s[...]'", type->name, name);
    if (!steps[i]) return no_such_member(type, name, length);
    if (steps[i]->list && lists++)
      return earl_error_create(EARL_ERR_ARGUMENT, "'%s' leads through more than one list", path);
    type = steps[i]->target;
    name += length + 1;
  }
  return NULL;
}

/* One block holds a chain, its steps, and two copies of its path: whole, and split at the key. */
typedef struct {
  earl_field field, keyed;
  const earl_field *steps[];
} chain;

earl_error *earl_field_create(const earl_type *type, const char *path, earl_field **ret) {
  size_t count = 1, size = strlen(path) + 1, plain = strcspn(path, "[");
  bool keyed = path[plain] && path[size - 2] == ']';
  for (size_t i = 0; i < (keyed ? plain : size); i++) count += path[i] == '.';
  EARL_AUTOFREE chain *c = malloc(sizeof *c + count * sizeof *c->steps + 2 * size);
  if (!c) return &earl_error_nomem;
  char *name = memcpy(c->steps + count, path, size), *split = memcpy(name + size, path, size);
  if (keyed) split[plain] = split[size - 2] = '\0';
  EARL_TRY(find_steps(type, split, keyed, count, c->steps));
  const earl_field *last = c->steps[count - 1];
  if (keyed) {
    c->keyed = *last;
    c->keyed.key = split + plain + 1;
    c->steps[count - 1] = &c->keyed;
  }
  c->field = (earl_field){name,         last->description,   last->cell_type,
                          last->target, .step_count = count, .steps = c->steps};
  *ret = &EARL_TAKE(c)->field;
  return NULL;
}

void earl_field_destroy(earl_field *field) { free(field); }

const char *earl_field_name(const earl_field *field) { return field->name; }

const char *earl_field_description(const earl_field *field) { return field->description; }

earl_cell_type earl_field_cell_type(const earl_field *field) { return field->cell_type; }

const earl_type *earl_field_target(const earl_field *field) { return field->target; }

bool earl_field_is_list(const earl_field *field) {
  for (size_t i = 0; i < field->step_count; i++) {
    if (field->steps[i]->list) return true;
  }
  return field->list;
}

earl_error *earl_field_prepare(const earl_field *field, earl_scope scope) {
  for (size_t i = 0; i < field->step_count; i++)
    EARL_TRY(earl_field_prepare(field->steps[i], scope));
  return field->prepare ? field->prepare(scope) : NULL;
}

void earl_steps_read(const earl_field *const *steps, size_t step_count, earl_scope scope,
                     const earl_id *ids, size_t count, int64_t *cells) {
  if (!step_count && count) memmove(cells, ids, count * sizeof *ids);
  for (size_t i = 0; i < step_count; i++)
    steps[i]->read(steps[i], scope, i ? cells : ids, count, cells);
}

void earl_field_read(const earl_field *field, earl_scope scope, const earl_id *ids, size_t count,
                     int64_t *cells) {
  if (field->read) field->read(field, scope, ids, count, cells);
  else earl_steps_read(field->steps, field->step_count, scope, ids, count, cells);
}

size_t earl_field_read_list(const earl_field *field, earl_scope scope, earl_id id, size_t capacity,
                            int64_t *cells) {
  const earl_field *const *steps = field->steps ? field->steps : &field;
  size_t before = 0, step_count = field->steps ? field->step_count : 1;
  while (!steps[before]->list) before++;
  earl_steps_read(steps, before, scope, &id, 1, &id);
  if (id == EARL_NIL) return 0;

  earl_reading at = earl_reading_start(steps[before], scope);
  earl_reading_move(&at, id);
  earl_list list = {cells, capacity, 0};
  steps[before]->list(&at, &list);
  size_t after = step_count - before - 1;
  if (after && list.count <= capacity)
    earl_steps_read(steps + before + 1, after, scope, cells, list.count, cells);
  return list.count;
}

earl_error *earl_get(earl_scope scope, const earl_type *type, earl_id id, const char *path,
                     earl_value *ret) {
  EARL_CLEANUP(earl_field_destroyp) earl_field *field = NULL;
  EARL_TRY(earl_field_create(type, path, &field));
  if (earl_field_is_list(field))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is a list, not one value", path);
  if (id != EARL_NIL && !earl_type_has(type, scope, id))
    return earl_error_create(EARL_ERR_ARGUMENT, "no %s has the id %" PRId64, type->name, id);
  EARL_TRY(earl_field_prepare(field, scope));
  *ret = (earl_value){field->cell_type, field->target, EARL_NIL};
  earl_field_read(field, scope, &id, 1, &ret->cell);
  return NULL;
}
